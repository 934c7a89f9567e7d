// A stage reduced to weighted boxes in the world, from which `space.ts` answers the planner.
import { centreOf, emptyBox, transformBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import type { Page, TransferPoint } from '../../scene/asset.ts';
import { countBricksAlong } from '../../scene/brick-format.ts';
import type { RenderList, SurfaceItem, VolumeItem } from '../../scene/render-list.ts';
import { drawnVolumeBox, gridIndices, volumeChunks } from '../../scene/volume-layout.ts';

// Work is counted in opaque primitives. These are first guesses, which the equalizers correct by measuring.
const TRANSPARENT_PRIMITIVE_WORK = 3;
/** Rays cost by their length, so a volume's work grows with its side rather than with its samples. */
const VOLUME_WORK_PER_SIDE_SAMPLE = 20_000;
const CUSTOM_WORK = 500_000;

/** Past these, neighbouring pages and bricks are taken together. */
const SURFACE_LOADS_MAX = 32_768;
const VOLUME_LOADS_ALONG = 12;

export interface WorkItem {
  bounds: Box;
  /** Around the centres of its pages, if it is opaque and so is dealt out by those. */
  centres?: Box;
  transparent: boolean;
  /** 0 for coarser levels of detail, which only take up space. */
  work: number;
}

function pagesLoad({ matrix, transparent }: SurfaceItem, pages: Page[]): WorkItem {
  let [bounds, centres, primitives] = [emptyBox(), emptyBox(), 0];
  for (const page of pages) {
    const box = transformBox(matrix, page.bounds);
    bounds = uniteBoxes(bounds, box);
    centres = uniteBoxes(centres, { min: centreOf(box), max: centreOf(box) });
    if (page.error === 0) primitives += page.primitives;
  }
  return transparent
    ? { bounds, transparent, work: primitives * TRANSPARENT_PRIMITIVE_WORK }
    : { bounds, centres, transparent, work: primitives };
}

/** Pages that are next to each other in a part are mostly near each other too. */
function surfaceLoads(item: SurfaceItem, run: number): WorkItem[] {
  const { pages } = item.part;
  return Array.from({ length: Math.ceil(pages.length / run) }, (_, at) =>
    pagesLoad(item, pages.slice(at * run, (at + 1) * run)),
  );
}

/** Whether any value in a range has some opacity. */
function isVisible(transfer: TransferPoint[], [low, high]: [number, number]): boolean {
  return transfer.some(
    ({ opacity }, at) =>
      opacity > 0 && high >= (transfer[at - 1]?.value ?? -Infinity) && low <= (transfer[at + 1]?.value ?? Infinity),
  );
}

function volumeLoads({ asset, matrix, transfer }: VolumeItem): WorkItem[] {
  const { dims, bricks } = asset.levels[0];
  const along = dims.map(countBricksAlong);
  const run = Math.ceil(Math.cbrt(bricks.length) / VOLUME_LOADS_ALONG);
  const work = (VOLUME_WORK_PER_SIDE_SAMPLE * Math.cbrt(dims[0] * dims[1] * dims[2])) / bricks.length;
  const loads = new Map<string, WorkItem>();
  volumeChunks(asset).forEach(({ range, box: inGrid }, index) => {
    if (!range || !isVisible(transfer, range)) return;
    const [place, box] = [gridIndices(index, along), transformBox(matrix, inGrid)];
    const key = place.map((brick) => Math.floor(brick / run)).join();
    const { bounds = box, work: before = 0 } = loads.get(key) ?? {};
    loads.set(key, { bounds: uniteBoxes(bounds, box), transparent: true, work: before + work });
  });
  // Coarser levels blur values into bricks that are empty at full detail.
  const blur = asset.levels.length > 1 ? [{ bounds: volumeBounds({ asset, matrix }), transparent: true, work: 0 }] : [];
  return [...loads.values(), ...blur];
}

export function volumeBounds({ asset, matrix }: Pick<VolumeItem, 'asset' | 'matrix'>): Box {
  return transformBox(matrix, drawnVolumeBox(asset));
}

export function listWorkItems({ surfaces, volumes, custom }: RenderList): WorkItem[] {
  const run = Math.ceil(surfaces.reduce((sum, { part }) => sum + part.pages.length, 0) / SURFACE_LOADS_MAX);
  return [
    ...surfaces.flatMap((item) => surfaceLoads(item, run)),
    ...volumes.flatMap(volumeLoads),
    ...custom.map(({ bounds, transparent }) => ({ bounds, transparent, work: CUSTOM_WORK })),
  ];
}

/** All that the loads depend on, as a flat list whose members compare with `===`. */
export function costModelKey({ surfaces, volumes, custom }: RenderList): unknown[] {
  const facts: unknown[] = [];
  for (const { part, matrix, transparent, size } of surfaces) facts.push(part, transparent, size, ...matrix);
  for (const { asset, matrix, transfer } of volumes) {
    facts.push(asset, ...matrix);
    for (const { value, opacity } of transfer) facts.push(value, opacity > 0);
  }
  for (const { bounds, transparent } of custom) facts.push('custom', transparent, ...bounds.min, ...bounds.max);
  return facts;
}
