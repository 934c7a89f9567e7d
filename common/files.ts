import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf } from './errors.ts';

/** Why a file operation failed, in the system's words and without the call or the path. */
export function systemReason(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
}

/** Reads a small UTF-8 file, such as a config, without its byte-order mark. It never reads past the limit. */
export async function readText(path: string, bytesMax: number): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: bytesMax })).catch((error: unknown) => {
    throw new InputError(`${path}: ${systemReason(error)}`);
  });
  if (bytes.length > bytesMax) throw new InputError(`${path}: such a file may have at most ${bytesMax >> 20} MB`);
  if (bytes.includes(0)) throw new InputError(`${path}: this is not UTF-8 text; if it is UTF-16, save it as UTF-8`);
  return new TextDecoder().decode(bytes);
}
