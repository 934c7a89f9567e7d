// What to do when an attempt at a region has lost fragments. Nothing is ever dropped: the region is drawn again, with
// larger queues, in more batches, with the missing textures, or in halves.
import type { RegionHistory } from './history.ts';
import type { QueueReport } from './surfaces/queues.ts';
import type { Attempt, SurfaceParts } from './surfaces/sweep.ts';

/** After ties that 64-bit atomics could not settle, so many draws use 32-bit ones. */
const NARROW_DRAWS = 64;

export class Redraw extends Error {
  readonly inHalves: boolean;

  constructor(inHalves: boolean) {
    super('The region must be drawn again.');
    this.inHalves = inHalves;
  }
}

/** Throws `Redraw` if the report shows a failure. */
export async function recover(
  report: QueueReport,
  { queues, streaming }: SurfaceParts,
  { scene, slicing, stamp }: Attempt,
  history: Pick<RegionHistory, 'narrowDraws'>,
): Promise<void> {
  const { peaks, overflows } = report;
  slicing.observe(report);
  if (overflows.length + peaks.MISSING_TEXTURE_TILES + peaks.UNSETTLED_TIES === 0) return;
  if (peaks.UNSETTLED_TIES) history.narrowDraws = NARROW_DRAWS;
  if (peaks.MISSING_TEXTURE_TILES && !(await streaming.loadMissingTiles(stamp))) throw new Redraw(true);

  const full = queues.grow(report);
  if (full.length === 0) throw new Redraw(false);
  const excess = Math.max(...full.map((name) => peaks[name] / queues.capacities[name]));
  // The A-buffer holds the fragments of all batches, so only fewer pixels help it.
  throw new Redraw(full.includes('NODES') || !slicing.split(scene.buckets, excess));
}
