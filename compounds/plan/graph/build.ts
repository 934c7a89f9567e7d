// Step 3: builds the task graph. It depends on neither the camera nor the place of the cuts, so most frames reuse one.
import { groupBy, sum } from '../../../common/collections.ts';
import type { ConfigError } from '../../config-error.ts';
import type { PlacedScreen } from '../../display/joined.ts';
import { subtractRects } from '../../unit-rect.ts';
import type { EyePass } from '../active-compounds.ts';
import type { PassDraws } from '../draw-specs.ts';
import { scheduleDepth } from './depth.ts';
import type { PassKdTree } from './draws.ts';
import { createRecipe, type RecipeInput, type TileRecipe } from './recipe.ts';
import { SymbolicRun } from './symbolic-run.ts';
import { createTaskGraph, type TaskGraph } from './task-graph.ts';

export interface KeptGraph extends TaskGraph {
  /** The passes of the frame that it was built for, which its nodes refer to, and the k-d trees of each. */
  passes: { pass: EyePass; trees: PassKdTree[] }[];
}

/** `report` is told of each part of a picture that would be missing. */
export function buildTaskGraph(
  passes: PassDraws[],
  screens: PlacedScreen[],
  report: (error: ConfigError) => void,
): KeptGraph {
  const run = new SymbolicRun(passes, screens.length, report);
  const finished = groupBy(
    passes.map(({ pass }) => ({ pass, pieces: run.finish(pass) })),
    ({ pass }) => pass.screen,
  );
  const presents = screens.flatMap((screen, picture) => presentScreen(picture, finished.get(screen) ?? []));

  const states = passes.map(({ pass }) => run.stateOf(pass));
  const depth = new Map(states.flatMap((state) => [...scheduleDepth(state)]));
  const draws = states.flatMap((state) => state.draws);
  // A worker starts on its earliest task, so the opaque draws, which others wait for, come first.
  const byUrgency = [
    ...draws.filter(({ spec }) => spec.content === 'opaque'),
    ...draws.filter(({ spec }) => spec.content !== 'opaque'),
  ];
  const wanted = [...byUrgency.map(({ layer }) => layer.recipe), ...presents];
  return {
    ...createTaskGraph(wanted, (draw) => depth.get(draw) ?? []),
    passes: states.map(({ pass, trees }) => ({ pass, trees })),
  };
}

/** `eyes` are the screen's passes, each with the finished pieces that its destination holds. */
function presentScreen(picture: number, eyes: { pass: EyePass; pieces: RecipeInput[] }[]): TileRecipe[] {
  const [{ pass, pieces }] = eyes;
  const { name, masks } = pass.screen;
  const destination = { worker: pass.worker, channel: name, rect: pass.rect };
  const present = { kind: 'present', picture } as const;
  if (masks) {
    const inputs = eyes.map((eye) => ({
      from: createRecipe({ kind: 'blend' }, destination, eye.pieces),
      rect: pass.rect,
    }));
    const from = createRecipe({ kind: 'anaglyph', masks }, destination, inputs);
    return [createRecipe(present, destination, [{ from, rect: pass.rect }])];
  }
  const filled = pieces.map(({ rect }) => rect);
  return [
    // A finished piece is delivered by the worker that has it, which spares the destination the bytes and the work.
    ...pieces.map((piece) =>
      createRecipe(present, { worker: piece.from.worker, channel: name, rect: piece.rect }, [piece]),
    ),
    ...subtractRects(pass.rect, filled).map((rect) => createRecipe(present, { ...destination, rect }, [])),
  ];
}

/** The most words of a key that a pass, a compound or a draw takes. */
const KEY_WORDS = 8;
let keyWords = new Int32Array(0);

/** All that `buildTaskGraph` depends on, besides the config. Frames with equal keys have the same graph. */
export function taskGraphKey(passes: PassDraws[], width: number, height: number): string {
  const most = KEY_WORDS * (1 + sum(passes.map(({ compounds, specs }) => 1 + compounds.length + specs.length)));
  if (keyWords.length < most) keyWords = new Int32Array(most);
  const words = keyWords;
  let count = 0;
  const put = (first: number, second: number): void => {
    words[count++] = first;
    words[count++] = second;
  };
  put(width, height);
  for (const { pass, compounds, specs, edges, required } of passes) {
    put(pass.worker, edges.all.length);
    put(Number(required.opaque), Number(required.blended));
    put(compounds.length, specs.length);
    put(edges.opaque.length, edges.transparent.length);
    compounds.forEach(({ node, parent, worker, rect, grid }) => {
      if (rect === parent?.rect && grid === parent.grid) return put(node.id, worker);
      put(~node.id, worker);
      put(rect.x, rect.y);
      put(rect.width, rect.height);
      put(grid.size[0], grid.size[1]);
    });
    specs.forEach(({ compound, kind, content, rect, edgeRange }) => {
      put(compound.node.id, 256 * kind.charCodeAt(0) + content.charCodeAt(0));
      put(edgeRange[0], edgeRange[1]);
      put(rect.x, rect.y);
      put(rect.width, rect.height);
    });
  }
  return Buffer.from(words.buffer, 0, 4 * count).toString('latin1');
}
