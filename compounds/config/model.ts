// A config as plain data. It keeps what changes the picture or where work runs; the rest of a file is checked and dropped.
import type { Vec3 } from '../../common/geometry.ts';
import type { Content } from '../../common/plan.ts';

export const TRANSPARENCIES = ['serial', 'tiled', 'ranged', 'channels', 'layered'] as const;
export type Transparency = (typeof TRANSPARENCIES)[number];

export const EYES = ['cyclop', 'left', 'right'] as const;
export type Eye = (typeof EYES)[number];

export const CHORES = ['clear', 'draw', 'assemble', 'readback'] as const;
export type Chore = (typeof CHORES)[number];

export const COLORS = ['red', 'green', 'blue'] as const;
export type Color = (typeof COLORS)[number];

export type Pair = [number, number];
/** `[x y width height]` from the bottom left corner with y up, in fractions unless said otherwise. */
export type Viewport = [number, number, number, number];
export const FULL: Viewport = [0, 0, 1, 1];

/** Both count from 1. Generated parts have none. */
export interface Place {
  line: number;
  column: number;
}

export interface Finding {
  severity: 'error' | 'warning';
  message: string;
  place?: Place;
}

export interface Node {
  name: string;
  /** The process that loaded the file. */
  isApplication: boolean;
  host?: string;
  launchCommand?: string;
  launchQuote?: string;
  launchTimeoutMs?: number;
}

export interface Pipe {
  name: string;
  node: Node;
  device?: number;
  /** In pixels. */
  viewport?: Viewport;
}

/** Its viewport, like a channel's, is in pixels if its width or height is over 1. */
export interface Window {
  name: string;
  pipe: Pipe;
  viewport: Viewport;
  fullscreen: boolean;
}

export interface Channel {
  name: string;
  window: Window;
  viewport: Viewport;
  /** Set on the copies of a segment's channel that each show one view: the destination channels. */
  shows?: Showing;
}

export interface Showing {
  canvas: Canvas;
  segment: Segment;
  layout: Layout;
  view: LayoutView;
}

export type Destination = Channel & { shows: Showing };

/** With none of its measures given, a wall or a projection follows the camera. */
export type Frustum =
  | { kind: 'wall'; bottomLeft?: Vec3; bottomRight?: Vec3; topLeft?: Vec3; place?: Place }
  | { kind: 'projection'; origin?: Vec3; distance?: number; fov?: Pair; hpr?: Vec3; place?: Place };

export interface Observer {
  name: string;
  eyes: Record<Eye, Vec3>;
  focusDistance: number;
  /** Whether the plane of zero parallax is moved to `focusDistance`. */
  focuses: boolean;
}

export interface LayoutView {
  name: string;
  viewport: Viewport;
  stereo: boolean;
  observer?: Observer;
  frustum?: Frustum;
}

export interface Layout {
  name: string;
  views: LayoutView[];
}

export interface Segment {
  name: string;
  channel?: Channel;
  viewport: Viewport;
  eyes: Eye[];
  frustum?: Frustum;
}

export interface Canvas {
  name: string;
  /** The first is shown by default. `undefined` is `layout OFF`. */
  layouts: (Layout | undefined)[];
  segments: Segment[];
  frustum?: Frustum;
}

export interface Frame {
  name: string;
  viewport?: Viewport;
  zoom?: Pair;
  place?: Place;
}

/** Pixels of the picture, or a fraction of the range. */
export type Step = Pair | number;

export interface Queue {
  name: string;
  size: Step;
}

export type SplitMode = '2D' | 'VERTICAL' | 'HORIZONTAL' | 'DB';

export interface SplitEqualizer {
  kind: 'load' | 'tree';
  mode: SplitMode;
  damping: number;
  boundary?: Step;
  resistance?: Step;
  assembleOnlyLimit?: number;
  /** No child's range grows past this many times an even share. */
  shareLimit?: number;
}

export interface ResolutionEqualizer {
  kind: 'DFR';
  framerate: number;
  damping: number;
}

export type Equalizer =
  SplitEqualizer | ResolutionEqualizer | { kind: 'tile'; size: Step } | { kind: 'view' | 'framerate' | 'monitor' };

export type StereoMode = 'AUTO' | 'ANAGLYPH' | 'PASSIVE' | 'QUAD';

export interface Compound {
  name?: string;
  place?: Place;
  channel?: Channel;
  viewport?: Viewport;
  range?: Pair;
  pixel?: Viewport;
  subpixel?: Pair;
  zoom?: Pair;
  period?: number;
  phase?: number;
  eyes?: Eye[];
  chores?: Chore[];
  content?: Content;
  transparency?: Transparency;
  frustum?: Frustum;
  stereoMode?: StereoMode;
  leftMask?: Color[];
  rightMask?: Color[];
  children: Compound[];
  inputs: Frame[];
  outputs: Frame[];
  equalizers: Equalizer[];
  outputQueue?: Queue;
  inputQueue?: Queue;
}

export interface Config {
  fileName: string;
  latency: number;
  robust: boolean;
  eyeBase: number;
  nodes: Node[];
  pipes: Pipe[];
  windows: Window[];
  /** The declared channels, and the destination channels that the canvases add. */
  channels: Channel[];
  observers: Observer[];
  layouts: Layout[];
  canvases: Canvas[];
  compounds: Compound[];
  /** What the parser passed over. */
  warnings: Finding[];
}

export const emptyConfig = (fileName: string): Config => ({
  fileName,
  latency: 1,
  robust: true,
  eyeBase: 0.05,
  nodes: [],
  pipes: [],
  windows: [],
  channels: [],
  observers: [],
  layouts: [],
  canvases: [],
  compounds: [],
  warnings: [],
});

export const compoundOf = (fields: Partial<Compound> = {}): Compound => ({
  children: [],
  inputs: [],
  outputs: [],
  equalizers: [],
  ...fields,
});

export const eyesOf = (base: number): Record<Eye, Vec3> => ({
  cyclop: [0, 0, 0],
  left: [-base / 2, 0, 0],
  right: [base / 2, 0, 0],
});

export const isDestination = (channel: Channel): channel is Destination => channel.shows !== undefined;

/** The topmost compounds that have a channel, each with the compounds above it, the nearest first. */
export function destinationCompounds(compounds: Compound[], above: Compound[] = []): [Compound, ...Compound[]][] {
  return compounds.flatMap((compound): [Compound, ...Compound[]][] =>
    compound.channel ? [[compound, ...above]] : destinationCompounds(compound.children, [compound, ...above]),
  );
}

export function describeFinding(fileName: string, { place, message }: Omit<Finding, 'severity'>): string {
  return `${fileName}${place ? `:${place.line}:${place.column}` : ''}: ${message}`;
}
