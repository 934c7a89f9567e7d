// STL, binary and ASCII. Facet normals are ignored: they are often wrong, and would make every curved surface faceted.
import { colorsAsBytes, packColor, plainMaterial, VERTICES_MAX } from '../writers/mesh-writer.ts';
import type { AssetSink, VertexAttributes, VertexPool } from '../sink.ts';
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

/** A binary file may start with "solid" too, but then it has the size that its count gives, or bytes that text has not. */
function isText(source: TextReader): boolean {
  const head = source.peek(HEADER_BYTES + FACET_BYTES);
  const count = head.length >= HEADER_BYTES ? source.view.getUint32(source.at + TITLE_BYTES, true) : undefined;
  if (count !== undefined && source.size === HEADER_BYTES + count * FACET_BYTES) return false;
  if (/^(\xff\xfes\0|\xfe\xff\0s)/.test(head)) source.refuseUtf16();
  return /^(\xef\xbb\xbf)?\s*(solid|#)/i.test(head) && !head.includes('\0');
}

/** Materialise Magics gives a colour in the title, and five bits a channel to each facet that has its own. */
function facetColor(word: number, solidColor: number): number {
  const channel = (shift: number) => ((word >> shift) & 31) * (255 / 31);
  return word & USES_SOLID_COLOR ? solidColor : packColor(channel(0), channel(5), channel(10), 255);
}

function* binaryBatches(source: TextReader): Generator<Batch> {
  const header = source.take(HEADER_BYTES);
  const count = header.readUInt32LE(TITLE_BYTES);
  if (count === 0 && source.remaining >= FACET_BYTES) throw source.error('the header counts no triangles');
  source.expect(count * FACET_BYTES, `${count} triangles`);
  const [, red, green, blue] = /COLOR=(.)(.)(.)./s.exec(header.toString('latin1', 0, TITLE_BYTES)) ?? [];
  const solidColor = red && packColor(red.charCodeAt(0), green.charCodeAt(0), blue.charCodeAt(0), 255);
  const [positions, colors] = [new Float32Array(9 * BATCH_FACETS), new Uint32Array(3 * BATCH_FACETS)];
  const { view } = source;
  for (let left = count; left > 0; left -= BATCH_FACETS) {
    const facets = Math.min(left, BATCH_FACETS);
    source.need(facets * FACET_BYTES);
    for (let facet = 0, at = source.at; facet < facets; facet++, at += FACET_BYTES) {
      for (let k = 0; k < 9; k++) positions[9 * facet + k] = view.getFloat32(at + 12 + 4 * k, true);
      if (solidColor) colors.fill(facetColor(view.getUint16(at + 48, true), solidColor), 3 * facet, 3 * facet + 3);
    }
    source.skip(facets * FACET_BYTES);
    yield {
      positions: positions.subarray(0, 9 * facets),
      colors: solidColor ? colorsAsBytes(colors, 3 * facets) : undefined,
    };
  }
}

/** Adds each solid to `solids` as it begins, unless it has the name of the one before. */
function* textBatches(source: TextReader, solids: Solid[]): Generator<Batch> {
  const positions = new Float64Array(9 * BATCH_FACETS);
  let [filled, corners] = [0, 0];
  let isInSolid = false;
  let vertexCount = 0;
  while (source.more()) {
    if (source.skipKeyword('vertex')) {
      if (++corners > 3) throw source.error('a facet has more than 3 vertices');
      for (let k = 0; k < 3; k++) positions[filled++] = source.number();
    } else if (source.skipKeyword('endfacet')) {
      if (corners < 3) throw source.error(`a facet has ${corners} vertices, not 3`);
      corners = 0;
      vertexCount += 3;
      if (filled < positions.length) continue;
      yield { positions };
      filled = 0;
    } else if (source.skipKeyword('normal')) {
      for (let k = 0; k < 3; k++) source.skipWord();
    } else if (!['facet', 'outer', 'loop', 'endloop'].some((keyword) => source.skipKeyword(keyword))) {
      const word = source.word();
      if (!/^(solid|end|color$)/i.test(word)) {
        throw source.error(source.has(1) ? `${quote(word)} is not a keyword of STL` : 'the file is cut off');
      }
      if (/^(solid|endsolid|end$)/i.test(word)) isInSolid = /^solid/i.test(word);
      const name = /^solid$/i.test(word) ? source.restOfLine() : undefined;
      if (name !== undefined && name !== solids.at(-1)?.name) solids.push({ name, firstVertex: vertexCount });
      source.skipLine();
    }
  }
  if (isInSolid || corners > 0) throw source.error('the file is cut off: it has no "endsolid"');
  yield { positions: positions.subarray(0, filled) };
}

function writeSolid(sink: AssetSink, pool: VertexPool, { name, firstVertex }: Solid, endVertex: number): void {
  if (firstVertex === endVertex) return;
  const part = sink.part({ pool, primitive: 'triangles', material: plainMaterial(), coords: 'none' });
  for (let start = firstVertex; start < endVertex; start += 3 * BATCH_FACETS) {
    const indices = new Uint32Array(Math.min(3 * BATCH_FACETS, endVertex - start));
    for (let corner = 0; corner < indices.length; corner++) indices[corner] = start + corner;
    part.append(indices);
  }
  part.place(undefined, name ? sink.namedPart(name) : undefined);
}

export async function read(path: string, sink: AssetSink): Promise<void> {
  // As in CAD programs and on 3D printers.
  sink.zUp([0, -1, 0]);
  const binaryStart = { path, offset: 0, line: 0 };
  const asText = await withReader(new TextReader(binaryStart), isText);
  await withReader(new TextReader(asText ? fileStart(path) : binaryStart), async (source) => {
    const pool = sink.pool();
    const solids: Solid[] = [{ name: '', firstVertex: 0 }];
    let vertexCount = 0;
    for (const { positions, ...attributes } of asText ? textBatches(source, solids) : binaryBatches(source)) {
      vertexCount += positions.length / 3;
      if (vertexCount > VERTICES_MAX) throw source.error(`there are over ${VERTICES_MAX / 3} triangles`);
      pool.append(positions, attributes.colors ? attributes : {});
      await reportProgress(sink, source.offset / source.size);
    }
    for (const [index, solid] of solids.entries()) {
      writeSolid(sink, pool, solid, solids[index + 1]?.firstVertex ?? vertexCount);
    }
  });
}
