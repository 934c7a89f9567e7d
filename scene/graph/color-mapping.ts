// How an array's values become colours: the range, its scale, and categories.
import type { Vec3 } from '../../common/geometry.ts';
import { LABELS_MAX } from '../distribution.ts';
import type { SurfaceItem } from '../render-list.ts';
import { encodeSample, PLAIN_ENCODING, type SampleEncoding } from '../sample-encoding.ts';
import { EXTREMES_MAX, type ValueRange } from '../value-range.ts';
import { categoryColor, colorAt, colorTable, DEFAULT_COLORMAP, packColor } from './colormaps.ts';
import type { Category, Colormap, NodeState, ResolvedArray } from './nodes.ts';

export interface ColorScale {
  range: ValueRange;
  /** Set if colours are evenly spaced in the logarithm of the value. The range is then positive. */
  log?: boolean;
}

export interface ColorMapping extends ColorScale {
  /** The array's name. */
  name: string;
  colormap: Colormap;
  /** If set, these take the place of the map. They are sorted by value. */
  categories?: Required<Category>[];
}

type KnownValues = Pick<ResolvedArray, 'range' | 'extremes'>;

/** Where a logarithmic range starts, as a share of its end, if the least positive value is not known. */
const LOG_START_SHARE = 1e-4;
/** The renderer keeps a table's length in 16 bits. */
const TABLE_STEPS_MAX = 65_000;
const UNLISTED_COLOR: Vec3 = [0.6, 0.6, 0.6];

const hasAllValues = ({ extremes = [] }: KnownValues): boolean => extremes.length > 0 && extremes.length < EXTREMES_MAX;

const isInRange =
  ({ range }: KnownValues) =>
  (value: number) =>
    value >= range[0] && value <= range[1];

function findLeastPositive(values: KnownValues): number | undefined {
  const { extremes = [] } = values;
  return (hasAllValues(values) ? extremes : extremes.slice(0, EXTREMES_MAX / 2)).find((value) => value > 0);
}

/** An array with no positive value has no logarithmic scale, and keeps a linear one. */
export function chooseScale({ range, log, symmetric }: NodeState, values: KnownValues): ColorScale {
  const [low, high] = range ?? values.range;
  if (log && high > 0) {
    const least = low > 0 ? low : findLeastPositive(values);
    return { range: [least !== undefined && (least < high || low > 0) ? least : high * LOG_START_SHARE, high], log };
  }
  const reach = Math.max(Math.abs(low), Math.abs(high));
  return { range: symmetric ? [-reach, reach] : [low, high] };
}

/** The value at a fraction from 0 to 1 along a scale. */
export const valueAt = ({ range: [low, high], log }: ColorScale, fraction: number): number =>
  log ? low ** (1 - fraction) * high ** fraction : low + (high - low) * fraction;

/** The inverse. A range of one value has it in the middle. */
export function fractionOf({ range, log }: ColorScale, value: number): number {
  const [low, high, at] = [...range, value].map(log ? Math.log : Number);
  return high > low ? (at - low) / (high - low) : 0.5;
}

/** Sorts categories, and gives each a name and a colour: from the map if there is one, else a hue of its own. */
export function completeCategories(given: readonly Category[], colormap?: Colormap): Required<Category>[] {
  return given
    .toSorted((a, b) => a.value - b.value)
    .map(({ value, name = `${Number.isInteger(value) ? value : Number(value.toPrecision(7))}`, color }, index) => {
      color ??= colormap
        ? colorAt(colormap, index / Math.max(given.length - 1, 1))
        : categoryColor(index, given.length);
      return { value, name, color };
    });
}

/** An array's values if they are few, else the whole numbers in its range. Undefined if those are too many or none. */
function listValues(values: KnownValues): Category[] | undefined {
  const [low, high] = values.range;
  if (hasAllValues(values)) return values.extremes?.filter(isInRange(values)).map((value) => ({ value }));
  if (!Number.isInteger(low) || !Number.isInteger(high) || high - low >= LABELS_MAX) return undefined;
  return Array.from({ length: high - low + 1 }, (_, index) => ({ value: low + index }));
}

export function chooseMapping(state: NodeState, array: ResolvedArray, colormap?: Colormap): ColorMapping {
  const mapping = { name: array.name, ...chooseScale(state, array), colormap: colormap ?? DEFAULT_COLORMAP };
  const categories = state.categories === true ? listValues(array) : state.categories;
  return categories?.length ? { ...mapping, categories: completeCategories(categories, colormap) } : mapping;
}

interface CategoryTable {
  colors: Uint32Array;
  range: ValueRange;
}

const categoryTables = new WeakMap<object, CategoryTable>();

/** An entry for each whole number, or for the finest steps that fit, and one at each end for values that lie outside. */
function buildCategoryTable(categories: Required<Category>[]): CategoryTable {
  const [low, high] = [categories[0].value, categories[categories.length - 1].value];
  const isWhole = categories.every(({ value }) => Number.isInteger(value)) && high - low <= TABLE_STEPS_MAX;
  const step = isWhole ? 1 : (high - low || Math.abs(low)) / TABLE_STEPS_MAX;
  const entryOf = (value: number): number => 1 + Math.round((value - low) / step);
  const colors = new Uint32Array(entryOf(high) + 2).fill(packColor(UNLISTED_COLOR));
  for (const { value, color } of categories) colors[entryOf(value)] = packColor(color);
  return { colors, range: [low - step, high + step] };
}

/** A mapping as the renderer takes it, for values that are stored with this encoding. */
export function buildColorMap(
  mapping: ColorMapping,
  encoding: SampleEncoding = PLAIN_ENCODING,
): SurfaceItem['colorMap'] {
  const encode = (range: ValueRange) => range.map((value) => encodeSample(value, encoding)) as ValueRange;
  const { categories } = mapping;
  if (categories) {
    const table = categoryTables.get(categories) ?? buildCategoryTable(categories);
    categoryTables.set(categories, table);
    return { colors: table.colors, range: encode(table.range), discrete: true };
  }
  const linear = { colors: colorTable(mapping.colormap), range: encode(mapping.range) };
  return mapping.log ? { ...linear, logZero: encodeSample(0, encoding) } : linear;
}
