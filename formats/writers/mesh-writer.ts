// Turns a file's polygons, strips, polylines and points into batches of primitives for a sink.
import { unit, type Vec3 } from '../../common/geometry.ts';
import { CORNERS_OF, type Material, type Primitive } from '../types.ts';
import type { CornerAttributes, VertexAttributes, PartHeader, PartSink, AssetSink } from '../sink.ts';
import { polygonNormal, triangulate } from './triangulate.ts';

/** A multiple of 6, so that a batch ends with a whole triangle or line. */
const BATCH_CORNERS = 6 << 13;
/** Splitting a polygon that crosses itself takes more than quadratic time, so corrupt counts must be stopped. */
const POLYGON_CORNERS_MAX = 100_000;
export const VERTICES_MAX = 2 ** 32 - 1;

/** The material of a file that names none. With `blend`, any alpha in its colours counts. */
export const plainMaterial = (alpha: Material['alpha'] = 'opaque'): Material => ({ alpha, cutoff: 0.5, unlit: false });

/** A part that is not made until it has a primitive. */
export interface LazyPart extends PartHeader {
  /** Which attributes its corners have. */
  corners: { [Name in keyof VertexAttributes]?: boolean };
  /** Whether its triangles carry the writer's `faceKey`. */
  hasFaceKeys?: boolean;
  made?: PartSink;
  /** How many corners `made` has been given. */
  sentCorners?: number;
}

/** The corners of a face or a batch: a vertex index for each, and its own attributes. */
export class CornerList {
  count = 0;
  indices: Uint32Array;
  normals: Float32Array;
  /** Red, green, blue and alpha in one word, as `packColor` makes it. */
  colors: Uint32Array;
  coords: Float64Array;

  constructor(capacity: number) {
    this.indices = new Uint32Array(capacity);
    this.normals = new Float32Array(3 * capacity);
    this.colors = new Uint32Array(capacity);
    this.coords = new Float64Array(2 * capacity);
  }

  /** Adds a corner, and returns its number. */
  add(index: number): number {
    if (this.count === this.indices.length) this.#grow();
    this.indices[this.count] = index;
    return this.count++;
  }

  /** Gives every corner the value that a cell array has on this face. */
  fillScalar(value: number): void {
    for (let corner = 0; corner < this.count; corner++) this.coords[2 * corner] = value;
  }

  #grow(): void {
    const larger = new CornerList(2 * this.count);
    for (const name of ['indices', 'normals', 'colors', 'coords'] as const) larger[name].set(this[name]);
    Object.assign(this, larger, { count: this.count });
  }
}

const colorBytes = new Uint8ClampedArray(4);
const colorWord = new Uint32Array(colorBytes.buffer);

/** Four values from 0 to 255 as a word whose bytes are in that order. */
export function packColor(red: number, green: number, blue: number, alpha: number): number {
  colorBytes[0] = red;
  colorBytes[1] = green;
  colorBytes[2] = blue;
  colorBytes[3] = alpha;
  return colorWord[0];
}

export const colorsAsBytes = (colors: Uint32Array, count = colors.length): Uint8Array =>
  new Uint8Array(colors.buffer, colors.byteOffset, 4 * count);

/** Where a polygon's corners are found: x, y and z lie at `locate(index)` in `values`. */
export interface PositionLookup {
  values: ArrayLike<number>;
  locate(index: number): number;
}

/** What is needed to triangulate a polygon of more than three corners. */
export interface PolygonContext {
  positions: () => PositionLookup;
  error: (cause: string) => Error;
}

/** A reader fills `face`, and then says what kind of thing it is and which part it belongs to. */
export class MeshWriter {
  readonly face = new CornerList(16);
  /** For the outer face of a solid cell, its key (see `PartSink.append`); otherwise 0. */
  faceKey = 0;
  readonly #faceKeys = new Float64Array(BATCH_CORNERS / 3);
  readonly #continues = new Uint8Array(BATCH_CORNERS / 3);
  readonly #batch = new CornerList(BATCH_CORNERS);
  readonly #sink: AssetSink;
  readonly #made: PartSink[] = [];
  #part: LazyPart | undefined;
  #polygon = new Float64Array(12);

  constructor(sink: AssetSink) {
    this.#sink = sink;
  }

