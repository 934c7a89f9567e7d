// The scene as plain data. Every value here survives JSON unchanged, so that replicas can be anywhere.
import type { Box, Rgba, Vec3 } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { TransferPoint } from '../asset.ts';
import type { Displacement, Isosurface, Plane, Threshold } from '../fields/derivation.ts';
import type { ValueDistribution } from '../distribution.ts';
import type { Annotation, LegendSettings } from './figure.ts';
import type { ViewName } from './framing.ts';

export type NodeId = string;

/** The group that holds everything. It cannot be moved or deleted. */
export const ROOT: NodeId = 'root';

/** How many levels of nodes may lie below the root. */
export const DEPTH_MAX = 100;

/** The name of a colour map, or its colours, evenly spaced. */
export type Colormap = string | Vec3[];

/** One value of an array that stands for a kind of thing, such as a material, and not for an amount. */
export interface Category {
  value: number;
  name?: string;
  color?: Vec3;
}

/** What is known of a node's files before they are read. */
interface FileTraits {
  /** Set if they may hold solid cells, which show their cut where a plane clips them. */
  solid?: boolean;
}

/** Set on a sequence that shows a running simulation; see `../streams/player.ts`. */
interface StreamTraits {
  stream?: string;
  /** The step that decides the framing and the ranges. */
  reference?: string[];
}

/** What a node is. It never changes. */
export type NodeContent =
  | { kind: 'group' | 'switch' | 'lod' | 'billboard' }
  /**
   * `path` is absolute, or the name given to data from memory. `times` is set if the file holds several steps, and
   * `converted` if the file by itself would show as the other kind.
   */
  | ({ kind: 'model' | 'volume'; path: string; times?: number[]; converted?: boolean } & FileTraits)
  /** Each step shows its files together. `collection` is the `.pvd` file that lists them and gives their `times`. */
  | ({ kind: 'sequence'; steps: string[][]; times?: number[]; collection?: string } & FileTraits & StreamTraits)
  /** `module` is a URL, and `bounds` is in the node's coordinates. */
  | { kind: 'custom'; module: string; options?: unknown; bounds: Box; transparent: boolean };

/** What can be edited on a node. */
export interface NodeState {
  name?: string;
  /** False hides the node and all below it. */
  visible?: boolean;
  /** A node is scaled, then rotated (axis and degrees), then translated. */
  scale?: number | Vec3;
  rotate?: [number, number, number, number];
  translate?: Vec3;
  /** Replaces the file's colours. Like the next three, it holds below the node until it is set again. */
  color?: Vec3;
  unlit?: boolean;
  /** The width of points and lines in pixels. */
  pointSize?: number;
  /** Draws points as spheres and lines as tubes, in the node's units. A number holds below the node too. */
  radius?: number | { array: string; scale?: number };
  /** Draws points as lamps: unlit, through any haze, and with a `radius` never smaller than `pointSize`. */
  lightPoints?: boolean;
  colormap?: Colormap;
  /** Multiplies the opacity of the node and of all below it. */
  opacity?: number;
  /** The array of the node's files to show, and its values at the two ends of the colour map. */
  array?: string;
  range?: [number, number];
  /** Shown in place of the length of the array's vectors. */
  component?: number | 'x' | 'y' | 'z';
  log?: boolean;
  /** Widens the range so that zero is in its middle. */
  symmetric?: boolean;
  /** Gives each value a colour of its own. */
  categories?: true | Category[];
  transfer?: TransferPoint[];
  /** The length of path, in world units, that the transfer function's opacities are for. */
  unitDistance?: number;
  /** Lights a volume by its gradient. */
  shaded?: boolean;
  /** How an image's values are taken between its samples. */
  interpolation?: 'linear' | 'nearest';
  /** With either of these, only they show. They are taken of the displaced cells that pass the threshold. */
  slice?: Plane | Plane[];
  isosurface?: Isosurface;
  threshold?: Threshold;
  displace?: Displacement;
  /** Draws lines over surfaces: along their creases and borders, or along every cell's edges. */
  edges?: 'feature' | 'all';
  /** In the node's coordinates. They clip all below the node too. */
  clip?: Plane | Plane[];
  /** Whether a clipping plane's cut is closed. It holds below the node. Default: only that of solid cells. */
  cap?: boolean;
  /** Shows a sequence's files as surfaces or as volumes. Default: each as what it is. */
  as?: 'model' | 'volume';
  /** Styles for the named parts of the node's files, by name, path or wildcard. */
  parts?: Record<string, PartStyle>;
  /** Which child a switch shows, from 0. */
  selected?: number;
  /** The distances from the eye at which an lod node goes from each child to the next. */
  distances?: number[];
  /** The length of the stretch around each of those distances over which one child fades into the next. */
  fade?: number;
  /** The axis about which a billboard turns. Without one it turns freely. */
  axis?: Vec3;
}

