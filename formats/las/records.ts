// Gives the point records of some chunks, decompressing those of LAZ with laz-perf.
import type { LazPerf } from 'laz-perf';
import { errorAt } from '../io/byte-reader.ts';
import { readBytes, type LasChunk } from './chunks.ts';
import type { LasHeader } from './header.ts';

const BATCH_BYTES = 1 << 21;
/** The decoder may look a few bytes past the end of a chunk. */
const PADDING_BYTES = 64;

/** A new instance for each use, since a damaged file can leave one unusable. */
async function loadDecoder(): Promise<LazPerf> {
  const { createLazPerf } = await import('laz-perf');
  const emitter: NodeJS.EventEmitter = process;
  const events = ['uncaughtException', 'unhandledRejection'];
  const before = events.flatMap((event) => emitter.listeners(event));
  const loading = createLazPerf({ print() {}, printErr() {} });
  // It installs handlers of its own for the whole process, which would change how the host program fails.
  for (const event of events) {
    for (const listener of emitter.listeners(event))
      if (!before.includes(listener)) emitter.off(event, listener as () => void);
  }
  return loading;
}

/** Compressed data has no checksum, and damage decodes to points that wander off. The header's bounds show that. */
function areNearBounds(records: DataView, { recordBytes, scale, offset, bounds: { min, max } }: LasHeader): boolean {
  const margin = Math.max(...max.map((value, axis) => value - min[axis]));
  // Some writers leave the bounds empty.
  if (!(margin > 0)) return true;
  for (let axis = 0; axis < 3; axis++) {
    for (let at = 4 * axis; at < records.byteLength; at += recordBytes) {
      const value = records.getInt32(at, true) * scale[axis] + offset[axis];
      if (value < min[axis] - margin || value > max[axis] + margin) return false;
    }
  }
  return true;
}

function* decompress(laz: LazPerf, header: LasHeader, chunk: LasChunk, compressed: Buffer): Generator<DataView> {
  const { path, pointFormat, recordBytes } = header;
  const batchPoints = Math.floor(BATCH_BYTES / recordBytes);
  try {
    const [input, output] = [laz._malloc(compressed.length + PADDING_BYTES), laz._malloc(BATCH_BYTES)];
    laz.HEAPU8.set(compressed, input);
    const decoder = new laz.ChunkDecoder();
    decoder.open(pointFormat, recordBytes, input);
    for (let left = chunk.points; left > 0; left -= batchPoints) {
      const bytes = Math.min(left, batchPoints) * recordBytes;
      for (let at = 0; at < bytes; at += recordBytes) decoder.getPoint(output + at);
      const records = new DataView(laz.HEAPU8.buffer, output, bytes);
      if (!areNearBounds(records, header)) throw new RangeError('points lie far outside the bounds');
      yield records;
    }
    decoder.delete();
    laz._free(input);
    laz._free(output);
  } catch {
    throw errorAt(
      { path, offset: chunk.offset, line: 0 },
      "the compressed points are damaged, or the header's bounds are wrong",
    );
  }
}

/** Batches of whole records. Each is valid only until the next is asked for. */
export async function* readRecords(header: LasHeader, chunks: LasChunk[]): AsyncGenerator<DataView> {
  const laz = header.compression && (await loadDecoder());
  for (const chunk of chunks) {
    const bytes = await readBytes(header.path, chunk.offset, laz ? chunk.bytes : chunk.points * header.recordBytes);
    if (laz) yield* decompress(laz, header, chunk, bytes);
    else yield new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}
