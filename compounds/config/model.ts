// A config as plain data. It keeps what changes the picture or where work runs; the rest of a file is checked and dropped.
import type { Vec3 } from '../../common/geometry.ts';
import type { Content } from '../../common/plan.ts';
import type { Transparency } from '../strategies/index.ts';

export const EYES = ['cyclop', 'left', 'right'] as const;
export type EyeName = (typeof EYES)[number];

/** The values of a compound's `task` key. */
export const CHANNEL_OPS = ['clear', 'draw', 'assemble', 'readback'] as const;
export type ChannelOpKind = (typeof CHANNEL_OPS)[number];

export const MASK_COLORS = ['red', 'green', 'blue'] as const;
export type MaskColor = (typeof MASK_COLORS)[number];

export type Pair = [number, number];
/** `[x y width height]` from the bottom left corner with y up, in fractions unless said otherwise. */
export type ConfigViewport = [number, number, number, number];
export const FULL_VIEWPORT: ConfigViewport = [0, 0, 1, 1];

/** A position in a config's text. Both numbers count from 1. Generated compounds have none. */
export interface SourceLocation {
  line: number;
  column: number;
}

export interface Finding {
  severity: 'error' | 'warning';
  message: string;
  location?: SourceLocation;
}

export interface ConfigNode {
  name: string;
  /** Whether it is the `appNode`: the host of the process that loaded the file. */
  isApplication: boolean;
  host?: string;
  launchCommand?: string;
  launchQuote?: string;
  launchTimeoutMs?: number;
}

export interface Pipe {
  name: string;
  node: ConfigNode;
  device?: number;
  /** In pixels. */
  viewport?: ConfigViewport;
}

/** Its viewport, like a channel's, is in pixels if its width or height is over 1. */
export interface ConfigWindow {
  name: string;
  pipe: Pipe;
  viewport: ConfigViewport;
  fullscreen: boolean;
}

export interface ConfigChannel {
  name: string;
  window: ConfigWindow;
  viewport: ConfigViewport;
  /** Set on the copies of a segment's channel that each show one view: the destination channels. */
  shows?: SegmentView;
}

/** The overlap of a segment and a view. */
export interface SegmentView {
  canvas: ConfigCanvas;
  segment: CanvasSegment;
  layout: ConfigLayout;
  view: LayoutView;
}

export type DestinationChannel = ConfigChannel & { shows: SegmentView };

/** With none of its measures given, a wall or a projection follows the camera. */
export type FrustumSpec =
  | { kind: 'wall'; bottomLeft?: Vec3; bottomRight?: Vec3; topLeft?: Vec3; location?: SourceLocation }
  | { kind: 'projection'; origin?: Vec3; distance?: number; fov?: Pair; hpr?: Vec3; location?: SourceLocation };

export interface Observer {
  name: string;
  eyes: Record<EyeName, Vec3>;
  focusDistance: number;
  /** Whether the plane of zero parallax is moved to `focusDistance`. */
  focuses: boolean;
}

export interface LayoutView {
  name: string;
  viewport: ConfigViewport;
  stereo: boolean;
  observer?: Observer;
  frustum?: FrustumSpec;
}

export interface ConfigLayout {
  name: string;
  views: LayoutView[];
}

export interface CanvasSegment {
  name: string;
  channel?: ConfigChannel;
  viewport: ConfigViewport;
  eyes: EyeName[];
  frustum?: FrustumSpec;
}

export interface ConfigCanvas {
  name: string;
  /** The first is shown by default. `undefined` is `layout OFF`. */
  layouts: (ConfigLayout | undefined)[];
  segments: CanvasSegment[];
  frustum?: FrustumSpec;
}

/** An `inputframe` or an `outputframe`. */
export interface FrameSpec {
  name: string;
  viewport?: ConfigViewport;
  zoom?: Pair;
  location?: SourceLocation;
}

/** A width and a height in pixels, or a fraction of the range. */
export type Granularity = Pair | number;

export interface TileQueue {
  name: string;
  size: Granularity;
}

export type SplitMode = '2D' | 'VERTICAL' | 'HORIZONTAL' | 'DB';

/** A `load_equalizer` or a `tree_equalizer`. */
export interface SplitEqualizer {
  kind: 'load' | 'tree';
  mode: SplitMode;
  damping: number;
  boundary?: Granularity;
  resistance?: Granularity;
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
  | SplitEqualizer
  | ResolutionEqualizer
  | { kind: 'tile'; size: Granularity }
  | { kind: 'view' | 'framerate' | 'monitor' };

export type StereoMode = 'AUTO' | 'ANAGLYPH' | 'PASSIVE' | 'QUAD';

export interface Compound {
  name?: string;
  location?: SourceLocation;
  channel?: ConfigChannel;
  viewport?: ConfigViewport;
  range?: Pair;
  pixel?: ConfigViewport;
  subpixel?: Pair;
  zoom?: Pair;
  period?: number;
  phase?: number;
  eyes?: EyeName[];
  ops?: ChannelOpKind[];
  content?: Content;
  transparency?: Transparency;
  frustum?: FrustumSpec;
  stereoMode?: StereoMode;
  leftMask?: MaskColor[];
  rightMask?: MaskColor[];
  children: Compound[];
  inputs: FrameSpec[];
  outputs: FrameSpec[];
  equalizers: Equalizer[];
  outputQueue?: TileQueue;
  inputQueue?: TileQueue;
}

export interface Config {
  fileName: string;
  latency: number;
  robust: boolean;
  eyeBase: number;
  nodes: ConfigNode[];
  pipes: Pipe[];
  windows: ConfigWindow[];
  /** The declared channels, and the destination channels that the canvases add. */
  channels: ConfigChannel[];
  observers: Observer[];
  layouts: ConfigLayout[];
  canvases: ConfigCanvas[];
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

export const createCompound = (fields: Partial<Compound> = {}): Compound => ({
  children: [],
  inputs: [],
  outputs: [],
  equalizers: [],
  ...fields,
});

export const eyePositions = (base: number): Record<EyeName, Vec3> => ({
  cyclop: [0, 0, 0],
  left: [-base / 2, 0, 0],
  right: [base / 2, 0, 0],
});

export const isDestination = (channel: ConfigChannel): channel is DestinationChannel => channel.shows !== undefined;

/** The topmost compounds that have a channel. Each comes as a list: itself, its parent, and so on up to its root. */
export function destinationCompounds(compounds: Compound[], above: Compound[] = []): [Compound, ...Compound[]][] {
  return compounds.flatMap((compound): [Compound, ...Compound[]][] =>
    compound.channel ? [[compound, ...above]] : destinationCompounds(compound.children, [compound, ...above]),
  );
}

export function describeFinding(fileName: string, { location, message }: Omit<Finding, 'severity'>): string {
  return `${fileName}${location ? `:${location.line}:${location.column}` : ''}: ${message}`;
}
