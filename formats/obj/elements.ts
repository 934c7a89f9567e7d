// The second pass over an OBJ file: faces, lines and points, with a part for each material of each object or group.
import { getOrInsert } from '../../common/collections.ts';
import type { PartMembers, Primitive } from '../types.ts';
import { addMember, type PartBatches } from '../writers/part-batches.ts';
import {
  isIndex,
  MeshWriter,
  outOfRange,
  packColor,
  type LazyPart,
  type PolygonContext,
} from '../writers/mesh-writer.ts';
import type { SpillingArray } from '../io/spilling-array.ts';
import type { AssetSink, VertexPool } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import type { TextReader } from '../io/text-reader.ts';
import { readName, type MaterialLibrary, type LoadedMap } from './materials.ts';
import { BATCH_LINES, turnsSmoothingOff, type ObjVertices } from './vertices.ts';

/** A material that `usemtl` has named. */
interface UsedMaterial {
  name: string;
  map?: LoadedMap;
}

/** By primitive, and then by whether faces are textured (1) and have vertex colours (2). */
type PartVariants = Partial<Record<Primitive, ObjPart[]>>;
type ObjPart = LazyPart & { namedPart?: number; members?: PartMembers };

/** `member` is set if `namedPart` stands for a batch. */
type Target = { namedPart?: number; member?: number; variants: PartVariants };

export class ObjElementReader {
  readonly #reader: TextReader;
  readonly #vertices: ObjVertices;
  readonly #materials: MaterialLibrary;
  readonly #pool: VertexPool;
  readonly #sink: AssetSink;
  readonly #writer: MeshWriter;
  readonly #polygons: PolygonContext;
  readonly #usedMaterials = new Map<string, UsedMaterial>();
  #material: UsedMaterial = { name: '' };
  /** The names of the current `o` and `g`. */
  #names = { object: '', group: '' };
  readonly #batches: PartBatches;
  /** By named part and material. */
  readonly #variants = new Map<string, PartVariants>();
  /** Where faces go now. It is looked up at the first face after a change of object, group or material. */
  #target?: Target;
  readonly #parts: ObjPart[] = [];
  #isFlat = false;
  /** How many of each have been defined so far, which is where a negative index counts back from. */
  readonly #seen = { positions: 0, normals: 0, coords: 0 };

  constructor(
    reader: TextReader,
    vertices: ObjVertices,
    materials: MaterialLibrary,
    pool: VertexPool,
    sink: AssetSink,
    batches: PartBatches,
  ) {
    this.#batches = batches;
    this.#reader = reader;
    this.#vertices = vertices;
    this.#materials = materials;
    this.#pool = pool;
    this.#sink = sink;
    this.#writer = new MeshWriter(sink);
    this.#polygons = { positions: () => vertices.positions, error: (cause) => reader.error(cause) };
  }

