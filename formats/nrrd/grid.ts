// Which of a NRRD file's axes are space, and where they put its samples.
import { cross, length, unit, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { VolumeHeader } from '../sink.ts';
import { axisSteps, gridMatrix } from '../writers/volume-writer.ts';
import type { NrrdHeader } from './header.ts';

const SPATIAL_KINDS = ['domain', 'space', '???', 'none'];

export interface NrrdGrid extends VolumeHeader {
  /** The values of each sample, from axes before the spatial ones. */
  components: number;
  /** The volumes that follow each other, from axes after the spatial ones. */
  volumes: number;
}

const product = (factors: number[]): number => factors.reduce((a, b) => a * b, 1);
const padded = (vector: number[] = []): Vec3 => vec3Of((k) => vector[k] ?? 0);

function readSizes(header: NrrdHeader): number[] {
  const dimension = header.required('dimension');
  header.required('sizes');
  const sizes = header.numbers('sizes');
  if (sizes.length !== Number(dimension) || !sizes.every((size) => Number.isSafeInteger(size) && size > 0)) {
    throw header.refusal('sizes', `expected ${Number(dimension)} whole numbers above zero, as "dimension" says`);
  }
  return sizes;
}

function spatialAxes(header: NrrdHeader, sizes: number[]): number[] {
  const [directions, kinds] = [header.vectors('space directions'), header.words('kinds')];
  const spacings = header.numbers('spacings');
  let axes = [...sizes.keys()];
  if (directions.some(Boolean)) axes = axes.filter((axis) => directions[axis]);
  else axes = axes.filter((axis) => SPATIAL_KINDS.includes(kinds[axis] ?? 'domain'));
  // With nothing else to go by, a short first axis of four is a vector or a colour.
  if (axes.length > 3 && kinds.length === 0 && (sizes[0] <= 4 || Number.isNaN(spacings[0]))) axes.shift();
  axes = axes.slice(0, 3);
  if (axes.length < 2 || axes.some((axis, k) => axis !== axes[0] + k)) {
    throw header.refusal('sizes', 'a volume needs two or three spatial axes that follow each other');
  }
  return axes;
}

/** The first sample's place and the spacing on one axis of a file that has no `space directions`. */
function alongAxis(header: NrrdHeader, axis: number, size: number): { start: number; spacing: number } {
  const [given, min, max] = ['spacings', 'axis mins', 'axis maxs'].map((name) => header.numbers(name)[axis] ?? NaN);
  const isCell = [...header.words('centers'), ...header.words('centerings')][axis] === 'cell';
  const spacing = Number.isNaN(given) ? (max - min) / Math.max(1, isCell ? size : size - 1) || 1 : given;
  return { start: Number.isNaN(min) ? 0 : min + (isCell ? spacing / 2 : 0), spacing };
}

/** The way that the patient faces, if the file's space is a patient's. In all of those, z runs to the head. */
export function patientFront(header: NrrdHeader): Vec3 | undefined {
  const [space = ''] = header.words('space');
  if (/^([rl]as|\w+-anterior-superior)/.test(space)) return [0, 1, 0];
  return /^(lps|left-posterior-superior)/.test(space) ? [0, -1, 0] : undefined;
}

export function readGrid(header: NrrdHeader): NrrdGrid {
  const sizes = readSizes(header);
  const axes = spatialAxes(header, sizes);
  const along = axes.map((axis) => alongAxis(header, axis, sizes[axis]));
  const directions = header.vectors('space directions');
  const steps = directions.some(Boolean)
    ? axes.map((axis) => padded(directions[axis]))
    : axisSteps(vec3Of((k) => (along[k] ?? along[0]).spacing));
  if (steps.length === 2) steps.push(vec3Of((k) => unit(cross(steps[0], steps[1]))[k] * length(steps[0])));
  const origin = padded(header.vectors('space origin')[0] ?? along.map(({ start }) => start));
  return {
    dims: vec3Of((k) => (k < axes.length ? sizes[axes[k]] : 1)),
    matrix: gridMatrix(steps, origin),
    components: product(sizes.slice(0, axes[0])),
    volumes: product(sizes.slice(axes[0] + axes.length)),
  };
}
