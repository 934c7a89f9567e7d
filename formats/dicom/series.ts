// Groups DICOM slices into series, and stacks one series into volumes.
import { groupBy } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { add, cross, dot, length, scale, subtract, unit, type Matrix, type Vec3 } from '../../common/geometry.ts';
import { gridMatrix } from '../writers/volume-writer.ts';
import type { DicomSlice } from './slices.ts';

/** Slices closer than this, in millimetres, lie in the same place. */
const SAME_PLACE_MM = 1e-3;
/** Positions are rounded decimals, so a slice may miss its place in an even stack by this fraction of the spacing. */
const UNEVENNESS_MAX = 0.1;
/** The same for the steps between pixels, as a fraction of their length. */
const STEP_TOLERANCE = 1e-3;

export interface DicomSeries {
  /** What `--array` chooses it by. It is made of numbers alone, since a description may name the patient. */
  name: string;
  slices: DicomSlice[];
}

export interface DicomStack {
  dims: Vec3;
  matrix: Matrix;
  /** The slices of each volume, in order along the normal. A series that repeats its positions has several. */
  volumes: DicomSlice[][];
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

/** Slices are placed by their positions alone. If the gantry was tilted, those shear the grid. */
export function stackSlices(path: string, slices: DicomSlice[]): DicomStack {
  const unreadable = slices.find(({ unsupported, position }) => unsupported ?? (!position && slices.length > 1));
  if (unreadable)
    throw new InputError(
      `${unreadable.path}: ${unreadable.unsupported ?? 'it has no position, so it cannot be stacked'}`,
    );
  const [{ rows, columns, steps, thickness }] = slices;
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
  const isMisplaced = (layer: DicomSlice[], index: number): boolean =>
    layer.some(
      (slice) => length(subtract(positionOf(slice), add(origin, scale(step, index)))) > UNEVENNESS_MAX * length(step),
    );
  if (layers.some(isMisplaced)) {
    const gaps = layers.slice(1).map(([slice], index) => height(slice) - height(layers[index][0]));
    const [least, most] = [0, -1].map((end) =>
      Number(
        gaps
          .toSorted((a, b) => a - b)
          .at(end)
          ?.toPrecision(4),
      ),
    );
    throw new InputError(
      `${path}: the slices are unevenly spaced, from ${least} to ${most} mm apart; one may be missing`,
    );
  }
  for (const layer of layers) layer.sort(byOrder);
  return {
    dims: [columns, rows, layers.length],
    matrix: gridMatrix([...steps, step], origin),
    volumes: layers[0].map((_, repeat) => layers.map((layer) => layer[repeat])),
  };
}
