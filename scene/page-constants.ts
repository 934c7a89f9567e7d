// The numbers of `page-format.ts`. The page kernel imports this file too, so it must stay valid AssemblyScript.
export const LANES = 4;
export const LANE_SLOTS = 32;
export const MESHLET_SLOTS = LANES * LANE_SLOTS;
export const PAGE_MESHLETS_MAX = 256;

/**
 * A vertex's fourth word holds its normal in octahedral encoding: x in bits 0 to 14 and y in bits 15 to 29, each as
 * round((v + 1) × NORMAL_SCALE). Both zero means no normal, as on points and lines that came without one, and such a
 * vertex is not lit. The two bits above are the flags of the strip. In a part with `radiusMax`, the 30 bits hold the
 * vertex's radius instead: the bits of a positive float, shifted right by one.
 */
export const NORMAL_BITS = 15;
export const NORMAL_SCALE = (1 << (NORMAL_BITS - 1)) - 1;
export const FLAG_SHIFT = 2 * NORMAL_BITS;
export const KEEP_OLDEST = 1 << FLAG_SHIFT;
export const COMPLETES = 2 << FLAG_SHIFT;

/** Set in a slot's index if the file has the corners of its triangle in the order a, c, b. */
export const REVERSED = 1 << 31;
