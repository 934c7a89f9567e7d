// `sortlast/replica`: the part of the library that a browser can load, to hold a copy of a scene and follow its edits.
export type { DataArray, Primitive, TransferPoint } from '../scene/asset.ts';
export type { GridInfo, Plane } from '../scene/fields/derivation.ts';
export { cameraOnPath } from '../scene/graph/camera-path.ts';
export type { Annotation } from '../scene/graph/figure.ts';
export type { ViewName } from '../scene/graph/framing.ts';
export { SceneGraph } from '../scene/graph/graph.ts';
export { ROOT } from '../scene/graph/nodes.ts';
export type { Change, Edit, Keyframe, NodeContent, NodeId, NodeState, Operation } from '../scene/graph/nodes.ts';
export type { Category, PartStyle, SceneNode, SceneSettings, Snapshot } from '../scene/graph/nodes.ts';
export { resolvePartStyles } from '../scene/graph/part-styles.ts';
export type { PartTreeNode } from '../scene/graph/part-tree.ts';
export { sceneTimes, stepCountOf } from '../scene/graph/sources.ts';
export { countStepFrames, stepAtFrame } from '../scene/graph/timeline.ts';
export { inheritedStyleOf, selectedChild } from '../scene/graph/walk.ts';
