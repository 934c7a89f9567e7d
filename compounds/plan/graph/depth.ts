// Where each transparent draw gets the opaque depth that hides its fragments, and by which route.
import { groupBy, sum } from '../../../common/collections.ts';
import { areaOf, intersectRects, uniteRects, type Rect } from '../../../common/geometry.ts';
import { clamp } from '../../../common/math.ts';
import { rectKey, rectsOverlap, subtractRects } from '../../unit-rect.ts';
import type { DrawSpec } from '../draw-specs.ts';
import type { DrawnLayer } from './draws.ts';
import { coveredShare, type OpaqueSource, type PassState } from './layers.ts';
import { createRecipe, type RecipeInput, type TileRecipe } from './recipe.ts';

/** Up to this many remote opaque draws send their depth directly, which saves waiting for it to be assembled. */
const UNASSEMBLED_SOURCES_MAX = 2;
/** A draw reads up to this many tiles of depth. More are joined on the way. */
const SOURCES_MAX = 12;
/** How many tiles a relay joins, and how many relays a tile is sent to at most. */
const RELAY_RADIX = 4;

type DepthInputs = Map<TileRecipe, RecipeInput[]>;

/** The inputs of each draw of a pass that needs depth. */
export function scheduleDepth({ draws, assembled, required }: PassState): DepthInputs {
  const inputs: DepthInputs = new Map();
  if (!required.opaque) return inputs;
  const drawn = draws.flatMap(({ layer }) => (layer.kind === 'opaque' ? [{ layer, rect: layer.recipe.rect }] : []));
  const readers = draws.filter(({ layer }) => layer.kind === 'flat' && areaOf(layer.recipe.rect) > 0);
  for (const onGrid of groupBy(readers, ({ layer }) => layer.grid).values())
    for (const sameRect of groupBy(onGrid, ({ layer }) => rectKey(layer.recipe.rect)).values()) {
      const [{ layer }] = sameRect;
      const isUnder = (source: OpaqueSource): boolean =>
        source.layer.grid === layer.grid && rectsOverlap(source.rect, layer.recipe.rect);
      chooseSources(sameRect, () => drawn.filter(isUnder), assembled.filter(isUnder), inputs);
    }
  return inputs;
}

/** `readers` all draw the same rectangle. Each takes the quickest set of tiles that has all opaque content there. */
function chooseSources(
  readers: DrawnLayer[],
  listDrawn: () => OpaqueSource[],
  assembled: OpaqueSource[],
  inputs: DepthInputs,
): void {
  const { rect } = readers[0].layer.recipe;
  const assembledOn = groupBy(assembled, ({ layer }) => layer.recipe.worker);
  const isAssembled = isComplete(assembled, rect);
  const waitsForAssembly = ({ spec }: DrawnLayer): boolean =>
    spec.compound.node.strategy?.waitsForAssembledDepth ?? false;
  const drawn = isAssembled && readers.every(waitsForAssembly) ? [] : listDrawn();
  const drawnOn = groupBy(drawn, ({ layer }) => layer.recipe.worker);
  const isDrawn = isComplete(drawn, rect);

  const choose = (reader: DrawnLayer): OpaqueSource[] | undefined => {
    const { worker } = reader.layer.recipe;
    const remoteCount = drawn.length - (drawnOn.get(worker)?.length ?? 0);
    if (isDrawn && !waitsForAssembly(reader) && remoteCount <= UNASSEMBLED_SOURCES_MAX) return drawn;
    const local = assembledOn.get(worker)?.slice(-1) ?? [];
    if (isComplete(local, rect)) return local;
    if (isAssembled) return assembled;
    return isDrawn ? drawn : undefined;
  };

  for (const [sources, group] of groupBy(readers, choose)) {
    if (sources) {
      const tiles = sources.map((source) => ({ from: source.layer.recipe, rect: intersectRects(source.rect, rect) }));
      const recipes = group.map(({ layer }) => layer.recipe);
      relayDepth(tiles, recipes, inputs);
    } else for (const reader of group) inputs.set(reader.layer.recipe, [drawOwnDepth(reader)]);
  }
}

/** Whether every pixel of `rect` has all of the opaque content in these tiles. */
function isComplete(sources: OpaqueSource[], rect: Rect): boolean {
  const covered = sum(sources.map((source) => areaOf(intersectRects(source.rect, rect)) * coveredShare(source.layer)));
  // The sum alone would let pixels that were assembled twice make up for others.
  const rects = sources.map((source) => source.rect);
  return covered > areaOf(rect) - 0.5 / sources.length && subtractRects(rect, rects).length === 0;
}

/** Nobody draws the opaque content on the reader's grid, so its own channel does, for the depth alone. */
function drawOwnDepth({ spec, layer: { recipe } }: DrawnLayer): RecipeInput {
  const opaque: DrawSpec = { ...spec, kind: 'whole', content: 'opaque' };
  return { from: createRecipe({ kind: 'draw', spec: opaque }, recipe, []), rect: recipe.rect };
}

/**
 * The depth schedule: an all-gather in rounds, which is radix-k run backwards. In a round the readers split into
 * groups, and each group's workers join the tiles four at a time. So the tiles get fewer and the groups smaller, and
 * a worker gets about four messages a round. Readers that are neighbours in the range are near each other on the
 * screen too, so each frame trims a group's tiles to a small part of the picture.
 */
function relayDepth(tiles: RecipeInput[], readers: TileRecipe[], inputs: DepthInputs): void {
  if (tiles.length <= SOURCES_MAX) return readers.forEach((reader) => inputs.set(reader, tiles));
  const topDown = tiles.toSorted((a, b) => a.rect.y - b.rect.y || a.rect.x - b.rect.x);
  const batches = splitEvenly(topDown, Math.ceil(tiles.length / RELAY_RADIX));
  for (const group of splitEvenly(readers, clamp(Math.floor(readers.length / batches.length), 1, RELAY_RADIX))) {
    const relayed = batches.map((batch, index): RecipeInput => {
      // With too few readers for a relay each, a batch is joined by a worker that has a part of it.
      const host =
        group.length >= batches.length ? group[Math.floor((index * group.length) / batches.length)] : batch[0].from;
      const rect = batch.map((tile) => tile.rect).reduce(uniteRects);
      return { from: createRecipe({ kind: 'merge' }, { ...host, rect }, batch), rect };
    });
    relayDepth(relayed, group, inputs);
  }
}

function splitEvenly<Item>(items: Item[], count: number): Item[][] {
  const start = (part: number): number => Math.round((part * items.length) / count);
  return Array.from({ length: count }, (_, part) => items.slice(start(part), start(part + 1)));
}
