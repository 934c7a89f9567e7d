// What each axis of a NRRD file stands for, and where the spatial ones put its samples.
import { cross, length, unit, vec3Of, type Vec3 } from '../../common/geometry.ts';
import type { PatientSpace } from '../types.ts';
import type { VolumeHeader } from '../sink.ts';
import { axisSteps, gridMatrix } from '../writers/volume-writer.ts';
import type { NrrdHeader } from './header.ts';

const UNSPECIFIC_KINDS = ['domain', 'space', '???', 'none'];
const STEP_KINDS = ['time', 'list'];
/** An axis of unknown kind that comes first and is at most this long holds a vector or a colour. */
const GUESSED_COMPONENTS_MAX = 4;

export interface NrrdAxis {
  size: number;
  /** A `component` axis runs through the numbers of one sample, and a `step` axis through volumes. */
  role: 'space' | 'component' | 'step';
}

function readSizes(header: NrrdHeader): number[] {
  const dimension = header.required('dimension');
  header.required('sizes');
  const sizes = header.numbers('sizes');
  if (sizes.length !== Number(dimension) || !sizes.every((size) => Number.isSafeInteger(size) && size > 0)) {
    throw header.error('sizes', `expected ${Number(dimension)} whole numbers above zero, as "dimension" says`);
  }
  return sizes;
}

function findSpatialAxes(header: NrrdHeader, sizes: number[]): number[] {
  const [directions, kinds] = [header.vectors('space directions'), header.words('kinds')];
  const all = [...sizes.keys()];
  if (directions.some(Boolean)) {
    // In a space with time, such as RAST, the time axis has a direction too, but only in the fourth coordinate.
    return all.filter((axis) => directions[axis] && !isTimeDirection(directions[axis])).slice(0, 3);
  }
  const axes = all.filter((axis) => UNSPECIFIC_KINDS.includes(kinds[axis] ?? 'domain'));
  const spacings = header.numbers('spacings');
  const isUnspaced = Number.isNaN(spacings[0]) && spacings.slice(1).some((spacing) => !Number.isNaN(spacing));
  const isShort = sizes[0] <= GUESSED_COMPONENTS_MAX;
  const startsOutsideSpace =
    axes[0] === 0 && axes.length > 3 && !/domain|space/.test(kinds[0]) && (isShort || isUnspaced);
  return axes.slice(Number(startsOutsideSpace)).slice(0, 3);
}

const isTimeDirection = (vector: number[]): boolean => vector.length === 4 && !vector.slice(0, 3).some(Boolean);

export function readAxes(header: NrrdHeader): NrrdAxis[] {
  const sizes = readSizes(header);
  const spatial = findSpatialAxes(header, sizes);
  if (spatial.length < 2) throw header.error('sizes', 'a volume needs two or three spatial axes');
  const [directions, kinds] = [header.vectors('space directions'), header.words('kinds')];
  return sizes.map((size, axis) => {
    if (spatial.includes(axis)) return { size, role: 'space' };
    const kind = directions[axis] ? 'time' : (kinds[axis] ?? 'none');
    const isGuessedStep = UNSPECIFIC_KINDS.includes(kind) && (axis > spatial[0] || size > GUESSED_COMPONENTS_MAX);
    return { size, role: STEP_KINDS.includes(kind) || isGuessedStep ? 'step' : 'component' };
  });
}

/**
 * The first sample's place and the spacing on an axis that has no `space directions`. An axis's ends are the faces of
 * its outer cells, unless its centering is `node`.
 */
function placeAxis(header: NrrdHeader, axis: number, size: number, centering: string | undefined) {
  const [given, min, max] = ['spacings', 'axis mins', 'axis maxs'].map((name) => header.numbers(name)[axis] ?? NaN);
  const margin = centering === 'node' ? 0 : 0.5;
  const spacing = Number.isNaN(given) ? (max - min) / Math.max(1, size - 1 + 2 * margin) || 1 : given;
  const starts = [min + margin * spacing, max - (size - 1 + margin) * spacing, 0];
  const isCellCentred = centering === 'cell' || (centering !== 'node' && !Number.isNaN(max - min));
  return { start: starts.find((start) => !Number.isNaN(start))!, spacing, isCellCentred };
}

/** The time of each volume: as the file places its one time axis, or else the volume's number. */
export function stepTime(header: NrrdHeader, axes: NrrdAxis[], step: number): number {
  const [axis, another] = [...axes.keys()].filter((index) => axes[index].role === 'step');
  if (another !== undefined) return step;
  const direction = header.vectors('space directions')[axis];
  if (direction) return (header.vectors('space origin')[0]?.[3] ?? 0) + step * (direction[3] || 1);
  const { start, spacing } = placeAxis(header, axis, axes[axis].size, readCenterings(header)[axis] ?? 'node');
  return spacing > 0 ? start + step * spacing : step;
}

const readCenterings = (header: NrrdHeader): string[] => [...header.words('centers'), ...header.words('centerings')];

export function readPatientSpace(header: NrrdHeader): PatientSpace | undefined {
  const [space = ''] = header.words('space');
  if (/^(ras|right-anterior-superior)/.test(space)) return 'RAS';
  if (/^(las|left-anterior-superior)/.test(space)) return 'LAS';
  return /^(lps|left-posterior-superior)/.test(space) ? 'LPS' : undefined;
}

const padded = (vector: number[] = []): Vec3 => vec3Of((k) => vector[k] ?? 0);

export function readGrid(header: NrrdHeader, axes: NrrdAxis[]): VolumeHeader {
  const spatial = [...axes.keys()].filter((axis) => axes[axis].role === 'space');
  const centerings = readCenterings(header);
  const placed = spatial.map((axis) => placeAxis(header, axis, axes[axis].size, centerings[axis]));
  const directions = header.vectors('space directions');
  const steps = directions.some(Boolean)
    ? spatial.map((axis) => padded(directions[axis]))
    : axisSteps(vec3Of((k) => (placed[k] ?? placed[0]).spacing));
  if (steps.length === 2) steps.push(vec3Of((k) => unit(cross(steps[0], steps[1]))[k] * length(steps[0])));
  const origin = padded(header.vectors('space origin')[0] ?? placed.map(({ start }) => start));
  const cellCentred = placed.map(({ isCellCentred }) => isCellCentred);
  return {
    dims: vec3Of((k) => (k < spatial.length ? axes[spatial[k]].size : 1)),
    matrix: gridMatrix(steps, origin),
    cellCentred: cellCentred.includes(true) ? cellCentred : undefined,
  };
}
