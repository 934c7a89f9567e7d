// The job that turns blocks of a stored grid into the chunks of a volume of cells.
import { bytesOf } from '../../common/collections.ts';
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { TetrahedronChunk } from '../asset.ts';
import { HistogramCounter } from '../distribution.ts';
import type { BuildContext } from '../pages/context.ts';
import { decodeSample, encodeFloats, type SampleEncoding } from '../sample-encoding.ts';
import type { ValueRange } from '../value-range.ts';
import { loadBlock } from './block.ts';
import type { CellFilter } from './derivation.ts';
import type { StoredGrid } from './stored-grid.ts';
import { splitIntoTetrahedra, type Tetrahedra } from './tetrahedra.ts';
import { packTetrahedra, type TetrahedronMesh } from './tetrahedron-chunks.ts';

/** The weight of its own corner in each of the four points of Gauss quadrature on a tetrahedron. */
const QUADRATURE_WEIGHT = 0.5854;

/** All jobs of one volume differ only in `grid`. */
export interface CellVolumeInput {
  grid: StoredGrid;
  filter: CellFilter;
  array: string;
  /** Points are stored as (point - origin) / unit. */
  origin: Vec3;
  unit: number;
  /** The array's range without fill values, and also without outliers. */
  range: ValueRange;
  coreRange: ValueRange;
  encoding: SampleEncoding;
}

/** The tetrahedra as floats, without those that have a point that is not finite or a value that is missing. */
function toMesh({ points, corners, values }: Tetrahedra, isByCell: boolean, input: CellVolumeInput): TetrahedronMesh {
  const { origin, unit, range, encoding } = input;
  const stored = encodeFloats(values, range, encoding);
  const vertices = new Float32Array((points.length / 3) * 4);
  const isWhole = new Uint8Array(points.length / 3);
  for (let point = 0, at = 0; point < isWhole.length; point++, at += 4) {
    for (let k = 0; k < 3; k++) vertices[at + k] = (points[3 * point + k] - origin[k]) / unit;
    vertices[at + 3] = isByCell ? 0 : stored[point];
    isWhole[point] = Number(Number.isFinite(vertices[at] + vertices[at + 1] + vertices[at + 2] + vertices[at + 3]));
  }
  let count = 0;
  for (let from = 0; from < corners.length; from += 4) {
    const isKept =
      isWhole[corners[from]] & isWhole[corners[from + 1]] & isWhole[corners[from + 2]] & isWhole[corners[from + 3]];
    if (!isKept || (isByCell && Number.isNaN(stored[from / 4]))) continue;
    if (isByCell) stored[count] = stored[from / 4];
    for (let k = 0; k < 4; k++) corners[4 * count + k] = corners[from + k];
    count++;
  }
  return { vertices, corners: corners.subarray(0, 4 * count), cellValues: isByCell ? stored : undefined };
}

/** Each value counts by the space that it fills, as the samples of a regular grid do. */
function countValues(
  { vertices, corners, cellValues }: TetrahedronMesh,
  encoding: SampleEncoding,
  counter: HistogramCounter,
) {
  const [values, weights] = [new Float64Array(corners.length), new Float64Array(corners.length)];
  const edges = new Float64Array(9);
  for (let from = 0; from < corners.length; from += 4) {
    let total = 0;
    for (let k = 0; k < 4; k++)
      total += values[from + k] = cellValues ? cellValues[from / 4] : vertices[4 * corners[from + k] + 3];
    for (let at = 0; at < 9; at++) {
      edges[at] = vertices[4 * corners[from + 1 + ((at / 3) | 0)] + (at % 3)] - vertices[4 * corners[from] + (at % 3)];
    }
    const determinant =
      edges[0] * (edges[4] * edges[8] - edges[5] * edges[7]) +
      edges[1] * (edges[5] * edges[6] - edges[3] * edges[8]) +
      edges[2] * (edges[3] * edges[7] - edges[4] * edges[6]);
    for (let at = from; at < from + 4; at++) {
      const others = (total - values[at]) / 3;
      values[at] = decodeSample(others + (values[at] - others) * QUADRATURE_WEIGHT, encoding);
      weights[at] = Math.abs(determinant) / 24;
    }
  }
  counter.add(values, weights);
}

export async function buildTetrahedronChunks(input: CellVolumeInput, context: BuildContext) {
  const { grid, filter, array, coreRange, encoding } = input;
  const counter = new HistogramCounter([-Infinity, Infinity], coreRange);
  const chunks: TetrahedronChunk[] = [];
  for (const [index, stored] of grid.blocks.entries()) {
    const block = await loadBlock(grid, stored, filter, context);
    const values = (await block.read(array))!;
    const mesh = toMesh(splitIntoTetrahedra(block, values), values.on === 'cells', input);
    countValues(mesh, encoding, counter);
    for (const { words, extremes, ...counts } of packTetrahedra(mesh)) {
      const box = { min: vec3Of((k) => extremes[k]), max: vec3Of((k) => extremes[4 + k]) };
      const range: ValueRange = [decodeSample(extremes[3], encoding), decodeSample(extremes[7], encoding)];
      chunks.push({ blob: context.write(bytesOf(words)), box, range, ...counts });
    }
    context.progress((index + 1) / grid.blocks.length);
  }
  return { chunks, histogram: counter.histogram };
}
