import type { BlobRef } from '../asset.ts';
import type { Scratch } from './scratch.ts';

/** What a build is given to work with. */
export interface BuildContext {
  scratch: Scratch;
  /** Adds a blob to the asset. The same build must add the same blobs in the same order. */
  write(bytes: Uint8Array): BlobRef;
  /** Takes a fraction from 0 to 1. It throws if the build was cancelled. */
  progress(fraction: number): void;
  warn(message: string): void;
}

/** The site for a step that takes the progress from one fraction to another. */
export const withProgressRange = (site: BuildContext, from: number, to: number): BuildContext => ({
  ...site,
  progress: (fraction) => site.progress(from + (to - from) * fraction),
});
