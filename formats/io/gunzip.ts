import { Readable } from 'node:stream';
import { createUnzip } from 'node:zlib';
import { messageOf } from '../../common/errors.ts';
import { errorAt, WINDOW_BYTES, type ByteReader } from './byte-reader.ts';

/** Deflate cannot shrink data by more than this. */
export const DEFLATE_RATIO_MAX = 1032;

/** The rest of a file, in the gzip or the zlib format, expanded a chunk at a time. */
export async function* gunzip(source: ByteReader): AsyncGenerator<Uint8Array> {
  const { position: place } = source;
  const packed = Readable.from(source.chunks(), { highWaterMark: 1 });
  const expanded = createUnzip({ chunkSize: WINDOW_BYTES });
  try {
    yield* packed.on('error', (error) => expanded.destroy(error)).pipe(expanded);
  } catch (error) {
    throw errorAt(place, `the zlib or gzip data is cut off or corrupt (${messageOf(error)})`);
  } finally {
    packed.destroy();
  }
}