  polygon(part: LazyPart, context: PolygonContext): void {
    const { count } = this.face;
    this.#select(part);
    if (count === 3) for (let corner = 0; corner < 3; corner++) this.#emit(part, corner);
    if (count <= 3) return;
    const corners = triangulate(this.#cornerPositions(context), count);
    for (let at = 0; at < corners.length; at++) {
      if (at > 0 && at % 3 === 0) this.#continues[this.#batch.count / 3] = 1;
      this.#emit(part, corners[at]);
    }
  }

  /** The unit normal of `face` as a polygon; not finite if it has no area. */
  faceNormal(context: PolygonContext): Vec3 {
    return unit(polygonNormal(this.#cornerPositions(context), this.face.count));
  }

  strip(part: LazyPart): void {
    this.#select(part);
    for (let last = 2; last < this.face.count; last++) {
      const odd = last & 1;
      this.#emit(part, last - 2 + odd);
      this.#emit(part, last - 1 - odd);
      this.#emit(part, last);
    }
  }

  polyline(part: LazyPart): void {
    this.#select(part);
    for (let last = 1; last < this.face.count; last++) {
      this.#emit(part, last - 1);
      this.#emit(part, last);
    }
  }

  points(part: LazyPart): void {
    this.#select(part);
    for (let corner = 0; corner < this.face.count; corner++) this.#emit(part, corner);
  }

  /** Adds ready primitives to a part whose corners have no attributes. */
  primitives(part: LazyPart, indices: Uint32Array): void {
    this.#select(part);
    this.#flush();
    this.#send(part, indices);
  }

  /** Adds the pool's vertices from `first` up to `end`, in their order, as primitives. */
  sequence(part: LazyPart, end: number, first = 0): void {
    for (let start = first; start < end; start += BATCH_CORNERS) {
      const indices = new Uint32Array(Math.min(BATCH_CORNERS, end - start));
      for (let i = 0; i < indices.length; i++) indices[i] = start + i;
      this.primitives(part, indices);
    }
  }

  /** How many primitives a part has so far. */
  countPrimitives(part: LazyPart): number {
    return ((part.sentCorners ?? 0) + (part === this.#part ? this.#batch.count : 0)) / CORNERS_OF[part.primitive];
  }

  /** Sends what is left, and returns the parts in the order of their first primitives. */
  finish(): PartSink[] {
    this.#flush();
    return this.#made;
  }

  #select(part: LazyPart): void {
    if (part !== this.#part) this.#flush();
    this.#part = part;
  }

  #emit({ corners, hasFaceKeys }: LazyPart, corner: number): void {
    const [face, batch] = [this.face, this.#batch];
    const to = batch.add(face.indices[corner]);
    if (corners.normals) for (let k = 0; k < 3; k++) batch.normals[3 * to + k] = face.normals[3 * corner + k];
    if (corners.coords) for (let k = 0; k < 2; k++) batch.coords[2 * to + k] = face.coords[2 * corner + k];
    if (corners.colors) batch.colors[to] = face.colors[corner];
    if (hasFaceKeys && to % 3 === 0) this.#faceKeys[to / 3] = this.faceKey;
    if (batch.count === BATCH_CORNERS) this.#flush();
  }

  #flush(): void {
    const { count, indices, normals, colors, coords } = this.#batch;
    if (this.#part === undefined || count === 0) return;
    const { corners, hasFaceKeys } = this.#part;
    const attributes: CornerAttributes = {};
    const continues = this.#continues.subarray(0, count / 3);
    if (continues.includes(1)) attributes.continues = continues;
    if (corners.normals) attributes.normals = normals.subarray(0, 3 * count);
    if (corners.colors) attributes.colors = colorsAsBytes(colors, count);
    if (corners.coords) attributes.coords = coords.subarray(0, 2 * count);
    const faceKeys = hasFaceKeys ? this.#faceKeys.subarray(0, count / 3) : undefined;
    this.#send(this.#part, indices.subarray(0, count), attributes, faceKeys);
    continues.fill(0);
    this.#batch.count = 0;
  }

  #send(part: LazyPart, ...batch: Parameters<PartSink['append']>): void {
    if (part.made === undefined) {
      const { pool, primitive, material, coords } = part;
      part.made = this.#sink.part({ pool, primitive, material, coords });
      this.#made.push(part.made);
    }
    part.made.append(...batch);
    part.sentCorners = (part.sentCorners ?? 0) + batch[0].length;
  }

  #cornerPositions(context: PolygonContext): Float64Array {
    const { count, indices } = this.face;
    if (count > POLYGON_CORNERS_MAX) {
      throw context.error(`a polygon has ${count} corners, and the most is ${POLYGON_CORNERS_MAX}`);
    }
    if (this.#polygon.length < 3 * count) this.#polygon = new Float64Array(3 * count);
    const positions = context.positions();
    for (let corner = 0; corner < count; corner++) {
      const at = positions.locate(indices[corner]);
      for (let k = 0; k < 3; k++) this.#polygon[3 * corner + k] = positions.values[at + k];
    }
    return this.#polygon;
  }
}

/** One part for each kind of primitive, with the same pool, material and attributes. */
export const partsByPrimitive = (like: Omit<LazyPart, 'primitive'>): Record<Primitive, LazyPart> => ({
  triangles: { ...like, primitive: 'triangles' },
  lines: { ...like, primitive: 'lines' },
  points: { ...like, primitive: 'points' },
});

export const isIndex = (index: number, count: number): boolean => index >>> 0 === index && index < count;

export const outOfRange = (index: number, count: number, things = 'vertices'): string =>
  `index ${index} is out of range: there are ${count} ${things}`;
