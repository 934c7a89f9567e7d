// What `--fps` gives up at each level of the frame-rate controller: first detail, and then resolution too.
import { clamp } from '../../common/math.ts';
import type { Pair } from '../config/model.ts';

export interface Quality {
  /** The error in pixels that levels of detail may have; 0 is exact. */
  errorPixels: number;
  /** The share of the resolution that is drawn on each axis; 1 is exact. */
  resolution: number;
}

/**
 * For this many levels only detail is given up, until the error is two pixels. Coarser meshlets occlude each other so
 * badly that they save nothing, so from there on the resolution falls too.
 */
const DETAIL_LEVELS = 4;
const ERROR_PIXELS_MIN = 0.5;
/** A cautious guess at the primitives that a cluster draws in a second. */
const PRIMITIVES_A_SECOND = 2e7;

export const QUALITY_LEVELS: Pair = [0, DETAIL_LEVELS + 6];

export function qualityAt(level: number): Quality {
  return {
    errorPixels: level === 0 ? 0 : ERROR_PIXELS_MIN * Math.SQRT2 ** level,
    resolution: Math.SQRT1_2 ** Math.max(level - DETAIL_LEVELS, 0),
  };
}

/** A large scene starts coarse, since one exact frame of it may take minutes. */
export const firstQualityLevel = (fps: number, primitives: number): number =>
  clamp(Math.log2((primitives * fps) / PRIMITIVES_A_SECOND), 0, DETAIL_LEVELS);
