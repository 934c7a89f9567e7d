import type { BlobRef } from '../asset.ts';
import type { Scratch } from './scratch.ts';

/** What a build is given to work with. */
export interface Site {
  scratch: Scratch;
  /** Adds a blob to the asset. The same build must add the same blobs in the same order. */
  write(bytes: Uint8Array): BlobRef;
  /** Takes a fraction from 0 to 1. It throws if the build was cancelled. */
  progress(fraction: number): void;
  warn(message: string): void;
}

/** The site for a step that takes the progress from one fraction to another. */
export const stepOf = (site: Site, from: number, to: number): Site => ({
  ...site,
  progress: (fraction) => site.progress(from + (to - from) * fraction),
});
