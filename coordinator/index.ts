export * from './contract.ts';
export { startCluster } from './cluster.ts';
export { findSlots } from './slots.ts';
