// Takes pixels from one process to another on the same host through shared memory, so that both can reuse their buffers.
// ZeroMQ allocates a buffer for every part that it receives, and only a full garbage collection frees those.
//
// The sender writes the parts into a file in /dev/shm, and its message says where they are. The file has no name, so
// nothing is left of it when a process is killed. The receiver opens it through /proc.
import { randomUUID } from 'node:crypto';
import { closeSync, ftruncateSync, openSync, readlinkSync, readSync, statSync, unlinkSync, writevSync } from 'node:fs';
import { getOrInsert, sum } from '../common/collections.ts';
import { ClusterError } from '../common/errors.ts';
import type { Allocate } from '../compositor/buffer-pool.ts';
import { PART_BYTES_MAX, PARTS_MAX, ProtocolError } from './message.ts';

const FILE_PREFIX = '/dev/shm/sortlast-tiles-';
/** Smaller messages are quicker through the socket. */
const SHARED_BYTES_MIN = 64 * 1024;

/** Where a message's parts lie, one after another. */
export interface SharedParts {
  pid: number;
  fd: number;
  offset: number;
  lengths: number[];
}

/** The process that sent a message has ended, and its parts with it. */
export class SenderEndedError extends ClusterError {}

interface SharedFile {
  fd: number;
  /** The bytes that its present frame has written. */
  used: number;
}

/** Each frame in flight has a file, which is used again once the coordinator has that frame. */
export class SharedMemoryWriter {
  readonly #files = new Map<number, SharedFile>();
  readonly #free: SharedFile[] = [];
  #isUsable = true;

  /** Returns nothing if the parts are better sent through the socket, or the system has no shared memory for them. */
  write(frame: number, parts: readonly Uint8Array[]): SharedParts | undefined {
    const lengths = parts.map(({ length }) => length);
    const byteCount = sum(lengths);
    if (!this.#isUsable || byteCount < SHARED_BYTES_MIN || byteCount > PART_BYTES_MAX) return undefined;
    try {
      const file = getOrInsert(this.#files, frame, () => this.#free.pop() ?? createFile());
      const offset = file.used;
      if (writevSync(file.fd, parts, offset) < byteCount) throw new Error('/dev/shm is full');
      file.used += byteCount;
      return { pid: process.pid, fd: file.fd, offset, lengths };
    } catch {
      // Only Linux has these folders, and a container's /dev/shm may hold as little as 64 MB.
      this.#isUsable = false;
      return undefined;
    }
  }

  releaseBefore(oldestFrame: number): void {
    for (const [frame, { fd, used }] of this.#files) {
      if (frame >= oldestFrame) continue;
      this.#files.delete(frame);
      // This gives back what an earlier, larger frame has needed.
      ftruncateSync(fd, this.#isUsable ? used : 0);
      this.#free.push({ fd, used: 0 });
    }
  }
}

/** Throws unless another process of this user can open it. */
function createFile(): SharedFile {
  const path = FILE_PREFIX + randomUUID();
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  const folder = `/proc/${process.pid}/fd`;
  const isReachable = statSync(folder).uid === process.getuid?.() && readlinkSync(`${folder}/${fd}`).startsWith(path);
  if (!isReachable) throw new Error('other processes cannot open it');
  return { fd, used: 0 };
}

export function readSharedParts(shared: SharedParts, allocate: Allocate): Uint8Array[] {
  const reader = new SharedPartsReader(shared);
  try {
    return shared.lengths.map((length) => reader.fill(new Uint8Array(allocate(length), 0, length)));
  } finally {
    reader.close();
  }
}

/** Reads a message's parts from start to end. It opens only files that a `SharedMemoryWriter` has made. */
export class SharedPartsReader {
  readonly #file: number;
  #offset: number;

  constructor({ pid, fd, offset, lengths }: SharedParts) {
    if (lengths.length > PARTS_MAX || sum(lengths) > PART_BYTES_MAX || !Number.isSafeInteger(offset) || offset < 0)
      throw new ProtocolError('an oversized message');
    this.#file = openFile(`/proc/${pid}/fd/${fd}`);
    this.#offset = offset;
  }

  fill<View extends Uint8Array | Uint32Array>(view: View): View {
    if (readSync(this.#file, view, 0, view.byteLength, this.#offset) < view.byteLength)
      throw new ProtocolError('a message whose parts are cut short');
    this.#offset += view.byteLength;
    return view;
  }

  close(): void {
    closeSync(this.#file);
  }
}

function openFile(link: string): number {
  try {
    if (readlinkSync(link).startsWith(FILE_PREFIX)) return openSync(link, 'r');
  } catch (error) {
    throw new SenderEndedError('The worker that sent a tile has ended.', { cause: error });
  }
  throw new ProtocolError('a message whose parts are not in shared memory');
}
