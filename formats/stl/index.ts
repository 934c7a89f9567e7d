// STL, binary and ASCII. Facet normals are ignored: they are often wrong, and would make every curved surface faceted.
import { getOrInsert } from '../../common/collections.ts';
import {
  colorsAsBytes,
  MeshWriter,
  packColor,
  plainMaterial,
  VERTICES_MAX,
  type LazyPart,
} from '../writers/mesh-writer.ts';
import { addMember, PartBatches } from '../writers/part-batches.ts';
import type { PartMembers } from '../types.ts';
import type { AssetSink, ReadOptions, VertexAttributes, VertexPool } from '../sink.ts';
import { withReader, reportProgress, quote, fileStart } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';

const TITLE_BYTES = 80;
const HEADER_BYTES = 84;
const FACET_BYTES = 50;
const BATCH_FACETS = 1 << 14;
const USES_SOLID_COLOR = 0x8000;

interface Batch extends VertexAttributes {
  positions: Float32Array | Float64Array;
}

interface Solid {
  name: string;
  firstVertex: number;
}

/** A binary file may start with "solid" too. Its size then fits its count of facets, or it has zero bytes in it. */
function isText(reader: TextReader): boolean {
  const head = reader.peek(HEADER_BYTES + FACET_BYTES);
  const count = head.length >= HEADER_BYTES ? reader.view.getUint32(reader.at + TITLE_BYTES, true) : undefined;
  if (count !== undefined && reader.size === HEADER_BYTES + count * FACET_BYTES) return false;
  if (/^(\xff\xfes\0|\xfe\xff\0s)/.test(head)) reader.refuseUtf16();
  return /^(\xef\xbb\xbf)?\s*(solid|#)/i.test(head) && !head.includes('\0');
}

/** Materialise Magics gives a colour in the title, and five bits a channel to each facet that has its own. */
function facetColor(word: number, solidColor: number): number {
  const channel = (shift: number) => ((word >> shift) & 31) * (255 / 31);
  return word & USES_SOLID_COLOR ? solidColor : packColor(channel(0), channel(5), channel(10), 255);
}

function* binaryBatches(reader: TextReader): Generator<Batch> {
  const header = reader.take(HEADER_BYTES);
  const count = header.readUInt32LE(TITLE_BYTES);
  if (count === 0 && reader.remaining >= FACET_BYTES) throw reader.error('the header counts no triangles');
  reader.expect(count * FACET_BYTES, `${count} triangles`);
  const [, red, green, blue] = /COLOR=(.)(.)(.)./s.exec(header.toString('latin1', 0, TITLE_BYTES)) ?? [];
  const solidColor = red && packColor(red.charCodeAt(0), green.charCodeAt(0), blue.charCodeAt(0), 255);
  const [positions, colors] = [new Float32Array(9 * BATCH_FACETS), new Uint32Array(3 * BATCH_FACETS)];
  const { view } = reader;
  for (let left = count; left > 0; left -= BATCH_FACETS) {
    const facets = Math.min(left, BATCH_FACETS);
    reader.need(facets * FACET_BYTES);
    for (let facet = 0, at = reader.at; facet < facets; facet++, at += FACET_BYTES) {
      for (let k = 0; k < 9; k++) positions[9 * facet + k] = view.getFloat32(at + 12 + 4 * k, true);
      if (solidColor) colors.fill(facetColor(view.getUint16(at + 48, true), solidColor), 3 * facet, 3 * facet + 3);
    }
    reader.skip(facets * FACET_BYTES);
    yield {
      positions: positions.subarray(0, 9 * facets),
      colors: solidColor ? colorsAsBytes(colors, 3 * facets) : undefined,
    };
  }
}

/** Adds each solid to `solids` as it begins, unless it has the name of the one before. */
function* textBatches(reader: TextReader, solids: Solid[]): Generator<Batch> {
  const positions = new Float64Array(9 * BATCH_FACETS);
  let [filled, corners] = [0, 0];
  let isInSolid = false;
  let vertexCount = 0;
  while (reader.more()) {
    if (reader.skipKeyword('vertex')) {
      if (++corners > 3) throw reader.error('a facet has more than 3 vertices');
      for (let k = 0; k < 3; k++) positions[filled++] = reader.number();
    } else if (reader.skipKeyword('endfacet')) {
      if (corners < 3) throw reader.error(`a facet has ${corners} vertices, not 3`);
      corners = 0;
      vertexCount += 3;
      if (filled < positions.length) continue;
      yield { positions };
      filled = 0;
    } else if (reader.skipKeyword('normal')) {
      for (let k = 0; k < 3; k++) reader.skipWord();
    } else if (!['facet', 'outer', 'loop', 'endloop'].some((keyword) => reader.skipKeyword(keyword))) {
      const word = reader.word();
      if (!/^(solid|end|color$)/i.test(word)) {
        throw reader.error(reader.has(1) ? `${quote(word)} is not a keyword of STL` : 'the file is cut off');
      }
      if (/^(solid|endsolid|end$)/i.test(word)) isInSolid = /^solid/i.test(word);
      const name = /^solid$/i.test(word) ? reader.restOfLine() : undefined;
      if (name !== undefined && name !== solids.at(-1)?.name) solids.push({ name, firstVertex: vertexCount });
      reader.skipLine();
    }
  }
  if (isInSolid || corners > 0) throw reader.error('the file is cut off: it has no "endsolid"');
  yield { positions: positions.subarray(0, filled) };
}

/** `endVertex` is where the last solid ends. */
function writeSolids(
  sink: AssetSink,
  pool: VertexPool,
  solids: Solid[],
  endVertex: number,
  options: ReadOptions,
): void {
  const [writer, names] = [new MeshWriter(sink), new PartBatches(sink, options)];
  const newPart = (): LazyPart => ({
    pool,
    primitive: 'triangles',
    material: plainMaterial(),
    coords: 'none',
    corners: {},
  });
  const batches = new Map<number, { part: LazyPart; members: PartMembers }>();
  for (const [index, { name, firstVertex }] of solids.entries()) {
    const end = solids[index + 1]?.firstVertex ?? endVertex;
    if (firstVertex === end) continue;
    const namedPart = name ? names.declare(name) : undefined;
    const batch = names.findBatch(namedPart);
    if (namedPart === undefined || batch === undefined) {
      const part = newPart();
      writer.sequence(part, end, firstVertex);
      part.made?.place(undefined, namedPart);
      continue;
    }
    const { part, members } = getOrInsert(batches, batch, () => ({
      part: newPart(),
      members: { firsts: [], namedParts: [] },
    }));
    addMember(members, writer.countPrimitives(part), namedPart);
    for (let vertex = firstVertex; vertex < end;) {
      for (writer.face.count = 0; writer.face.count < 3;) writer.face.add(vertex++);
      writer.strip(part);
    }
  }
  writer.finish();
  for (const [batch, { part, members }] of batches) part.made?.place(undefined, batch, members);
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  // STL has z up, as CAD programs and 3D printers do.
  sink.zUp([0, -1, 0]);
  const binaryStart = { path, offset: 0, line: 0 };
  const asText = await withReader(new TextReader(binaryStart), isText);
  await withReader(new TextReader(asText ? fileStart(path) : binaryStart), async (reader) => {
    const pool = sink.pool();
    const solids: Solid[] = [{ name: '', firstVertex: 0 }];
    let vertexCount = 0;
    for (const { positions, ...attributes } of asText ? textBatches(reader, solids) : binaryBatches(reader)) {
      vertexCount += positions.length / 3;
      if (vertexCount > VERTICES_MAX) throw reader.error(`there are over ${VERTICES_MAX / 3} triangles`);
      pool.append(positions, attributes.colors ? attributes : {});
      await reportProgress(sink, reader.offset / reader.size);
    }
    writeSolids(sink, pool, solids, vertexCount, options);
  });
}