/** Its opacity multiplies the node's, and the rest replaces the node's. */
export type PartStyle = Pick<NodeState, 'visible' | 'color' | 'opacity' | 'unlit' | 'pointSize'>;

const ARRAY_KEYS = [
  'array',
  'component',
  'range',
  'log',
  'symmetric',
  'categories',
  'interpolation',
  'slice',
  'isosurface',
];
const FILTER_KEYS = ['threshold', 'displace', 'edges'];
const VOLUME_KEYS = [...ARRAY_KEYS, ...FILTER_KEYS, 'transfer', 'unitDistance', 'shaded'];

/** The keys of the state that only some kinds of node accept. */
const KEYS_OF_KIND: Record<NodeContent['kind'], readonly string[]> = {
  group: [],
  custom: [],
  model: [...ARRAY_KEYS, ...FILTER_KEYS, 'parts'],
  volume: VOLUME_KEYS,
  sequence: [...VOLUME_KEYS, 'parts', 'as'],
  switch: ['selected'],
  lod: ['distances', 'fade'],
  billboard: ['axis'],
};

const SPECIAL_KEYS = new Set(Object.values(KEYS_OF_KIND).flat());

export const acceptsKey = (kind: NodeContent['kind'], key: string): boolean =>
  !SPECIAL_KEYS.has(key) || KEYS_OF_KIND[kind].includes(key);

/** An array's values over all files and steps that share its name. */
export interface ResolvedArray {
  name: string;
  range: [number, number];
  /** On surfaces: the few least and greatest distinct values, as `ValueRangeFinder` gives them. */
  extremes?: number[];
  /** Set if the node shows the array as a volume. */
  distribution?: ValueDistribution;
}

/** What a node takes from the rest of the scene; see `resolve.ts`. */
export interface ResolvedState {
  arrays: ResolvedArray[];
  /** Scales by 1 or -1 on each axis, from the patient space of the node's files to the scene's. */
  mirror?: Vec3;
}

export interface SceneNode {
  readonly id: NodeId;
  /** Absent on the root. */
  readonly parent?: NodeId;
  readonly children: readonly NodeId[];
  readonly content: NodeContent;
  readonly state: Readonly<NodeState>;
  /** Set only in the graphs that are drawn, and never in the one that is edited. */
  readonly resolved?: ResolvedState;
}

export interface Keyframe extends Camera {
  frame: number;
}

export interface SceneSettings {
  background?: Rgba;
  /** What it leaves out is chosen to frame the scene. */
  camera?: Partial<Camera>;
  /** The side from which a camera without a position frames the scene. */
  view?: ViewName;
  /** A camera path, sorted by frame. */
  keyframes?: Keyframe[];
  /** Holds every sequence at this step, whatever the frame. */
  step?: number;
  /** How many frames each time step lasts. Below 1, steps are skipped. */
  framesPerStep?: number;
  /** Only points p with normal · p <= offset are drawn. */
  clip?: Plane | Plane[];
  /** Colours fade into `color`, by default the background, between two distances from the eye. */
  haze?: { color?: Vec3; start: number; end: number };
  /** A light's direction is from the scene to the light, in the world. */
  lighting?: { shadows?: boolean; occlusion?: boolean; lights?: { direction: Vec3; color?: Vec3 }[] };
  /** False leaves out the legends of colour maps. */
  legend?: boolean | LegendSettings;
  annotations?: Annotation[];
}

/** New values for some keys. Null takes a key back to its default. */
export type Change<T> = { [Key in keyof T]?: T[Key] | null };

/** `index` is a position among the parent's children; by default the last. */
export type Edit =
  | { op: 'create'; id: NodeId; parent: NodeId; index?: number; content: NodeContent; state: NodeState }
  | { op: 'set'; id: NodeId; state: Change<NodeState> }
  | { op: 'reparent'; id: NodeId; parent: NodeId; index?: number }
  | { op: 'delete'; id: NodeId }
  | { op: 'settings'; settings: Change<SceneSettings> };

/** An edit, numbered by the version of the graph that it makes. */
export type Operation = Edit & { version: number };

export interface Snapshot {
  version: number;
  settings: SceneSettings;
  nodes: SceneNode[];
}
