// A frame as plain data: tasks that each run on one worker and make one tile from the tiles of earlier tasks.
import type { Axis, Box, Matrix, Rect, Rgba, Vec3 } from './geometry.ts';
import type { Camera, View } from './view.ts';

export type Content = 'opaque' | 'transparent' | 'all';

/** Which planes of an opaque tile are read: its colours, its depths and places, or all. Other tiles are read whole. */
export type TilePlanes = 'all' | 'color' | 'depth';

/** The part of an earlier task's tile that a task reads. */
export interface TaskInput {
  task: number;
  rect: Rect;
  /** The id of the send that brings it, if that task runs on another worker. */
  send?: number;
}

export const TILES_PER_SEND_MAX = 4;

/** One message from worker to worker. It leaves when all of its tiles are made. */
export interface TileSend {
  /** Its index in the plan. */
  id: number;
  from: number;
  to: number;
  /** It has `rect` of the tiles of `tileCount` consecutive tasks, from `task` on. Several are samples of one tile. */
  task: number;
  tileCount: number;
  rect: Rect;
  planes: TilePlanes;
}

interface TaskBase {
  /** Its index in the plan. Inputs always have lower ones. */
  id: number;
  worker: number;
  /** For people, in traces and reports; it also tells a worker which of its earlier draws this one resembles. */
  channel: string;
  /** The rectangle of the tile that it makes. */
  rect: Rect;
  inputs: TaskInput[];
  /** A task that must finish first, although none of its pixels are read. */
  after?: TaskInput;
}

/**
 * | content       | makes     | draws                                                                        |
 * | ------------- | --------- | ---------------------------------------------------------------------------- |
 * | `opaque`      | `opaque`  | whole pages whose centre is in the box, so its pixels may leave the box       |
 * | `transparent` | `flat`    | fragments and volume samples in the box that the inputs do not hide           |
 * | `all`         | `flat`    | both kinds, clipped to the box                                               |
 * | `layered` set | `layered` | that content's surfaces unblended, from the pages in `range`; no volume      |
 *
 * Inputs are opaque tiles on the same grid, of which only depth and place are read.
 */
export interface DrawTask extends TaskBase {
  kind: 'draw';
  content: Content;
  view: View;
  box: Box;
  /** Its share of the content. Only a layered draw selects by it: pages in scene order, wherever they lie. */
  range: [number, number];
  layered: boolean;
  /** Planes that are not named may be left empty. */
  planes: TilePlanes;
}

/** Depth compositing of opaque tiles, in any order. With a layered input, all are merged by depth into a layered tile. */
export interface MergeTask extends TaskBase {
  kind: 'merge';
  planes: TilePlanes;
}

/** Alpha compositing (the over operator) into a flat tile. Inputs of any kind are listed back to front; disjoint ones are simply joined. */
export interface BlendTask extends TaskBase {
  kind: 'blend';
}

/** Moves one tile of any kind to a finer grid: pixel (i, j) goes to offset + (i, j) × stride, if that is in `rect`. */
export interface SpreadTask extends TaskBase {
  kind: 'spread';
  offset: [number, number];
  stride: [number, number];
}

/** Filters `from`, on the one input's grid, onto `to`, and keeps what lies in `rect`. Makes a flat tile. */
export interface ResizeTask extends TaskBase {
  kind: 'resize';
  from: Rect;
  to: Rect;
}

/** The weighted mean of finished samples of the same pixels, as a flat tile. Weights add up to 1. */
export interface AverageTask extends TaskBase {
  kind: 'average';
  weights: number[];
}

/** Puts each input over the background, and writes its red (1), green (2) and blue (4) as its mask says, onto black. */
export interface AnaglyphTask extends TaskBase {
  kind: 'anaglyph';
  masks: number[];
  background: Rgba;
}

/** Blends its inputs, back to front, over the background, and delivers the pixels that they cover as 8-bit RGBA. */
export interface PresentTask extends TaskBase {
  kind: 'present';
  background: Rgba;
  /** Which of the plan's pictures it belongs to, and where the corner of `rect` lands in that picture's `rect`. */
  picture: number;
  at: [number, number];
}

/** Reports the nearest surface in the one pixel of its inputs, which are opaque or layered. */
export interface ProbeTask extends TaskBase {
  kind: 'probe';
  view: View;
}

export type Task =
  DrawTask | MergeTask | BlendTask | SpreadTask | ResizeTask | AverageTask | AnaglyphTask | PresentTask | ProbeTask;

