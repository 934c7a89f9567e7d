// Writing and reading the bytes of blobs.
import { closeSync, openSync, renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import type { BlobRef } from '../asset.ts';
import { writeAll } from '../pages/scratch.ts';
import { blobFile, entryFolder, isSystemError, newProcessPath, parseEntryId } from './layout.ts';

/** A draw may ask for thousands of blobs at once, and a process usually has 1,024 file descriptors. */
const OPEN_FILES_MAX = 32;
const limitOpenFiles = pLimit(OPEN_FILES_MAX);

/** Appends blobs to a draft file, which becomes the entry's `blobs` when it is published. */
export class BlobWriter {
  bytes = 0;
  readonly #file: string;
  readonly #path: string;
  readonly #draft: string;
  #descriptor: number | undefined;

  constructor(folder: string, id: string) {
    this.#file = blobFile(id);
    this.#path = join(folder, this.#file);
    this.#draft = newProcessPath(entryFolder(folder, id), 'draft');
    this.#descriptor = openSync(this.#draft, 'wx', 0o600);
  }

  write(bytes: Uint8Array): BlobRef {
    const blob = { file: this.#file, offset: this.bytes, bytes: bytes.length, checksum: crc32(bytes) };
    writeAll(this.#descriptor ?? -1, bytes, this.bytes);
    this.bytes += bytes.length;
    return blob;
  }

  publish(): void {
    this.#close();
    renameSync(this.#draft, this.#path);
  }

  /** Removes whatever was not published. */
  discard(): void {
    this.#close();
    rmSync(this.#draft, { force: true });
  }

  #close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export const isIntact = (blob: BlobRef, bytes: Uint8Array): boolean =>
  bytes.length === blob.bytes && crc32(bytes) === blob.checksum;

/** A blob's bytes from an offset in a file, or undefined if they are missing or damaged. */
export const readIntact = (path: string, offset: number, blob: BlobRef): Promise<Uint8Array | undefined> =>
  limitOpenFiles(readAndCheck, path, offset, blob);

async function readAndCheck(path: string, offset: number, blob: BlobRef): Promise<Uint8Array | undefined> {
  try {
    const file = await open(path);
    const bytes = new Uint8Array(Buffer.allocUnsafeSlow(blob.bytes).buffer);
    const { bytesRead } = await file.read(bytes, 0, blob.bytes, offset).finally(() => file.close());
    return bytesRead === blob.bytes && isIntact(blob, bytes) ? bytes : undefined;
  } catch (error) {
    // Running out of descriptors says nothing about the file, and building it again would not help.
    if (isSystemError(error) && error.code !== 'EMFILE' && error.code !== 'ENFILE') return undefined;
    throw error;
  }
}

/** A blob's bytes from its entry in a cache folder, or undefined if they are missing or damaged. */
export const readFromEntry = async (folder: string, blob: BlobRef): Promise<Uint8Array | undefined> =>
  readIntact(join(folder, blobFile(parseEntryId(blob))), blob.offset, blob);
