// From visible meshlets to a log of fragments. Small primitives are drawn while their strips are walked; slivers and
// middling triangles in exact spans; large ones in spans too, after bins with a depth bound have thinned them out.
import { LANES } from '../../scene/page-constants.ts';
import type { Resources } from '../graph/pass-graph.ts';
import type { Batch } from '../surfaces/batch.ts';

export const STORE_NEAREST = ['raster/store-nearest', 'raster/log'];

export function rasterise(batch: Batch): void {
  const { bucket, wideAtomics, pixels } = batch.setup;
  const { capacities, tables } = batch.queues;
  const isOpaque = bucket.blending === 'opaque';
  const store = isOpaque ? (wideAtomics ? ['raster/store-wide'] : STORE_NEAREST) : ['raster/store-all', 'raster/log'];
  const resources = { log: (isOpaque ? tables.CANDIDATES : tables.FRAGMENTS).view };
  const drawing = [...store, ...batch.meshletShaders, 'clip', 'raster/screen', 'raster/emit'];
  const strips = Math.min(bucket.meshlets, capacities.MESHLETS) * LANES;

  if (bucket.features.ROUND) rasteriseRound(batch, drawing, strips, resources);
  else rasteriseFlat(batch, drawing, strips, resources);

  if (isOpaque && wideAtomics) {
    const shaders = [...STORE_NEAREST, ...batch.meshletShaders, 'raster/log-winners'];
    batch.run({ shaders, items: pixels, itemsPerThread: 1024, resources });
  }
}

function rasteriseRound(batch: Batch, drawing: string[], strips: number, resources: Resources): void {
  const { DEFERRED, SPANS } = batch.queues.capacities;
  const round = [...drawing, 'surfaces/round', 'raster/round'];
  batch.run({ shaders: [...round, 'raster/round-strips'], items: strips, resources });
  if (DEFERRED === 0) return;
  // A sphere that fills the view has long loops.
  const itemsPerThread = 4;
  batch.run({ shaders: ['raster/span-queue', 'raster/round-setup'], items: DEFERRED, itemsPerThread });
  batch.run({ shaders: [...round, 'raster/round-spans'], items: SPANS, itemsPerThread, resources });
}

function rasteriseFlat(batch: Batch, drawing: string[], strips: number, resources: Resources): void {
  const { bucket, overrides } = batch.setup;
  const { capacities } = batch.queues;
  const small = bucket.features.MARKS
    ? ['raster/mark', 'raster/small-mark']
    : ['raster/small-fragments', 'raster/small-triangle'];
  batch.run({ shaders: [...drawing, ...small, 'raster/strips'], items: strips, resources });

  // A scene of small primitives alone never gets these queues, and so never compiles or runs these passes.
  if (capacities.DEFERRED > 0 && bucket.features.MARKS) {
    const marks = [...drawing, 'raster/mark'];
    batch.run({ shaders: [...marks, 'raster/span-queue', 'raster/mark-setup'], items: capacities.DEFERRED, resources });
    batch.run({ shaders: [...marks, 'raster/mark-spans'], items: capacities.SPANS, resources });
  } else if (capacities.DEFERRED > 0) {
    const queueing = [...batch.meshletShaders, 'raster/screen', 'raster/span-queue'];
    batch.run({ shaders: [...queueing, 'raster/setup'], items: capacities.DEFERRED });
    // A triangle bounds a bin only if every one of its fragments there will be kept.
    const occludes = bucket.blending === 'opaque' && !overrides.BOXED && !overrides.PLANES;
    for (const RAISES_BOUNDS of occludes ? [true, false] : [false]) {
      const shaders = [...queueing, 'raster/triangle', 'raster/bins'];
      batch.run({ shaders, items: capacities.BIN_ROWS, overrides: { RAISES_BOUNDS } });
    }
    batch.run({ shaders: [...drawing, 'raster/triangle', 'raster/spans'], items: capacities.SPANS, resources });
  }
}
