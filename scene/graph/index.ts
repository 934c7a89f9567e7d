export { COLORMAPS } from './colormaps.ts';
export { DEFAULT_BACKGROUND, buildRenderList } from './flatten.ts';
export { SceneGraph } from './graph.ts';
export * from './nodes.ts';
export { locatePlace, type PickedPrimitive } from './places.ts';
export { requiredSources, stepCountOf, type Assets, type AssetSource, type LoadedScene } from './sources.ts';
