/// <reference types="@webgpu/types" preserve="true" />
// The public interface. The commands and the viewer use nothing else. It never prints, and never ends the process.
export { ClusterError, GpuError, InputError, SortlastError, StorageError } from '../common/errors.ts';
export type { Box, Rect, Rgba, Vec3 } from '../common/geometry.ts';
export { workerColor } from '../common/palette.ts';
export type { FramePlan, Phase, PictureLayout, Span, Task } from '../common/plan.ts';
export type { Camera } from '../common/view.ts';
export * from '../compounds/index.ts';
export { findSlots, type WorkerInfo } from '../coordinator/index.ts';
export type { DataArray, TransferPoint } from '../scene/asset.ts';
export { cameraOnPath, orbited } from '../scene/graph/camera.ts';
export { VIEW_NAMES, type ViewName } from '../scene/graph/framing.ts';
export { COLORMAPS, DEFAULT_BACKGROUND, ROOT, SceneGraph } from '../scene/graph/index.ts';
export type { Edit, Keyframe, NodeId, NodeState, Operation, SceneNode } from '../scene/graph/index.ts';
export type { SceneSettings, Snapshot } from '../scene/graph/index.ts';
export { settingsChangeSchema, stateChangeSchema } from '../scene/graph/schema.ts';
export type {
  NodeDescription,
  NodeStyle,
  SceneDescription,
  SettingsChange,
  StateChange,
} from '../scene/graph/schema.ts';
export type {
  CustomRenderer,
  DrawRequest,
  Field,
  Rays,
  RendererModule,
  RendererSetup,
} from '../worker/custom/contract.ts';
export type { MeshData, VolumeData } from './arrays.ts';
export type { Cluster, FilmOptions, Picked, RenderOptions, Stats } from './cluster.ts';
export { describe, type DescribeOptions, type Description, type VolumeDescription } from './describe.ts';
export type { Listener, SortlastEvent } from './events.ts';
export { formatOf, type PictureFormat } from './formats.ts';
export type { Activity, EncodeOptions, Frame } from './frame.ts';
export type { Quality } from './governor.ts';
export type { NodeInfo } from './inspect.ts';
export { labelOf } from './label.ts';
export { launch, type ClusterOptions, type LaunchOptions } from './launch.ts';
export { checkChoice, readConfig, type Choice, type Setup } from './planning.ts';
export { Scene, type AddOptions, type SceneOptions } from './scene.ts';
export { checkView, filmLengthOf, type ViewOptions } from './view.ts';
export { writeWhole } from './write.ts';
