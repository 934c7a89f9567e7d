// The first pass over an OBJ file. Faces may name any vertex, normal or texture coordinate, so all are kept.
import { colorsAsBytes, packColor, VERTICES_MAX } from '../writers/mesh-writer.ts';
import { residentBlocksFor, SpillingArray } from '../io/spilling-array.ts';
import type { AssetSink, VertexPool } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import type { TextReader } from '../io/text-reader.ts';
import type { MaterialLibrary } from './materials.ts';

export const BATCH_LINES = 1 << 15;
/** As in `v 0 0 0` and its line end. */
const VERTEX_LINE_BYTES_MIN = 8;

/** Reads what follows `s`. */
export const turnsSmoothingOff = (reader: TextReader): boolean => /^(off|0)\b/i.test(reader.restOfLine());

export class ObjVertices {
  readonly positions: SpillingArray;
  readonly normals: SpillingArray;
  readonly coords: SpillingArray;
  /** Red, green, blue and alpha, up to the last vertex that has them. Red is NaN for a vertex that has none. */
  readonly colors: SpillingArray;
  /** Whether smoothing is ever turned off. */
  hasFlatFaces = false;
  #coloredCount = 0;
  #brightest = 0;

  constructor(fileBytes: number) {
    const blocks = residentBlocksFor(fileBytes / VERTEX_LINE_BYTES_MIN);
    [this.positions, this.normals, this.coords, this.colors] = [3, 3, 2, 4].map(
      (width) => new SpillingArray(width, blocks),
    );
  }

  /** Whether all, some or none of the vertices have a colour. Only with all do the colours go into the pool. */
  get colored(): 'all' | 'some' | 'none' {
    return this.#coloredCount === 0 ? 'none' : this.#coloredCount === this.positions.length ? 'all' : 'some';
  }

  /** A vertex's colour as `packColor` makes it. Colours run to 1 in most files, and to 255 in some. */
  colorAt(vertex: number): number | undefined {
    const { values, length } = this.colors;
    const at = vertex < length ? this.colors.locate(vertex) : -1;
    if (at < 0 || Number.isNaN(values[at])) return undefined;
    const scale = this.#brightest > 2 ? 1 : 255;
    return packColor(values[at] * scale, values[at + 1] * scale, values[at + 2] * scale, values[at + 3] * scale);
  }

  /** Loads the material files too, which may be named after their first use. */
  async read(reader: TextReader, materials: MaterialLibrary, sink: AssetSink): Promise<void> {
    for (let line = 1; reader.more(); reader.skipLine(), line++) {
      if (reader.skipKeyword('v')) this.#readPosition(reader);
      else if (reader.skipKeyword('vn')) readRecord(reader, this.normals, 3);
      else if (reader.skipKeyword('vt')) this.#readCoords(reader);
      else if (reader.skipKeyword('s')) this.hasFlatFaces ||= turnsSmoothingOff(reader);
      else if (reader.skipKeyword('mtllib')) await materials.load(reader.restOfLine());
      if (line % BATCH_LINES === 0) await reportProgress(sink, reader.offset / reader.size / 2);
    }
  }

  async fill(pool: VertexPool, sink: AssetSink): Promise<void> {
    const { length, values } = this.positions;
    const batch = new Float64Array(3 * BATCH_LINES);
    for (let first = 0; first < length; first += BATCH_LINES) {
      const count = Math.min(BATCH_LINES, length - first);
      for (let i = 0; i < count; i++) {
        const at = this.positions.locate(first + i);
        for (let k = 0; k < 3; k++) batch[3 * i + k] = values[at + k];
      }
      const colors = this.colored === 'all' && new Uint32Array(count).map((_, i) => this.colorAt(first + i) ?? 0);
      pool.append(batch.subarray(0, 3 * count), colors ? { colors: colorsAsBytes(colors) } : {});
      await reportProgress(sink, 1 / 2);
    }
  }

  close(): void {
    for (const store of [this.positions, this.normals, this.coords, this.colors]) store.close();
  }

  #readPosition(reader: TextReader): void {
    readRecord(reader, this.positions, 3);
    if (this.positions.length > VERTICES_MAX) throw reader.error(`there are over ${VERTICES_MAX} vertices`);
    if (!reader.moreOnLine()) return;
    const extra: number[] = [];
    while (reader.moreOnLine() && extra.length < 4) extra.push(reader.number());
    // One more number is a weight, which only curves use.
    if (extra.length < 3) return;
    const { colors } = this;
    while (colors.length < this.positions.length - 1) colors.values[colors.add()] = NaN;
    colors.values.set([extra[0], extra[1], extra[2], extra[3] ?? Infinity], colors.add());
    this.#coloredCount++;
    this.#brightest = Math.max(this.#brightest, extra[0], extra[1], extra[2]);
  }

  #readCoords(reader: TextReader): void {
    const at = readRecord(reader, this.coords, 1);
    this.coords.values[at + 1] = reader.moreOnLine() ? reader.number() : 0;
  }
}

function readRecord(reader: TextReader, store: SpillingArray, count: number): number {
  const at = store.add();
  for (let k = 0; k < count; k++) store.values[at + k] = reader.numberOnLine();
  return at;
}
