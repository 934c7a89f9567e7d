// Makes a model asset of all that a reader gave a sink.
import { sum } from '../../common/collections.ts';
import { emptyBox, scale, uniteBoxes } from '../../common/geometry.ts';
import { renumberTextures } from '../../formats/types.ts';
import type { ModelAsset, Part, Texture } from '../asset.ts';
import { PageThreads } from './threads.ts';
import type { SpooledPart } from './spooled.ts';
import { chooseRowLayout } from './expand.ts';
import type { SpoolingSink } from './spooling-sink.ts';
import { PartBuilder } from './part.ts';
import { withProgressRange, type BuildContext } from './context.ts';
import { storeCoords } from './coords.ts';
import { buildPlacement, placementBounds } from './placements.ts';
import { buildTexture } from './texture.ts';

async function buildPages(spooledParts: SpooledPart[], context: BuildContext): Promise<PartBuilder[]> {
  const total = sum(spooledParts.map((spooled) => spooled.count));
  const threads = await PageThreads.create(total, context.threads);
  try {
    const builders: PartBuilder[] = [];
    let done = 0;
    for (const spooled of spooledParts) {
      const builder = new PartBuilder(
        spooled,
        threads,
        withProgressRange(context, done / total, (done += spooled.count) / total),
      );
      builders.push(builder);
      await builder.start();
    }
    await threads.finishUntil();
    return builders;
  } finally {
    await threads.close();
  }
}

type BuiltImages = Map<number | undefined, { index: number; hasAlpha: boolean }>;

/** Builds the textures that parts use. `byNumber` maps the reader's number for each to its index in the asset. */
async function buildTextures(sink: SpoolingSink, spooledParts: SpooledPart[], context: BuildContext) {
  const textures: Texture[] = [];
  const byNumber: BuiltImages = new Map();
  const used = new Set(
    spooledParts.flatMap(({ header: { material } }) => [material.texture, ...Object.values(material.maps ?? {})]),
  );
  for (const [number, spooled] of sink.textures.entries()) {
    if (!used.has(number)) continue;
    context.progress(1);
    const [texture, hasAlpha] = await buildTexture(spooled, context);
    byNumber.set(number, { index: textures.push({ ...texture, filter: spooled.filter }) - 1, hasAlpha });
  }
  return { textures, byNumber };
}

function describePart({ spooled, pages, hasAlpha }: PartBuilder, images: BuiltImages): Part {
  const layout = chooseRowLayout(spooled);
  const coords = layout.coords > 0 ? spooled.header.coords : 'none';
  const imageOf = (number: number | undefined) => (coords === 'texture' ? images.get(number) : undefined);
  const texture = imageOf(spooled.header.material.texture);
  const material = renumberTextures(spooled.header.material, (number) => imageOf(number)?.index);
  const isTransparent = hasAlpha || texture?.hasAlpha || (material.color?.[3] ?? 1) < 1;
  if (material.alpha === 'blend' && !isTransparent) material.alpha = 'opaque';
  return {
    primitive: spooled.header.primitive,
    material,
    count: spooled.count,
    origin: scale(spooled.pool.stored.origin, 1 / spooled.pool.stored.unit),
    bounds: pages.map((page) => page.bounds).reduce(uniteBoxes),
    hasColors: layout.color > 0,
    coords,
    ...(spooled.radiusMax !== undefined && { radiusMax: spooled.radiusMax }),
    pages,
    roots: pages.map((_, index) => index),
  };
}

/** Parts that are never placed, or have nothing to draw, are left out. */
export async function buildModel(id: string, sink: SpoolingSink, context: BuildContext): Promise<ModelAsset> {
  const spooledPlacements = sink.placements.finish();
  const spooledParts = [...new Set(spooledPlacements.map(({ part }) => part))].filter(({ count }) => count > 0);
  const { scalar, encoding } = storeCoords(spooledParts, sink, context.scratch);
  const builders = (await buildPages(spooledParts, context)).filter(({ pages }) => pages.length > 0);
  const { textures, byNumber } = await buildTextures(sink, spooledParts, context);
  const parts = builders.map((builder) => describePart(builder, byNumber));
  builders.forEach(({ spooled: { polygons, count } }, index) => {
    if (polygons) parts[index].polygons = context.write(polygons.subarray(0, Math.ceil(count / 8)));
  });
  for (const part of parts) if (encoding && part.coords === 'scalar') part.valueEncoding = encoding;
  const numbers = new Map(builders.map(({ spooled }, number) => [spooled, number]));
  const placements = spooledPlacements.flatMap((placement) => {
    const index = numbers.get(placement.part);
    return index === undefined ? [] : [buildPlacement(placement, parts[index], index, context)];
  });
  const kept = sum(parts.flatMap(({ pages }) => pages.map((page) => page.primitives)));
  const skipped = sum(spooledParts.map((spooled) => spooled.count)) - kept;
  const bounds = placements.reduce((all, one) => uniteBoxes(all, placementBounds(one, parts[one.part])), emptyBox());
  const { allArrays: arrays, namedParts, solidCellCount: solidCells } = sink;
  return { kind: 'model', id, bounds, arrays, parts, placements, namedParts, textures, scalar, skipped, solidCells };
}
