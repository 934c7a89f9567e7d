// The builders of assets. The cache loads them only when it has something to build.
export { SpoolingSink } from './spooling-sink.ts';
export { buildModel } from './model.ts';
export { withProgressRange } from './context.ts';
export { buildVolume } from './volume.ts';
export { addCoarserBricks } from './coarsen.ts';
export { addCoarserPages } from './detail.ts';
