// Blends a frame's transparent fragments and volumes, over its own opaque surfaces if it has any; see `flatten.wgsl`.
import { areaOf, intersectRects, uniteRects, type Rect } from '../common/geometry.ts';
import type { MemoryBudget } from './budget.ts';
import type { Commands } from './device/commands.ts';
import { withRoom } from './device/table.ts';
import { Words } from './device/words.ts';
import { cornerOf, endsOf, type Frame } from './frame.ts';
import type { FragmentLists } from './lists.ts';
import type { Solids } from './solids.ts';
import type { MarchRegion } from './volumes/regions.ts';
import type { VolumePass } from './volumes/volume-pass.ts';

export interface Layers {
  frame: Frame;
  lists: FragmentLists;
  hasFragments: boolean;
  solids: Solids;
  ownsSolids: boolean;
  cells: MarchRegion[];
}

export class Flattener {
  readonly #commands: Commands;
  readonly #volumes: VolumePass;
  #blended: GPUBuffer | undefined;

  constructor(commands: Commands, volumes: VolumePass) {
    this.#commands = commands;
    this.#volumes = volumes;
  }

  /** Resolves to a buffer of two words a pixel. */
  async flatten(layers: Layers, budget: MemoryBudget): Promise<GPUBuffer> {
    const { frame, lists, solids, cells } = layers;
    const commands = this.#commands;
    const blended = (this.#blended = withRoom(commands, this.#blended, 2 * frame.pixels));
    await lists.walk(frame, solids, async () => {
      commands.encoder.clearBuffer(blended, 0, 8 * frame.pixels);
      for (const [index, cell] of cells.entries()) {
        const rect = rectOf(layers, cell);
        if (areaOf(rect) === 0) continue;
        const march = await this.#volumes.prepare(frame, cell, budget);
        const files = ['frame', 'table', 'fragment', 'flatten', ...march.files];
        const kernel = commands.kernels.get(files, { SURFACES: layers.hasFragments, ...march.overrides });
        const resources = {
          ...lists.readable,
          ...march.resources,
          frameUniform: commands.uniform(frame.words),
          cellUniform: commands.uniform(cellWords(layers, cell, rect, index > 0)),
          solidNearness: solids.nearness.table,
          solidPlaces: solids.places,
          solidColors: solids.colors,
          blended,
        };
        commands.dispatch(kernel, resources, [rect.width / march.threadPixels / 8, rect.height / 8]);
      }
    });
    return blended;
  }
}

/** Surfaces may lie anywhere in a cell, but volumes only in its bricks. */
function rectOf({ frame, hasFragments, ownsSolids }: Layers, { bricks }: MarchRegion): Rect {
  if (hasFragments || ownsSolids) return frame.rect;
  const covered = bricks.map(({ rect }) => rect).reduce(uniteRects, { x: 0, y: 0, width: 0, height: 0 });
  return intersectRects(frame.rect, covered);
}

function cellWords(
  { frame, ownsSolids }: Layers,
  { box }: MarchRegion,
  rect: Rect,
  resumes: boolean,
): Uint32Array<ArrayBuffer> {
  const words = new Words(12);
  words.floats(...cornerOf(frame.eye, box.min)).integers(Number(resumes));
  words.floats(...cornerOf(frame.eye, box.max)).integers(Number(ownsSolids));
  return words.floats(...endsOf(rect)).all;
}
