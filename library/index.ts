/// <reference types="@webgpu/types" preserve="true" />
// The public interface. The commands and the viewer are built on it. It never prints, and never ends the process.
export { ClusterError, GpuError, InputError, SortlastError, StorageError } from '../common/errors.ts';
export type { Box, Rect, Rgba, Vec3 } from '../common/geometry.ts';
export { workerColor } from '../common/palette.ts';
export type { FramePlan, Phase, PictureLayout, Span, Task } from '../common/plan.ts';
export type { Camera } from '../common/view.ts';
export { checkConfig, configOf, describeFinding, parseConfig, printConfig } from '../compounds/index.ts';
export { COMPOSITINGS, graphOfOutline, outlineOf, printOutline, TRANSPARENCIES } from '../compounds/index.ts';
export type { Compositing, Config, Finding, Outline, Transparency } from '../compounds/index.ts';
export type { WorkerInfo } from '../coordinator/index.ts';
export type { TransparentContent } from '../scene/content-size.ts';
export type { DataArray } from '../scene/asset.ts';
export { orbited } from '../scene/graph/camera.ts';
export { VIEW_NAMES } from '../scene/graph/framing.ts';
export { COLORMAPS, DEFAULT_BACKGROUND } from '../scene/graph/index.ts';
export type { PartTreeNode } from '../scene/graph/part-tree.ts';
export { settingsChangeSchema, stateChangeSchema } from '../scene/graph/schema.ts';
export type {
  NodeDescription,
  NodeStyle,
  PartStyleChange,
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
} from '../render/custom/contract.ts';
export type { MeshData, VolumeData } from '../scene/loading/from-arrays.ts';
export type { QueryRay, RayHit } from './rays.ts';
export type { Cluster, Picked, Stats } from './cluster.ts';
export type { FilmOptions, RenderOptions } from './render-options.ts';
export { describe, type DescribeOptions, type Description, type VolumeDescription } from './describe.ts';
export type { Listener, SortlastEvent } from './events.ts';
export { choosePictureFormat, type PictureFormat } from '../image/formats.ts';
export type { Raster } from '../image/raster.ts';
export { isVideoPath } from '../image/video.ts';
export { checkVideo, VideoWriter, type VideoOptions } from './video.ts';
export type { Activity, EncodeOptions, Frame } from './frame.ts';
export type { Quality } from '../compounds/equalizers/quality.ts';
export type { NodeInfo } from '../scene/graph/inspect.ts';
export { isWholePicture, labelOf } from '../image/label.ts';
export { findSlots, launch, type ClusterOptions, type LaunchOptions } from './launch.ts';
export { checkChoice, readConfig, type Choice, type Setup } from './planning.ts';
export * from './replica.ts';
export { Scene, type AddOptions, type SceneOptions } from './scene.ts';
export { checkView, filmLengthOf, type ViewOptions } from './view.ts';
