// How large things may be on a device, and the few choices that differ between a card and a software driver.
import { clamp } from '../common/math.ts';
import type { Gpu } from './gpu/open.ts';
import { tableEntriesMax } from './graph/table.ts';

export interface Tuning {
  /** The most pixels that are drawn at once. A larger rectangle is drawn in halves. */
  regionPixelsMax: number;
  /** The most table entries in one queue, in the log of fragments or in the A-buffer. */
  queueEntriesMax: number;
  /** Whether the visibility buffer uses 64-bit atomics. */
  wideAtomics: boolean;
  /** Whether pages lie in a table, which a software driver reads faster than a buffer. */
  pagesInTables: boolean;
  /** Whether a steady draw is recorded whole and checked afterwards. On a software driver, waits cost nothing. */
  speculates: boolean;
  /**
   * Whether the passes for primitives that are not small run from the start. Otherwise they begin when the first one
   * shows, which costs that draw a second attempt.
   */
  expectsLargePrimitives: boolean;
  /** The threads of a workgroup in the passes over queues, and the least number of workgroups. */
  workgroupSize: number;
  workgroupsMin: number;
  /** `LOG_BLOCK` of `raster/log.wgsl`. */
  logBlock: number;
  /** `BUFFERS_FRAGMENTS` of `raster/small-fragments.wgsl`. */
  buffersFragments: boolean;
  /** `SHADE_RUN` of `shade/opaque.wgsl`. */
  shadeRun: number;
  /** `THREAD_PIXELS` of `transparency/flatten-surfaces.wgsl`. */
  flattenPixels: number;
}

const CARD = {
  pagesInTables: false,
  speculates: true,
  expectsLargePrimitives: true,
  workgroupSize: 64,
  workgroupsMin: 2048,
  logBlock: 1,
  buffersFragments: false,
  shadeRun: 1,
  flattenPixels: 4,
};
const SOFTWARE = {
  pagesInTables: true,
  speculates: false,
  expectsLargePrimitives: false,
  workgroupSize: 16,
  workgroupsMin: 16,
  logBlock: 8,
  buffersFragments: true,
  shadeRun: 32,
  flattenPixels: 32,
};

/** The largest buffers of a region are its packed tile and its 64-bit visibility buffer. */
const BUFFER_BYTES_A_PIXEL = 16;
/** The buffers of a draw come on top of the memory for the model, and grow with it up to about a quarter of that. */
const PIXELS_A_MEGABYTE = 8600;
const ENTRIES_A_MEGABYTE = 8192;

export function tuningFor({ device, software }: Gpu, memoryMb: number): Tuning {
  const pixels = clamp(memoryMb * PIXELS_A_MEGABYTE, 1 << 20, 1 << 25);
  return {
    ...(software ? SOFTWARE : CARD),
    regionPixelsMax: Math.min(
      pixels,
      device.limits.maxStorageBufferBindingSize / BUFFER_BYTES_A_PIXEL,
      2 * tableEntriesMax(device),
    ),
    queueEntriesMax: Math.min(Math.max(Math.floor(memoryMb * ENTRIES_A_MEGABYTE), 1 << 22), tableEntriesMax(device)),
    wideAtomics: device.features.has('atomic-vec2u-min-max'),
  };
}
