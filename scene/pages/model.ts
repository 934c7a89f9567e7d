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

async function buildPages(drafts: SpooledPart[], site: BuildContext): Promise<PartBuilder[]> {
  const total = sum(drafts.map((draft) => draft.count));
  const crew = await PageThreads.create(total);
  try {
    const builders: PartBuilder[] = [];
    let done = 0;
    for (const draft of drafts) {
      const builder = new PartBuilder(
        draft,
        crew,
        withProgressRange(site, done / total, (done += draft.count) / total),
      );
      builders.push(builder);
      await builder.start();
    }
    await crew.finishUntil();
    return builders;
  } finally {
    await crew.close();
  }
}

/** The textures that parts use, and for each that a reader named, its index among them and whether it has alpha. */
async function buildTextures(intake: SpoolingSink, drafts: SpooledPart[], site: BuildContext) {
  const textures: Texture[] = [];
  const byNumber = new Map<number | undefined, { index: number; hasAlpha: boolean }>();
  const used = new Set(drafts.map(({ header }) => header.material.texture));
  for (const [number, draft] of intake.textures.entries()) {
    if (!used.has(number)) continue;
    site.progress(1);
    const [texture, hasAlpha] = await buildTexture(draft, site);
    byNumber.set(number, { index: textures.push({ ...texture, filter: draft.filter }) - 1, hasAlpha });
  }
  return { textures, byNumber };
}

function partOf({ draft, pages, hasAlpha }: PartBuilder, image?: { index: number; hasAlpha: boolean }): Part {
  const layout = chooseRowLayout(draft);
  const coords = layout.coords > 0 ? draft.header.coords : 'none';
  const texture = coords === 'texture' ? image : undefined;
  const material: Material = { ...draft.header.material, texture: texture?.index };
  const isSeeThrough = hasAlpha || texture?.hasAlpha || (material.color?.[3] ?? 1) < 1;
  if (material.alpha === 'blend' && !isSeeThrough) material.alpha = 'opaque';
  return {
    primitive: draft.header.primitive,
    material,
    count: draft.count,
    origin: scale(draft.pool.stored.origin, 1 / draft.pool.stored.unit),
    bounds: pages.map((page) => page.bounds).reduce(uniteBoxes),
    hasColors: layout.color > 0,
    coords,
    pages,
    roots: pages.map((_, index) => index),
  };
}

function boundsOf(parts: Part[], placements: Placement[]): Box {
  return placements.reduce((all, { part, matrix }) => {
    const { origin, bounds } = parts[part];
    return uniteBoxes(all, transformBox(matrix, { min: add(origin, bounds.min), max: add(origin, bounds.max) }));
  }, emptyBox());
}

function scalarOf({ chosenArray: name, coveredRange }: SpoolingSink, builders: PartBuilder[]): ModelAsset['scalar'] {
  if (name === undefined || !builders.some(({ draft }) => draft.header.coords === 'scalar')) return undefined;
  const low = builders.reduce((least, { range }) => Math.min(least, range[0]), coveredRange[0]);
  const high = builders.reduce((greatest, { range }) => Math.max(greatest, range[1]), coveredRange[1]);
  return { name, range: low <= high ? [low, high] : [0, 0] };
}

/** Parts that are never placed, or have nothing to draw, are left out. */
export async function buildModel(id: string, intake: SpoolingSink, site: BuildContext): Promise<ModelAsset> {
  const drafts = [...new Set(intake.placements.map(({ draft }) => draft))].filter((draft) => draft.count > 0);
  const builders = (await buildPages(drafts, site)).filter(({ pages }) => pages.length > 0);
  const { textures, byNumber } = await buildTextures(intake, drafts, site);
  const parts = builders.map((builder) => partOf(builder, byNumber.get(builder.draft.header.material.texture)));
  const numbers = new Map(builders.map(({ draft }, number) => [draft, number]));
  const placements = intake.placements.flatMap(({ draft, ...placement }) => {
    const part = numbers.get(draft);
    if (part === undefined) return [];
    const { unit } = draft.pool.stored;
    return [{ part, ...placement, matrix: unit === 1 ? placement.matrix : mat4n.uniformScale(placement.matrix, unit) }];
  });
  const kept = sum(parts.flatMap(({ pages }) => pages.map((page) => page.primitives)));
  const skipped = sum(drafts.map((draft) => draft.count)) - kept;
  const [bounds, scalar] = [boundsOf(parts, placements), scalarOf(intake, builders)];
  const { allArrays: arrays, namedParts, solidCellCount: solidCells } = intake;
  return { kind: 'model', id, bounds, arrays, parts, placements, namedParts, textures, scalar, skipped, solidCells };
}
