// A render list reduced to weighted boxes in the world.
import { centreOf, emptyBox, growBox, transformBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import type { Page, TransferPoint } from '../../scene/asset.ts';
import { countBricksAlong } from '../../scene/brick-format.ts';
import type { RenderList, SurfaceItem, VolumeItem } from '../../scene/render-list.ts';
import { drawnVolumeBox, equivalentSamples, gridIndices, volumeChunks } from '../../scene/volume-layout.ts';

// Work is counted in opaque primitives. These are first guesses, which the equalizers correct by measuring.
const TRANSPARENT_PRIMITIVE_WORK = 3;
/** Rays cost by their length, so a volume's work grows with its side rather than with its samples. */
const VOLUME_WORK_PER_SIDE_SAMPLE = 20_000;
const CUSTOM_WORK = 500_000;

/** Past these, neighbouring pages and bricks are taken together. */
const SURFACE_ITEMS_MAX = 32_768;
const VOLUME_ITEMS_ALONG = 12;

export interface WorkItem {
  bounds: Box;
  /** Around the centres of its pages, if it is opaque: an opaque page goes to the box that holds its centre. */
  centres?: Box;
  transparent: boolean;
  /** 0 for coarser levels of detail, which only take up space. */
  work: number;
}

function pagesItem({ matrix, transparent, radius }: SurfaceItem, pages: Page[]): WorkItem {
  let [bounds, centres, primitives] = [emptyBox(), emptyBox(), 0];
  for (const page of pages) {
    const box = growBox(transformBox(matrix, page.bounds), radius?.max);
    bounds = uniteBoxes(bounds, box);
    centres = uniteBoxes(centres, { min: centreOf(box), max: centreOf(box) });
    if (page.error === 0) primitives += page.primitives;
  }
  return transparent
    ? { bounds, transparent, work: primitives * TRANSPARENT_PRIMITIVE_WORK }
    : { bounds, centres, transparent, work: primitives };
}

/** Pages that are next to each other in a part are mostly near each other too. */
function surfaceItems(item: SurfaceItem, groupSize: number): WorkItem[] {
  const { instances, matrix, transparent, part } = item;
  if (instances) {
    const bounds = growBox(transformBox(matrix, instances.bounds), item.radius?.max);
    const work = instances.count * part.count * (transparent ? TRANSPARENT_PRIMITIVE_WORK : 1);
    return [{ bounds, centres: transparent ? undefined : bounds, transparent, work }];
  }
  const { pages } = part;
  return Array.from({ length: Math.ceil(pages.length / groupSize) }, (_, at) =>
    pagesItem(item, pages.slice(at * groupSize, (at + 1) * groupSize)),
  );
}

/** Whether any value in a range has some opacity. */
function isVisible(transfer: TransferPoint[], [low, high]: [number, number]): boolean {
  return transfer.some(
    ({ opacity }, at) =>
      opacity > 0 && high >= (transfer[at - 1]?.value ?? -Infinity) && low <= (transfer[at + 1]?.value ?? Infinity),
  );
}

function volumeItems({ asset, matrix, transfer }: VolumeItem): WorkItem[] {
  const chunks = volumeChunks(asset);
  // Chunks of tetrahedra lie on no grid, and count as one row.
  const along = 'levels' in asset ? asset.levels[0].dims.map(countBricksAlong) : [chunks.length, 1];
  const groupSize = Math.ceil(
    'levels' in asset ? Math.cbrt(chunks.length) / VOLUME_ITEMS_ALONG : chunks.length / VOLUME_ITEMS_ALONG ** 3,
  );
  const work = (VOLUME_WORK_PER_SIDE_SAMPLE * Math.cbrt(equivalentSamples(asset))) / chunks.length;
  const items = new Map<string, WorkItem>();
  chunks.forEach(({ range, box: inGrid }, index) => {
    if (!range || !isVisible(transfer, range)) return;
    const [place, box] = [gridIndices(index, along), transformBox(matrix, inGrid)];
    const key = place.map((brick) => Math.floor(brick / groupSize)).join();
    const { bounds = box, work: before = 0 } = items.get(key) ?? {};
    items.set(key, { bounds: uniteBoxes(bounds, box), transparent: true, work: before + work });
  });
  // Coarser levels blur values into bricks that are empty at full detail.
  const hasLevels = 'levels' in asset && asset.levels.length > 1;
  const blur = hasLevels ? [{ bounds: volumeBounds({ asset, matrix }), transparent: true, work: 0 }] : [];
  return [...items.values(), ...blur];
}

export function volumeBounds({ asset, matrix }: Pick<VolumeItem, 'asset' | 'matrix'>): Box {
  return transformBox(matrix, drawnVolumeBox(asset));
}

export function listWorkItems({ surfaces, volumes, custom }: RenderList): WorkItem[] {
  const groupSize = Math.ceil(surfaces.reduce((sum, { part }) => sum + part.pages.length, 0) / SURFACE_ITEMS_MAX);
  return [
    ...surfaces.flatMap((item) => surfaceItems(item, groupSize)),
    ...volumes.flatMap(volumeItems),
    ...custom.map(({ bounds, transparent }) => ({ bounds, transparent, work: CUSTOM_WORK })),
  ];
}

/** All that the work items depend on, as a flat list whose members compare with `===`. */
export function costModelKey({ surfaces, volumes, custom }: RenderList): unknown[] {
  const key: unknown[] = [];
  for (const { part, instances, matrix, transparent, size, radius } of surfaces)
    key.push(part, instances, transparent, size, radius?.max, ...matrix);
  for (const { asset, matrix, transfer } of volumes) {
    key.push(asset, ...matrix);
    for (const { value, opacity } of transfer) key.push(value, opacity > 0);
  }
  for (const { bounds, transparent } of custom) key.push('custom', transparent, ...bounds.min, ...bounds.max);
  return key;
}
