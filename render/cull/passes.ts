// Culling on the GPU: instances, then their pages, then the meshlets of those.
import type { Batch } from '../surfaces/batch.ts';

const SHARED = ['surfaces/material', 'cull/bounds'];

/** Also asks for the pages that may show and are missing. */
export function cullPages(batch: Batch): void {
  const { capacities } = batch.queues;
  const { bucket } = batch.setup;
  batch.run({ shaders: [...SHARED, 'cull/instances'], items: batch.setup.instanceCount });
  batch.run({
    shaders: [...SHARED, 'surfaces/instance', 'cull/pages'],
    items: Math.min(bucket.pages, capacities.PAGE_CANDIDATES),
  });
}

export function cullMeshlets(batch: Batch): void {
  batch.run({
    shaders: [...SHARED, batch.heapShader, 'surfaces/instance', 'cull/meshlets'],
    items: Math.min(batch.setup.bucket.meshlets, batch.queues.capacities.MESHLET_CANDIDATES),
  });
}
