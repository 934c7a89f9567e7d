export { COLORMAPS } from './colormaps.ts';
export { DEFAULT_BACKGROUND, stageOf } from './flatten.ts';
export { SceneGraph } from './graph.ts';
export * from './nodes.ts';
export { locate, type Located } from './places.ts';
export { sourcesOf, stepCountOf, type Assets, type Source } from './sources.ts';