/** What one destination channel shows to one eye, or to both in an anaglyph. */
export interface PictureLayout {
  /** Unique in the plan: the channel's name, with the view or eye added where needed. */
  name: string;
  /** Its place in the joined picture. */
  rect: Rect;
}

export interface FramePlan {
  /** The size of the joined picture. */
  width: number;
  height: number;
  pictures: PictureLayout[];
  /** The least time from showing this frame to showing the next, where a config asks for an even pace. */
  intervalMs?: number;
  /** Set if a DFR equalizer has changed the resolution of some part. */
  resampled?: boolean;
  tasks: Task[];
  sends: TileSend[];
}

/** What the planner may ask about the scene: how much work it is, and where that work lies. */
export interface CostModel {
  bounds: Box;
  hasVolumes: boolean;
  /** How many picture pixels a point or line may reach past its bounds. */
  overhang: number;
  /** An estimate of the work in a content, in one unit for all; 0 only if there is none. */
  cost(content: Content): number;
  /**
   * A plane through `box` with `fraction` of its content's work on the lower side. It does not follow the camera, and
   * keeps the axis that the box was last cut on unless another is much better.
   */
  cut(box: Box, content: Content, fraction: number, previousAxis?: Axis): { axis: Axis; at: number };
  /** Finite bounds around the content inside `box`, or an empty box if none reaches into it. */
  extent(box: Box, content: Content): Box;
}

export interface FrameRequest {
  camera: Camera;
  background: Rgba;
  /** The joined picture's size. Default: the config's, else 1280x720. */
  size?: [number, number];
  /** Samples a pixel; 1 is the pixel's centre alone. */
  samples: number;
  /** Draws at this fraction of the resolution on each axis and enlarges the result; 1 is exact. */
  resolution: number;
  /** Multiplies the sizes of points, lines and lettering. Default: 1. */
  pixelRatio?: number;
  /** The error in picture pixels that a level of detail may have; 0 is exact. */
  errorPixels: number;
  /** Which step of its sequences the scene shows. */
  step: number;
  /** Gives each worker's draws a colour of its own. */
  tint: boolean;
  /** Leaves out the config's DFR equalizers. */
  fullResolution?: boolean;
  /** Moves the observer's eyes in front of the walls. */
  head?: Matrix;
  /** Plans only this part of the joined picture. */
  scissor?: Rect;
  /** Plans no picture, but a probe of this pixel of the joined picture. */
  pick?: [number, number];
  /** Also delivers the tile of every draw. */
  keepTiles?: boolean;
  /** Runs one task at a time in the whole cluster, so that workers that share a device do not slow each other. */
  alone?: boolean;
  /** Plans for only the first so many of the workers that are alive. */
  workers?: number;
}

/** `draw`, `readback` and `assemble` are work; `wait` is time for which a task lacked only its remote inputs. */
export type Phase = 'draw' | 'readback' | 'send' | 'wait' | 'assemble';

export interface Span {
  task: number;
  phase: Phase;
  /** On the coordinator's clock. */
  startMs: number;
  endMs: number;
  /** What a `send` put on the link; otherwise 0. */
  bytes: number;
  /** For a `draw`, on an adapter with timestamp queries: how long the GPU itself worked. */
  gpuMs?: number;
}

export interface PickHit {
  /** The surface's place in the scene; see `scene/render-list.ts`. */
  place: number;
  point: Vec3;
}

/** One GPU that the config asks for, and how to reach it. A worker's number is its slot's index. */
export interface WorkerSlot {
  name: string;
  /** Absent for a child of this process. */
  host?: string;
  device?: number;
  launchCommand?: string;
  launchQuote?: string;
  launchTimeoutMs?: number;
  /** No active compound uses it, so it is not started. It keeps its number, which another layout may need. */
  idle?: boolean;
}

/** Turns requests into plans. It keeps its task graphs and what its equalizers have measured, and has no socket, GPU or clock. */
export interface FramePlanner {
  readonly slots: readonly WorkerSlot[];
  readonly framesInFlight: number;
  /** Whether a run goes on without a lost worker. */
  readonly robust: boolean;
  /** `frame` counts from 1. Every task goes to one of `members`, which may lack slots or add numbers past them. */
  plan(frame: number, request: FrameRequest, costModel: CostModel, members: readonly number[]): FramePlan;
  /** Tells the equalizers what a plan that this planner made has cost. */
  observe(plan: FramePlan, spans: readonly Span[]): void;
}
