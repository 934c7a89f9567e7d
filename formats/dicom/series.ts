// Groups DICOM slices into series, and stacks one series into volumes.
import { groupBy } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { add, cross, dot, length, scale, subtract, unit, type Vec3 } from '../../common/geometry.ts';
import type { DicomSlice } from './slices.ts';

/** Slices closer than this, in millimetres, lie in the same place. */
const SAME_PLACE_MM = 1e-3;
/** Positions are rounded decimals, so a slice may miss its place in an even stack by this fraction of the spacing. */
const UNEVENNESS_MAX = 0.1;
/** A gap of more than this many times the median spacing parts two scans, and is not filled. */
const GAP_RATIO_MAX = 8;
/** An uneven stack is resampled to at most this many times its slices. */
const RESAMPLING_MAX = 4;
/** The steps between pixels may differ by this fraction of their length. */
const STEP_TOLERANCE = 1e-3;

export interface DicomSeries {
  /** What `--array` chooses it by. It is made of numbers alone, since a description may name the patient. */
  name: string;
  slices: DicomSlice[];
}

/** A slice of an even grid. If it lies between two of the series, it is `weight` of the way from `slice` to `next`. */
export interface GridSlice {
  slice: DicomSlice;
  next?: DicomSlice;
  weight?: number;
}

export interface DicomStack {
  /** From one pixel to the next in its row, in its column and in the stack. */
  steps: Vec3[];
  origin: Vec3;
  /** The slices of each volume, in order along the normal. A series that repeats its positions has several. */
  volumes: GridSlice[][];
  /** Set if the series is unevenly spaced: it says how. */
  unevenness?: string;
}

const haveSameGrid = (a: DicomSlice, b: DicomSlice): boolean =>
  a.rows === b.rows &&
  a.columns === b.columns &&
  a.steps.every((step, axis) => length(subtract(step, b.steps[axis])) <= STEP_TOLERANCE * length(step));

/** A series may hold images in other planes, such as localizers, so it is split by grid. The largest comes first. */
export function groupSeries(slices: DicomSlice[]): DicomSeries[] {
  // A folder may hold a second copy of a file. Anonymisers may give all files one UID, so the position counts too.
  const identity = ({ path, instanceUid, position, order }: DicomSlice) =>
    [instanceUid ?? path, position, order].join();
  const distinct = new Map(slices.map((slice) => [identity(slice), slice]));
  const groups = [...groupBy(distinct.values(), ({ seriesUid }) => seriesUid).values()].flatMap((series) => {
    const byGrid: DicomSlice[][] = [];
    for (const slice of series) {
      const group = byGrid.find(([first]) => haveSameGrid(first, slice));
      if (group) group.push(slice);
      else byGrid.push([slice]);
    }
    return byGrid;
  });
  const isReadable = ([first]: DicomSlice[]) => Number(first.unsupported === undefined);
  const uses = new Map<string, number>();
  return groups
    .sort((a, b) => isReadable(b) - isReadable(a) || b.length - a.length)
    .map((group) => {
      const name = `series${group[0].seriesNumber ?? ''}`;
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      return { name: use === 1 ? name : `${name}-${use}`, slices: group };
    });
}

const byOrder = (a: DicomSlice, b: DicomSlice): number =>
  a.order.map((value, index) => value - b.order[index]).find(Boolean) ?? 0;

/** Interpolates linearly at `count` even heights, from the first of the slices' `heights` to the last. */
function resample(slices: DicomSlice[], heights: number[], count: number): GridSlice[] {
  const spacing = (heights[heights.length - 1] - heights[0]) / (count - 1);
  let below = 0;
  return Array.from({ length: count }, (_, index) => {
    const height = heights[0] + index * spacing;
    while (below + 2 < heights.length && heights[below + 1] <= height) below++;
    const weight = (height - heights[below]) / (heights[below + 1] - heights[below]);
    if (Math.abs(weight - Math.round(weight)) < STEP_TOLERANCE) return { slice: slices[below + Math.round(weight)] };
    return { slice: slices[below], next: slices[below + 1], weight };
  });
}

/** Slices are placed by their positions alone. If the gantry was tilted, those shear the grid. */
export function stackSlices(path: string, slices: DicomSlice[]): DicomStack {
  const unreadable = slices.find(({ unsupported, position }) => unsupported ?? (!position && slices.length > 1));
  if (unreadable)
    throw new InputError(
      `${unreadable.path}: ${unreadable.unsupported ?? 'it has no position, so it cannot be stacked'}`,
    );
  const [{ steps, thickness }] = slices;
  const normal = unit(cross(...steps));
  const positionOf = ({ position }: DicomSlice): Vec3 => position ?? [0, 0, 0];
  const height = (slice: DicomSlice): number => dot(positionOf(slice), normal);

  const layers: DicomSlice[][] = [];
  for (const slice of slices.toSorted((a, b) => height(a) - height(b))) {
    const layer = layers.at(-1);
    if (layer && height(slice) - height(layer[0]) < SAME_PLACE_MM) layer.push(slice);
    else layers.push([slice]);
  }
  if (layers.some((layer) => layer.length !== layers[0].length))
    throw new InputError(`${path}: some positions of the series have more slices than others; one may be missing`);

  const [origin, last] = [layers[0][0], layers[layers.length - 1][0]].map(positionOf);
  const step = layers.length > 1 ? scale(subtract(last, origin), 1 / (layers.length - 1)) : scale(normal, thickness);
  for (const layer of layers) layer.sort(byOrder);
  const stacks = layers[0].map((_, repeat) => layers.map((layer) => layer[repeat]));
  /** Whether each layer lies that many steps from the origin. */
  const areAt = (countSteps: (index: number) => number): boolean =>
    layers.every((layer, index) => {
      const place = add(origin, scale(step, countSteps(index)));
      return !layer.some((slice) => length(subtract(positionOf(slice), place)) > UNEVENNESS_MAX * length(step));
    });
  if (areAt((index) => index)) {
    return { steps: [...steps, step], origin, volumes: stacks.map((stack) => stack.map((slice) => ({ slice }))) };
  }

  const heights = stacks[0].map((slice) => height(slice) - dot(origin, normal));
  if (!areAt((index) => heights[index] / dot(step, normal)))
    throw new InputError(`${path}: the slices are shifted against each other, and do not lie along one line`);
  const gaps = heights
    .slice(1)
    .map((above, index) => above - heights[index])
    .sort((a, b) => a - b);
  const [least, median, most] = [gaps[0], gaps[(gaps.length - 1) >> 1], gaps[gaps.length - 1]];
  const unevenness = `the slices are unevenly spaced, from ${+least.toPrecision(4)} to ${+most.toPrecision(4)} mm apart`;
  if (most > GAP_RATIO_MAX * median) throw new InputError(`${path}: ${unevenness}, which is too far to interpolate`);
  const count = Math.min(Math.round(heights[gaps.length] / least), RESAMPLING_MAX * gaps.length) + 1;
  return {
    steps: [...steps, scale(step, gaps.length / (count - 1))],
    origin,
    volumes: stacks.map((stack) => resample(stack, heights, count)),
    unevenness,
  };
}