  async read(): Promise<void> {
    const [reader, writer, seen] = [this.#reader, this.#writer, this.#seen];
    for (let line = 1; reader.more(); reader.skipLine(), line++) {
      if (reader.skipKeyword('f')) writer.polygon(this.#readCorners('triangles'), this.#polygons);
      else if (reader.skipKeyword('v')) seen.positions++;
      else if (reader.skipKeyword('vn')) seen.normals++;
      else if (reader.skipKeyword('vt')) seen.coords++;
      else if (reader.skipKeyword('l')) writer.polyline(this.#readCorners('lines'));
      else if (reader.skipKeyword('p')) writer.points(this.#readCorners('points'));
      else if (reader.skipKeyword('s')) this.#isFlat = turnsSmoothingOff(reader);
      else if (reader.skipKeyword('usemtl')) this.#material = await this.#useMaterial(readName(reader));
      else if (reader.skipKeyword('o')) this.#enter(readName(reader), '');
      else if (reader.skipKeyword('g')) this.#enter(this.#names.object, readName(reader));
      else if (reader.skipKeyword('surf')) throw reader.error('free-form surfaces are not read; export polygons');
      if (line % BATCH_LINES === 0) await reportProgress(this.#sink, (1 + reader.offset / reader.size) / 2);
    }
    if (writer.finish().length === 0) this.#writePointCloud();
    writer.finish();
    for (const { made, namedPart, members } of this.#parts) made?.place(undefined, namedPart, members);
  }

  /** A group that only repeats its object's name, or has the name that the format gives by default, is no part. */
  #enter(object: string, group: string): void {
    this.#names = { object, group: group === object || group === 'default' ? '' : group };
    this.#target = undefined;
  }

  #findTarget(): Target {
    const declare = (name: string, parent?: number) => (name ? this.#batches.declare(name, parent) : parent);
    const own = declare(this.#names.group, declare(this.#names.object));
    const batch = this.#batches.findBatch(own);
    const variants = getOrInsert(this.#variants, `${batch ?? own} ${this.#material.name}`, () => ({}));
    return { namedPart: batch ?? own, member: batch === undefined ? undefined : own, variants };
  }

  async #useMaterial(name: string): Promise<UsedMaterial> {
    this.#target = undefined;
    const known = this.#usedMaterials.get(name);
    if (known) return known;
    this.#materials.check(name);
    const map = this.#vertices.coords.length > 0 ? await this.#materials.loadMap(name) : undefined;
    const material = { name, map };
    this.#usedMaterials.set(name, material);
    return material;
  }

  #writePointCloud(): void {
    const { face } = this.#writer;
    for (let vertex = 0; vertex < this.#seen.positions; vertex++) {
      face.count = 0;
      face.add(vertex);
      this.#writer.points(this.#selectPart('points'));
    }
  }

  /** The part that the writer's face belongs to. */
  #selectPart(primitive: Primitive, map?: LoadedMap): LazyPart {
    const { colored } = this.#vertices;
    const hasColors = colored === 'all' || (colored === 'some' && this.#setColors());
    const target = (this.#target ??= this.#findTarget());
    const variants = (target.variants[primitive] ??= []);
    const variant = (map ? 1 : 0) + (hasColors ? 2 : 0);
    if (!variants[variant]) {
      variants[variant] = { ...this.#makePart(primitive, map, hasColors), namedPart: target.namedPart };
      this.#parts.push(variants[variant]);
    }
    const part = variants[variant];
    if (target.member !== undefined) {
      addMember((part.members ??= { firsts: [], namedParts: [] }), this.#writer.countPrimitives(part), target.member);
    }
    return part;
  }

  #makePart(primitive: Primitive, map: LoadedMap | undefined, hasColors: boolean): LazyPart {
    const { colored, normals, hasFlatFaces } = this.#vertices;
    return {
      pool: this.#pool,
      primitive,
      material: this.#materials.buildMaterial(this.#material.name, map, hasColors),
      coords: map ? 'texture' : 'none',
      corners: {
        normals: (normals.length > 0 || hasFlatFaces) && primitive === 'triangles',
        coords: map !== undefined,
        colors: hasColors && colored === 'some',
      },
    };
  }

  /** Fills the writer's face, and returns the part that it belongs to. */
  #readCorners(primitive: Primitive): LazyPart {
    const [reader, { face }, { map }] = [this.#reader, this.#writer, this.#material];
    const { positions, normals, hasFlatFaces } = this.#vertices;
    let textured = 0;
    for (face.count = 0; reader.moreOnLine();) {
      const corner = face.add(this.#resolve(reader.number(), this.#seen.positions, positions, 'vertices'));
      const coords = reader.indexAfterSlash();
      this.#setNormal(corner, reader.indexAfterSlash());
      if (map === undefined || coords === 0) continue;
      this.#setCoords(corner, coords, map);
      textured++;
    }
    if (primitive !== 'triangles') return this.#selectPart(primitive);
    if (face.count < 3 && !reader.has(1)) throw reader.error('the file is cut off');
    if (normals.length === 0 && hasFlatFaces) this.#setFaceNormal();
    return this.#selectPart(primitive, textured === face.count ? map : undefined);
  }

  /** Colours the face's corners if any of its vertices has a colour, and says whether it did. The others get `Kd`. */
  #setColors(): boolean {
    const { indices, colors, count } = this.#writer.face;
    const given = Array.from(indices.subarray(0, count), (vertex) => this.#vertices.colorAt(vertex));
    if (given.every((color) => color === undefined)) return false;
    const [red, green, blue] = this.#materials.diffuseColor(this.#material.name);
    colors.set(given.map((color) => color ?? packColor(255 * red, 255 * green, 255 * blue, 255)));
    return true;
  }

  #setNormal(corner: number, written: number): void {
    const { normals } = this.#vertices;
    if (normals.length === 0) return;
    const at = written === 0 ? -1 : normals.locate(this.#resolve(written, this.#seen.normals, normals, 'normals'));
    for (let k = 0; k < 3; k++) this.#writer.face.normals[3 * corner + k] = at < 0 ? 0 : normals.values[at + k];
  }

  /** A face that is to be smooth gets a zero normal, which asks for a computed one. */
  #setFaceNormal(): void {
    const { face } = this.#writer;
    const normal = this.#isFlat ? this.#writer.faceNormal(this.#polygons) : [0, 0, 0];
    for (let corner = 0; corner < face.count; corner++) face.normals.set(normal, 3 * corner);
  }

  #setCoords(corner: number, written: number, { scale, offset }: LoadedMap): void {
    const { coords } = this.#vertices;
    const at = coords.locate(this.#resolve(written, this.#seen.coords, coords, 'texture coordinates'));
    this.#writer.face.coords[2 * corner] = offset[0] + scale[0] * coords.values[at];
    this.#writer.face.coords[2 * corner + 1] = 1 - (offset[1] + scale[1] * coords.values[at + 1]);
  }

  #resolve(written: number, seen: number, { length }: SpillingArray, things: string): number {
    const index = written < 0 ? seen + written : written - 1;
    if (isIndex(index, length)) return index;
    throw this.#reader.error(`${outOfRange(written, written < 0 ? seen : length, things)}, counted from 1`);
  }
}
