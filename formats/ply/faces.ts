// The elements that join vertices: faces, triangle strips and edges.
import { isIndex, outOfRange, type LazyPart, type MeshWriter, type PolygonContext } from '../writers/mesh-writer.ts';
import { byteSize, isFloat } from '../io/numbers.ts';
import { scaleColor, type PlyColorLayout } from './colors.ts';
import { findProperty, minRecordBytes, type PlyElement } from './header.ts';
import { BATCH_RECORDS, type PlyRecordReader } from './records.ts';

/** The index of each property in the element, or -1 if it is absent or unused. */
export interface PlyFaceLayout {
  texcoords: number;
  textureNumber: number;
  scalar: number;
  color?: PlyColorLayout;
}

export interface PlyFaceTarget extends PolygonContext {
  writer: MeshWriter;
  vertexCount: number;
  /** One for each texture, or just one. */
  parts: LazyPart[];
}

const STRIP_RESTART = -1;
/** Shorter runs of triangles, as between quads, are not worth a batch of their own. */
const RUN_TRIANGLES_MIN = 64;

function findIndexList(element: PlyElement): number {
  const propertyIndex = findProperty(element, 'vertex_indices', 'vertex_index');
  return element.properties[propertyIndex]?.lengthType
    ? propertyIndex
    : element.properties.findIndex(({ lengthType }) => lengthType);
}

export class PlyFaceReader {
  readonly #records: PlyRecordReader;
  readonly #layout: PlyFaceLayout;
  readonly #target: PlyFaceTarget;
  readonly #list: number;
  readonly #ends: number[];
  /** The fast path, for binary triangles with no other property to read. Nearly all large files take it. */
  readonly #uniform?: { lengthAt: number; stride: number; indices: Uint32Array };

  constructor(records: PlyRecordReader, layout: PlyFaceLayout, target: PlyFaceTarget) {
    const { element } = records;
    const { name, properties } = element;
    this.#records = records;
    this.#layout = layout;
    this.#target = target;
    this.#list = findIndexList(element);
    this.#ends = [findProperty(element, 'vertex1'), findProperty(element, 'vertex2')];
    if (this.#list < 0) {
      if (this.#ends.includes(-1)) throw records.reader.error(`the "${name}" element has no list of vertex indices`);
      return;
    }
    const { type, lengthType } = properties[this.#list];
    const isBare = target.parts.length === 1 && !Object.values(target.parts[0].corners).includes(true);
    const hasOneList = properties.filter((property) => property.lengthType).length === 1;
    const hasUsualTypes = lengthType === 'uint8' && byteSize(type) === 4 && !isFloat(type);
    if (name !== 'face' || records.isText || !isBare || !hasOneList || !hasUsualTypes) return;
    const lengthAt = minRecordBytes(properties.slice(0, this.#list));
    this.#uniform = { lengthAt, stride: minRecordBytes(properties) + 12, indices: new Uint32Array(3 * BATCH_RECORDS) };
  }

  readBatch(): void {
    const records = this.#records;
    const end = Math.max(0, records.left - BATCH_RECORDS);
    while (records.left > end) {
      if (this.#readTriangleRun()) continue;
      for (let i = 0; i < RUN_TRIANGLES_MIN && records.left > 0; i++) this.#readRecord();
    }
  }

  /** Stops before anything unusual, a bad index included, and leaves that to the general path. */
  #readTriangleRun(): boolean {
    if (this.#uniform === undefined) return false;
    const { lengthAt, stride, indices } = this.#uniform;
    const { reader, littleEndian, left } = this.#records;
    const { vertexCount, writer, parts } = this.#target;
    const { view } = reader;
    reader.has(RUN_TRIANGLES_MIN * stride);
    const most = Math.min(left, BATCH_RECORDS, Math.floor((reader.end - reader.at) / stride));
    let count = 0;
    for (let at = reader.at + lengthAt; count < most && view.getUint8(at) === 3; at += stride, count++) {
      const a = (indices[3 * count] = view.getUint32(at + 1, littleEndian));
      const b = (indices[3 * count + 1] = view.getUint32(at + 5, littleEndian));
      const c = (indices[3 * count + 2] = view.getUint32(at + 9, littleEndian));
      if (a >= vertexCount || b >= vertexCount || c >= vertexCount) break;
    }
    if (count < RUN_TRIANGLES_MIN) return false;
    writer.primitives(parts[0], indices.subarray(0, 3 * count));
    reader.skip(count * stride);
    this.#records.left -= count;
    return true;
  }

  #readRecord(): void {
    const { values, lists, element, reader } = this.#records;
    const { writer, vertexCount } = this.#target;
    this.#records.next();
    const indices = this.#list < 0 ? this.#ends.map((propertyIndex) => values[propertyIndex]) : lists[this.#list];
    const count = this.#list < 0 ? 2 : values[this.#list];
    for (let i = 0; i < count; i++) {
      if (isIndex(indices[i], vertexCount)) writer.face.add(indices[i]);
      else if (indices[i] === STRIP_RESTART && element.name === 'tristrips') this.#writeFace();
      else throw reader.error(outOfRange(indices[i], vertexCount));
    }
    this.#writeFace();
  }

  #writeFace(): void {
    const { values, lists, element } = this.#records;
    const { texcoords, textureNumber, scalar, color } = this.#layout;
    const { writer, parts } = this.#target;
    const { face } = writer;
    if (color) {
      const [red, green, blue, alpha] = color.propertyIndices;
      const packed = scaleColor(
        color,
        values[red],
        values[green],
        values[blue],
        alpha === undefined ? alpha : values[alpha],
      );
      face.colors.fill(packed, 0, face.count);
    }
    if (scalar >= 0) face.fillScalar(values[scalar]);
    for (let i = 0; texcoords >= 0 && i < 2 * face.count; i++) {
      const coordinate = i < values[texcoords] ? lists[texcoords][i] : 0;
      face.coords[i] = i & 1 ? 1 - coordinate : coordinate;
    }
    const part = (textureNumber >= 0 && parts[values[textureNumber]]) || parts[0];
    if (element.name === 'face') writer.polygon(part, this.#target);
    else if (element.name === 'tristrips') writer.strip(part);
    else writer.polyline(part);
    face.count = 0;
  }
}
