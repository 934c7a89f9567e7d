// A tile travels as its own arrays. What arrives is checked, so that no operation reads or writes out of bounds.
import { bytesOf } from '../common/collections.ts';
import { InputError } from '../common/errors.ts';
import type { Rect } from '../common/geometry.ts';
import { sumCounts, asWords } from './planes.ts';
import type { FinalTile, Tile } from './tile.ts';

/** No column or row of a tile's grid lies past this. */
const GRID_SIZE_MAX = 2 ** 20;

const PLANES = {
  opaque: { runs: Uint32Array, color: Uint32Array, depth: Float32Array, place: Uint32Array },
  flat: { runs: Uint32Array, color: Uint16Array },
  layered: { runs: Uint32Array, counts: Uint32Array, color: Uint16Array, depth: Float32Array, place: Uint32Array },
};

/** Views of a tile's arrays, runs first. Its kind and rectangle travel beside them. */
export const planesOf = (tile: Tile): Uint8Array[] =>
  Object.keys(PLANES[tile.kind]).map((name) => bytesOf(Reflect.get(tile, name)));

export const planeCountOf = (kind: Tile['kind']): number => Object.keys(PLANES[kind]).length;

export const byteCountOf = (tile: Tile): number => planesOf(tile).reduce((sum, plane) => sum + plane.length, 0);

/** The reverse of `planesOf`. It copies only a plane that does not start on a word, and checks the result. */
export function tileFromPlanes(kind: Tile['kind'], rect: Rect, planes: readonly Uint8Array[]): Tile {
  const types = planeTypesOf(kind);
  if (planes.length !== types.length) refuse(`it has ${planes.length} planes, not ${types.length}`);
  const entries = types.map(([name, type], index) => {
    const bytes = aligned(name, planes[index]);
    return [name, Reflect.construct(type, [bytes.buffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT])];
  });
  const tile: Tile = { kind, rect, ...Object.fromEntries(entries) };
  checkTile(tile);
  return tile;
}

export const finalTilePlanes = ({ runs, color }: FinalTile): Uint8Array[] => [runs, color].map(bytesOf);

export function finalTileFromPlanes(rect: Rect, planes: readonly Uint8Array[]): FinalTile {
  if (planes.length !== 2) refuse(`it has ${planes.length} planes, not 2`);
  const [runs, color] = ['runs', 'color'].map((name, index) => asWords(aligned(name, planes[index])));
  checkLength('color', color, checkRuns(runs, rect));
  return { rect, runs, color };
}

function aligned(name: string, plane: Uint8Array): Uint8Array {
  if (plane.length % 4 !== 0) refuse(`its ${name} plane is not whole words`);
  return plane.byteOffset % 4 === 0 ? plane : new Uint8Array(plane);
}

/** Throws an `InputError` unless the rectangle, the runs and the planes agree. Any colours and depths are safe. */
export function checkTile(tile: Tile): void {
  for (const [name, type] of planeTypesOf(tile.kind)) {
    const plane: unknown = Reflect.get(tile, name);
    if (!(plane instanceof type) || plane.byteOffset % 4 !== 0) refuse(`its ${name} is not an aligned ${type.name}`);
  }
  checkRect(tile.rect);
  const pixelCount = checkRuns(tile.runs, tile.rect);
  if (tile.kind === 'flat') return checkLength('color', tile.color, pixelCount * 4);
  let surfaceCount = pixelCount;
  if (tile.kind === 'layered') {
    checkLength('counts', tile.counts, pixelCount);
    if (tile.counts.includes(0)) refuse('a covered pixel has no layer');
    surfaceCount = sumCounts(tile.counts);
    checkLength('color', tile.color, surfaceCount * 4);
  } else if (tile.color.length > 0) {
    checkLength('color', tile.color, pixelCount);
    if (tile.depth.length === 0) surfaceCount = 0;
  }
  checkLength('depth', tile.depth, surfaceCount);
  checkLength('place', tile.place, surfaceCount);
}

export function checkRect({ x, y, width, height }: Rect): void {
  const onGrid = (value: number): boolean => Number.isInteger(value) && value >= 0 && value <= GRID_SIZE_MAX;
  if (![x, y, width, height, x + width, y + height].every(onGrid)) {
    refuse(`its rectangle, ${width}x${height} at (${x}, ${y}), is not whole pixels from 0 to ${GRID_SIZE_MAX}`);
  }
}

export function checkLength(name: string, plane: { length: number }, expected: number): void {
  if (plane.length !== expected) refuse(`its ${name} has ${plane.length} numbers, not ${expected}`);
}

function planeTypesOf(kind: Tile['kind']) {
  if (!Object.hasOwn(PLANES, kind)) refuse(`its kind is not one of ${Object.keys(PLANES).join(', ')}`);
  return Object.entries(PLANES[kind]);
}

/** Returns how many pixels they cover. */
export function checkRuns(runs: Uint32Array, { x, y, width, height }: Rect): number {
  if (runs.length % 3 !== 0) refuse('its runs are not in threes');
  let [lastRow, lastEnd, pixelCount] = [-1, 0, 0];
  for (let run = 0; run < runs.length; run += 3) {
    const row = runs[run];
    const column = runs[run + 1];
    const end = column + runs[run + 2];
    if (row < y || row >= y + height || column < x || end > x + width) refuse(`run ${run / 3} leaves its rectangle`);
    if (end === column) refuse(`run ${run / 3} is empty`);
    if (row < lastRow || (row === lastRow && column < lastEnd)) refuse(`run ${run / 3} is out of order`);
    lastRow = row;
    lastEnd = end;
    pixelCount += end - column;
  }
  return pixelCount;
}

function refuse(cause: string): never {
  throw new InputError(`Not a valid tile: ${cause}.`);
}
