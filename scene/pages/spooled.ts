// Vertices and primitives as a reader gave them, spooled until the whole file has been read.
import { mat4n } from 'wgpu-matrix';
import { centreOf, isEmptyBox, emptyBox, radiusOf, vec3Of, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { CornerAttributes, VertexAttributes, PartHeader, PartSink, VertexPool } from '../../formats/sink.ts';
import { CORNERS_OF, type PartMembers } from '../../formats/types.ts';
import { AttributeColumn } from './column.ts';
import { encodeNormals } from './kernel.ts';
import { Spool, type Scratch } from './scratch.ts';

/** A model that lies this many of its radii from the origin has lost 7 of a float's 24 bits. */
const FAR_RADII = 128;
/** The greatest 32-bit float, nearly. */
const COORDINATE_MAX = 3.4e38;
/** Normals take fourth powers of lengths, which fit a float only for a model whose size is within this factor of 1. */
const SIZE_FACTOR_MAX = 2 ** 20;
const SIZE_SAMPLES = 256;
const BATCH_VERTICES = 1 << 16;

export class AttributeColumns {
  normals?: AttributeColumn;
  colors?: AttributeColumn;
  /** Floats or doubles, until `storeCoords` has made them all floats. */
  coords?: AttributeColumn;
  /** Whether some normals are zero or not finite, and so have to be computed. */
  lacksNormals = false;
  readonly #scratch: Scratch;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  append({ normals, colors, coords }: VertexAttributes): void {
    if (normals) {
      const codes = encodeNormals(normals);
      this.lacksNormals ||= codes.includes(0);
      (this.normals ??= new AttributeColumn(this.#scratch, 1)).append(codes);
    }
    if (colors) (this.colors ??= new AttributeColumn(this.#scratch, 1)).append(colors);
    if (coords) {
      this.coords ??= new AttributeColumn(this.#scratch, coords.BYTES_PER_ELEMENT / 2);
      const Type = this.coords.width === 2 ? Float32Array : Float64Array;
      this.coords.append(coords instanceof Type ? coords : new Type(coords));
    }
  }
}

/** A point of the file is `origin` + `unit` × its stored position. */
interface StoredPositions {
  positions: AttributeColumn;
  origin: Vec3;
  unit: number;
}

export class SpooledPool implements VertexPool {
  readonly attributes: AttributeColumns;
  /** Whether every position is finite, also as a 32-bit float. */
  isFinite = true;
  readonly #scratch: Scratch;
  readonly #bounds = emptyBox();
  #given: AttributeColumn | undefined;
  #stored: StoredPositions | undefined;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
    this.attributes = new AttributeColumns(scratch);
  }

  append(positions: Float32Array | Float64Array, attributes: VertexAttributes = {}): void {
    (this.#given ??= new AttributeColumn(this.#scratch, (3 * positions.BYTES_PER_ELEMENT) / 4)).append(positions);
    this.attributes.append(attributes);
    const { min, max } = this.#bounds;
    for (let axis = 0; axis < 3; axis++) {
      let low = min[axis];
      let high = max[axis];
      for (let at = axis; at < positions.length; at += 3) {
        const value = positions[at];
        if (!(Math.abs(value) < COORDINATE_MAX)) this.isFinite = false;
        else {
          if (value < low) low = value;
          if (value > high) high = value;
        }
      }
      [min[axis], max[axis]] = [low, high];
    }
  }

  /** The positions as 32-bit floats. Nothing may be appended after this. */
  get stored(): StoredPositions {
    if (!this.#stored) {
      const given = this.#given ?? new AttributeColumn(this.#scratch, 3);
      const origin = this.#origin();
      const unit = this.#unit(given, origin);
      const isReady = given.width === 3 && unit === 1 && origin.every((value) => value === 0);
      this.#stored = { positions: isReady ? given : this.#relativeTo(given, origin, unit), origin, unit };
    }
    return this.#stored;
  }

  /** The centre of a model that lies far out. For 32-bit positions it is rounded, so that subtracting it is exact. */
  #origin(): Vec3 {
    if (isEmptyBox(this.#bounds)) return [0, 0, 0];
    const [centre, far] = [centreOf(this.#bounds), FAR_RADII * radiusOf(this.#bounds)];
    const nearest = (value: number): number => (this.#given?.width === 3 ? Math.fround(value) : value);
    return vec3Of((axis) => (Math.abs(centre[axis]) > far ? nearest(centre[axis]) : 0));
  }

  /** 1, or for a huge or tiny model a power of two near its size. That is a median, so a stray vertex does not count. */
  #unit(given: AttributeColumn, origin: Vec3): number {
    const vertex = given.width === 3 ? new Float32Array(3) : new Float64Array(3);
    const sizes: number[] = [];
    for (let index = 0; index < given.count; index += Math.ceil(given.count / SIZE_SAMPLES)) {
      given.read(index * given.width * 4, vertex);
      const size = Math.max(...vec3Of((axis) => Math.abs(vertex[axis] - origin[axis])));
      if (size > 0 && size < COORDINATE_MAX) sizes.push(size);
    }
    const median = sizes.sort((a, b) => a - b).at(sizes.length >> 1) ?? 1;
    return median > SIZE_FACTOR_MAX || median < 1 / SIZE_FACTOR_MAX ? 2 ** Math.round(Math.log2(median)) : 1;
  }

  #relativeTo(given: AttributeColumn, origin: Vec3, unit: number): AttributeColumn {
    const positions = new AttributeColumn(this.#scratch, 3);
    const length = 3 * Math.min(BATCH_VERTICES, given.count);
    const source = given.width === 3 ? new Float32Array(length) : new Float64Array(length);
    const target = new Float32Array(length);
    for (let first = 0; first < given.count; first += BATCH_VERTICES) {
      const values = 3 * Math.min(BATCH_VERTICES, given.count - first);
      given.read(first * given.width * 4, source.subarray(0, values));
      for (let at = 0; at < values; at++) target[at] = (source[at] - origin[at % 3]) / unit;
      positions.append(target.subarray(0, values));
    }
    return positions;
  }
}

type OnPlace = (matrix: Matrix, namedPart?: number, members?: PartMembers | number) => void;

export class SpooledPart implements PartSink {
  readonly header: PartHeader;
  readonly pool: SpooledPool;
  readonly indices: Spool;
  readonly corners: AttributeColumns;
  /** As `polygons` of a `Part`, and possibly longer or shorter than its triangles need. */
  polygons: Uint8Array | undefined;
  /** Set by `addRadii`. */
  radiusMax: number | undefined;
  readonly #onPlace: OnPlace;

  constructor(scratch: Scratch, header: PartHeader, onPlace: OnPlace) {
    if (!(header.pool instanceof SpooledPool)) throw new TypeError('A part needs a pool of the same sink');
    this.header = header;
    this.pool = header.pool;
    this.indices = new Spool(scratch);
    this.corners = new AttributeColumns(scratch);
    this.#onPlace = onPlace;
  }

  get count(): number {
    return this.indices.bytes / 4 / CORNERS_OF[this.header.primitive];
  }

  get needsNormals(): boolean {
    const { normals, lacksNormals } = this.corners.normals ? this.corners : this.pool.attributes;
    return this.header.primitive === 'triangles' && (!normals || lacksNormals);
  }

  append(indices: Uint32Array, corners: CornerAttributes = {}): void {
    if (corners.continues) this.#notePolygons(corners.continues);
    this.indices.append(indices);
    // Only an array's values need doubles.
    const coords =
      this.header.coords === 'scalar' ? corners.coords : corners.coords && new Float32Array(corners.coords);
    this.corners.append({ ...corners, coords });
  }

  place(matrix: Matrix = mat4n.identity(), namedPart?: number, members?: PartMembers | number): void {
    this.#onPlace(Array.from(matrix), namedPart, members);
  }

  #notePolygons(continues: Uint8Array): void {
    const [first, bytes] = [this.count, Math.ceil((this.count + continues.length) / 8)];
    if (!this.polygons || this.polygons.length < bytes) {
      const larger = new Uint8Array(2 * bytes);
      larger.set(this.polygons ?? []);
      this.polygons = larger;
    }
    for (let at = 0; at < continues.length; at++)
      this.polygons[(first + at) >>> 3] |= continues[at] << ((first + at) & 7);
  }
}
