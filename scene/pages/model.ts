// Makes a model asset of all that a reader gave a sink.
import { mat4n } from 'wgpu-matrix';
import { sum } from '../../common/collections.ts';
import { add, emptyBox, scale, transformBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import type { Material, ModelAsset, Part, Placement, Texture } from '../asset.ts';
import { PageThreads } from './threads.ts';
import type { SpooledPart } from './spooled.ts';
import { chooseRowLayout } from './expand.ts';
import type { SpoolingSink } from './spooling-sink.ts';
import { PartBuilder } from './part.ts';
import { withProgressRange, type BuildContext } from './context.ts';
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

/** Builds the textures that parts use. `byNumber` maps the reader's number for each to its index in the asset. */
async function buildTextures(sink: SpoolingSink, spooledParts: SpooledPart[], context: BuildContext) {
  const textures: Texture[] = [];
  const byNumber = new Map<number | undefined, { index: number; hasAlpha: boolean }>();
  const used = new Set(spooledParts.map(({ header }) => header.material.texture));
  for (const [number, spooled] of sink.textures.entries()) {
    if (!used.has(number)) continue;
    context.progress(1);
    const [texture, hasAlpha] = await buildTexture(spooled, context);
    byNumber.set(number, { index: textures.push({ ...texture, filter: spooled.filter }) - 1, hasAlpha });
  }
  return { textures, byNumber };
}

function describePart({ spooled, pages, hasAlpha }: PartBuilder, image?: { index: number; hasAlpha: boolean }): Part {
  const layout = chooseRowLayout(spooled);
  const coords = layout.coords > 0 ? spooled.header.coords : 'none';
  const texture = coords === 'texture' ? image : undefined;
  const material: Material = { ...spooled.header.material, texture: texture?.index };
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
    pages,
    roots: pages.map((_, index) => index),
  };
}

function measurePlacements(parts: Part[], placements: Placement[]): Box {
  return placements.reduce((all, { part, matrix }) => {
    const { origin, bounds } = parts[part];
    return uniteBoxes(all, transformBox(matrix, { min: add(origin, bounds.min), max: add(origin, bounds.max) }));
  }, emptyBox());
}

function describeScalar(
  { chosenArray: name, coveredRange }: SpoolingSink,
  builders: PartBuilder[],
): ModelAsset['scalar'] {
  if (name === undefined || !builders.some(({ spooled }) => spooled.header.coords === 'scalar')) return undefined;
  const low = builders.reduce((least, { range }) => Math.min(least, range[0]), coveredRange[0]);
  const high = builders.reduce((greatest, { range }) => Math.max(greatest, range[1]), coveredRange[1]);
  return { name, range: low <= high ? [low, high] : [0, 0] };
}

/** Parts that are never placed, or have nothing to draw, are left out. */
export async function buildModel(id: string, sink: SpoolingSink, context: BuildContext): Promise<ModelAsset> {
  const spooledParts = [...new Set(sink.placements.map(({ spooled }) => spooled))].filter(
    (spooled) => spooled.count > 0,
  );
  const builders = (await buildPages(spooledParts, context)).filter(({ pages }) => pages.length > 0);
  const { textures, byNumber } = await buildTextures(sink, spooledParts, context);
  const parts = builders.map((builder) => describePart(builder, byNumber.get(builder.spooled.header.material.texture)));
  const numbers = new Map(builders.map(({ spooled }, number) => [spooled, number]));
  const placements = sink.placements.flatMap(({ spooled, ...placement }) => {
    const part = numbers.get(spooled);
    if (part === undefined) return [];
    const { unit } = spooled.pool.stored;
    return [{ part, ...placement, matrix: unit === 1 ? placement.matrix : mat4n.uniformScale(placement.matrix, unit) }];
  });
  const kept = sum(parts.flatMap(({ pages }) => pages.map((page) => page.primitives)));
  const skipped = sum(spooledParts.map((spooled) => spooled.count)) - kept;
  const [bounds, scalar] = [measurePlacements(parts, placements), describeScalar(sink, builders)];
  const { allArrays: arrays, namedParts, solidCellCount: solidCells } = sink;
  return { kind: 'model', id, bounds, arrays, parts, placements, namedParts, textures, scalar, skipped, solidCells };
}
