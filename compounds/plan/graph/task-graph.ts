// The task graph that is kept from frame to frame: recipes in an order that can be run, with numbered inputs.
import { areaOf, intersectRects } from '../../../common/geometry.ts';
import type { KdNode } from '../kd-tree.ts';
import { RectArray } from '../rect-array.ts';
import type { RecipeInput, TaskPlacement, TileOperation, TileRecipe } from './recipe.ts';

export interface TaskNode extends Omit<TaskPlacement, 'rect'> {
  operation: TileOperation;
  /** The operation's, which a frame can read here without a cache miss. */
  kind: TileOperation['kind'];
  /** Its inputs are the edges from `firstEdge` up to `endEdge`. */
  firstEdge: number;
  endEdge: number;
  /** Whether any of them has a box, so that each frame must sort them. */
  hasRegions: boolean;
}

export interface TaskGraph {
  nodes: TaskNode[];
  /** For each node, the most that its tile can cover. */
  nodeRects: RectArray;
  /** For each edge: the index of the earlier node that it reads, and the rest of its `RecipeInput`. */
  edgeSources: Int32Array;
  edgeRects: RectArray;
  edgeRegions: (KdNode | undefined)[];
}

/**
 * Makes a node for each of `wanted`, in that order, with the nodes that it reads before it.
 * `depthFor` gives the inputs of a draw.
 */
export function createTaskGraph(wanted: TileRecipe[], depthFor: (draw: TileRecipe) => RecipeInput[]): TaskGraph {
  const sorted = sortInputsFirst(wanted, (recipe) =>
    recipe.operation.kind === 'draw' ? depthFor(recipe) : recipe.inputs,
  );
  fuseAssemblies(sorted);
  const indices = new Map([...sorted.keys()].map((recipe, index) => [recipe, index]));
  const edges: RecipeInput[] = [];
  const nodeRects = new RectArray(sorted.size);
  const nodes = [...sorted].map(([{ operation, worker, channel, rect, compound }, inputs], index): TaskNode => {
    nodeRects.set(index, rect);
    const firstEdge = edges.length;
    for (const input of inputs) edges.push(input);
    const hasRegions = inputs.some(({ kdNode }) => kdNode);
    return { operation, kind: operation.kind, worker, channel, compound, firstEdge, endEdge: edges.length, hasRegions };
  });
  const edgeRects = new RectArray(edges.length);
  edges.forEach(({ rect }, index) => edgeRects.set(index, rect));
  const edgeSources = Int32Array.from(edges, ({ from }) => indices.get(from) ?? -1);
  return { nodes, nodeRects, edgeSources, edgeRects, edgeRegions: edges.map(({ kdNode }) => kdNode) };
}

/** A depth-first topological sort. It has its own stack, since a chain of compounds can be thousands long. */
function sortInputsFirst(
  wanted: TileRecipe[],
  inputsOf: (recipe: TileRecipe) => RecipeInput[],
): Map<TileRecipe, RecipeInput[]> {
  const [seen, sorted] = [new Map<TileRecipe, RecipeInput[]>(), new Map<TileRecipe, RecipeInput[]>()];
  const stack = wanted.toReversed();
  for (let recipe = stack.pop(); recipe; recipe = stack.pop()) {
    let inputs = seen.get(recipe);
    if (inputs) sorted.set(recipe, inputs);
    else {
      seen.set(recipe, (inputs = inputsOf(recipe)));
      stack.push(recipe);
      for (const { from } of inputs.toReversed()) if (!seen.has(from)) stack.push(from);
    }
  }
  return sorted;
}

/** Folds a merge or a blend into its only reader, where that is of the same kind and on the same worker. */
function fuseAssemblies(sorted: Map<TileRecipe, RecipeInput[]>): void {
  const readerCounts = new Map<TileRecipe, number>();
  for (const inputs of sorted.values())
    for (const { from } of inputs) readerCounts.set(from, (readerCounts.get(from) ?? 0) + 1);

  for (const [reader, inputs] of sorted) {
    const kind = reader.operation.kind === 'present' ? 'blend' : reader.operation.kind;
    const folds = ({ from }: RecipeInput): boolean =>
      from.operation.kind === kind && from.worker === reader.worker && readerCounts.get(from) === 1;
    if ((kind !== 'merge' && kind !== 'blend') || !inputs.some(folds)) continue;
    const fused = inputs.flatMap((input) => {
      if (!folds(input)) return [input];
      const inner = sorted.get(input.from) ?? [];
      sorted.delete(input.from);
      return inner
        .map((each) => ({ ...each, rect: intersectRects(each.rect, input.rect) }))
        .filter(({ rect }) => areaOf(rect) > 0);
    });
    sorted.set(reader, fused);
  }
}
