// Shades the fragments that a batch has logged, while their pages are still in the heap.
import { uniformStruct } from '../graph/pass.ts';
import { STORE_NEAREST } from '../raster/passes.ts';
import type { Batch } from '../surfaces/batch.ts';

const shadeStep = uniformStruct('shade/opaque', 'ShadeStep');
/** A fragment's loops are the walk back along its strip, and those over its maps: about 64 iterations at most. */
const itemsPerThread = 512;

export function shade(batch: Batch): void {
  const { capacities, tables } = batch.queues;
  const { blending } = batch.setup.bucket;
  const shading = [
    ...batch.meshletShaders,
    'surfaces/round',
    ...batch.setup.lightingShaders,
    'shade/texture',
    'lighting/pbr',
    'shade/surface',
  ];
  const overFragments = {
    items: capacities.FRAGMENTS,
    itemsPerThread,
    resources: { loggedFragments: tables.FRAGMENTS.view, log: tables.CANDIDATES.view },
  };
  if (blending === 'transparent') {
    return batch.run({ ...overFragments, shaders: [...shading, 'transparency/node', 'shade/transparent'] });
  }
  if (blending === 'cutout') batch.run({ ...overFragments, shaders: [...STORE_NEAREST, ...shading, 'shade/cutout'] });
  if (batch.setup.overrides.DEPTH_ONLY) return;

  const loggedFragments = tables.CANDIDATES.view;
  const shadeOpaque = (shadesTies: number, items: number): void => {
    const resources = { loggedFragments, shadeStep: shadeStep({ shadesTies }) };
    const SHADE_RUN = batch.tuning.shadeRun;
    const entries = shadesTies ? 1 : SHADE_RUN;
    const runs = { items: items / entries, itemsPerThread: itemsPerThread / entries };
    batch.run({ shaders: [...shading, 'shade/opaque'], ...runs, resources, overrides: { SHADE_RUN } });
  };
  shadeOpaque(0, capacities.CANDIDATES);
  batch.run({ shaders: ['shade/ties'], items: capacities.TIES, itemsPerThread, resources: { loggedFragments } });
  shadeOpaque(1, capacities.TIES);
}
