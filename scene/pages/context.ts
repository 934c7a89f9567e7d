import type { ReadOptions } from '../../formats/sink.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import type { RankPiece } from '../streams/step-queue.ts';
import type { Scratch } from './scratch.ts';

/** What a job is given to build its cache entry with. `read` gets the blobs of earlier jobs, from any host. */
export interface BuildContext extends BlobSource {
  scratch: Scratch;
  /** How many threads the job may keep busy. */
  threads: number;
  /** Adds a blob to the entry. The same job must add the same blobs in the same order. */
  write(bytes: Uint8Array): BlobRef;
  /** Gets a piece of a stream from the rank that has it. */
  fetch(piece: RankPiece): Promise<Uint8Array>;
  /** Names a side file that the result depends on, or would if it existed. */
  dependsOn(path: string): void;
  /** An id for the result. It covers the side files that have been named so far. */
  resultId(): string;
  /** Takes a fraction from 0 to 1. It throws if the job was cancelled. */
  progress(fraction: number): void;
  warn(message: string): void;
}

/** The options with which a job reads a file, or a piece of a stream. */
export const withStoredPieces = (options: ReadOptions, context: BuildContext): ReadOptions => ({
  ...options,
  readStored: (blob) => context.read(blob as BlobRef),
});

/** The context for a stage whose progress from 0 to 1 takes the job's from one fraction to another. */
export const withProgressRange = (context: BuildContext, from: number, to: number): BuildContext => ({
  ...context,
  progress: (fraction) => context.progress(from + (to - from) * fraction),
});
