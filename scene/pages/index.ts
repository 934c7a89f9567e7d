// The builders of assets. The cache loads them only when it has something to build.
export { Intake } from './intake.ts';
export { buildModel } from './model.ts';
export { stepOf } from './site.ts';
export { buildVolume } from './volume.ts';
export { addCoarserBricks } from './coarsen.ts';
export { addCoarserPages } from './detail.ts';
