export { Intake } from './intake.ts';
export { buildModel } from './model.ts';
export { stepOf } from './site.ts';
export { buildVolume } from './volume.ts';
