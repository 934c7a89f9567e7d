// What browsers and the server say to each other. Messages are JSON; one that has a picture is followed by its bytes.
import type { Box, Rgba, Vec3 } from '../common/geometry.ts';
import type { Phase } from '../common/plan.ts';
import type { Camera, PlacedView } from '../common/view.ts';
import type {
  Category,
  DataArray,
  GridInfo,
  Change,
  Edit,
  NodeId,
  NodeState,
  Operation,
  PartTreeNode,
  Primitive,
  Snapshot,
  TransferPoint,
  ViewName,
} from '../library/replica.ts';
import type { LockKey } from './locks.ts';

/** Identifies a connected browser. It counts from 1, and is never reused. */
export type PeerId = number;

/** What one browser looks at. */
export interface Viewpoint {
  camera: Camera;
  size: [number, number];
  /** The picture's pixels to one CSS pixel. Default: 1. */
  pixelRatio?: number;
  step: number;
  tint: boolean;
}

export interface ClusterChoice {
  transparency?: string;
  compositing?: string;
  layout?: string;
}

export interface NodeDetails {
  counts: Record<Primitive, number>;
  /** Its colour, if it is a surface. */
  color?: Vec3;
  /** The array that is shown through a colour map, and the values at the map's ends. */
  mapped?: { name: string; range: [number, number] };
  categories?: Required<Category>[];
  arrays: DataArray[];
  /** Around what its own files show, in their coordinates. */
  bounds?: Box;
  partTree: PartTreeNode[];
  /** Set if the node has an interior to look at. */
  grid?: GridInfo;
  volume?: { range: [number, number]; histogram: number[]; transfer: TransferPoint[]; unitDistance: number };
}

export interface PickResult {
  node: NodeId;
  /** Which triangle, line or point of the node. A custom renderer has none. */
  primitive?: number;
  /** The path of the named part that it belongs to, if any. */
  partPath?: string;
  /** The array that colours it, and the value there. */
  array?: string;
  value?: number;
  point: Vec3;
}

/** The remote procedure calls that a browser can make. */
export interface RemoteCalls {
  /** A camera that frames the scene from a side or, without one, the scene's own. An empty scene has no bounds. */
  fitScene: {
    params: { size: [number, number]; side?: ViewName; camera?: Partial<Camera> };
    result: { camera: Camera; sceneUp: Vec3; bounds?: Box };
  };
  bounds: { params: Record<string, never>; result: Box | undefined };
  /** With `change`, it describes the node as that would leave it. */
  inspect: { params: { node: NodeId; change?: Change<NodeState> }; result: NodeDetails };
  pick: { params: { viewpoint: Viewpoint; pixel: [number, number] }; result: PickResult | undefined };
  reconfigure: { params: Change<ClusterChoice>; result: void };
  /** The reply comes with a PNG. */
  picture: { params: { viewpoint: Viewpoint; samples: number }; result: void };
  /** The server chooses the files, and replies with their paths. `film` is there if the scene has one. */
  save: { params: Pick<Viewpoint, 'camera' | 'step'>; result: { still: string; film?: string } };
}

export type CallMethod = keyof RemoteCalls;
export type CallRequest = {
  [T in CallMethod]: { type: 'call'; id: number; method: T; params: RemoteCalls[T]['params'] };
}[CallMethod];

/** Each request replaces the locks that its author holds. */
export type EditRequest =
  /** The edits are made together, and lock what they touch. With `continues`, they join the last step of undo. */
  | { type: 'edit'; edits: Edit[]; continues?: boolean }
  | { type: 'lock'; lock: LockKey }
  | { type: 'release' }
  | { type: 'undo' | 'redo' };

export interface ViewRequest {
  type: 'view';
  /** Counts the views. A frame carries the serial of the view that it shows. */
  serial: number;
  viewpoint: Viewpoint;
  /** Where the time slider stands. */
  frame: number;
  /** Whether frames should come with their timeline. */
  timeline: boolean;
}

export type ClientMessage =
  | EditRequest
  | CallRequest
  | ViewRequest
  /** While a pointer is down or a film plays, a pause does not count as idle, so no exact frame is started. */
  | { type: 'hold'; held: boolean }
  /** Makes the wall follow this browser's camera and time, or stop doing so. */
  | { type: 'steer'; steers: boolean }
  /** A wall's display has decoded this frame, and waits for `swap`. */
  | { type: 'ready'; frame: number }
  /** Acknowledges a frame. */
  | { type: 'shown' }
  /** A heartbeat. */
  | { type: 'alive' };

export type SessionMessage =
  | { type: 'snapshot'; self: PeerId; snapshot: Snapshot }
  | { type: 'operations'; operations: readonly Operation[] }
  | { type: 'editResult'; refusal?: string }
  /** What this browser can undo and redo, and why its last attempt failed. */
  | { type: 'history'; canUndo: boolean; canRedo: boolean; refusal?: string }
  | { type: 'presence'; peers: PeerId[]; owners: [LockKey, PeerId][] };

export interface TimelineLane {
  channel: string;
  worker: number;
  /** Times count from the start of the frame. */
  spans: { phase: Phase; startMs: number; endMs: number }[];
}

/** What a frame was drawn from. */
export interface FrameOrigin extends Pick<ViewRequest, 'serial' | 'frame'> {
  sceneVersion: number;
  clusterRevision: number;
}

export interface FrameFailure extends FrameOrigin {
  type: 'frameFailed';
  message: string;
}

export interface FrameMessage extends FrameOrigin {
  type: 'frame';
  /** Full detail, and sent without loss. */
  exact: boolean;
  /** The picture's height in pixels, and the projection of each display in it. */
  height: number;
  views: PlacedView[];
  drawMs: number;
  /** What the workers sent each other. */
  tileBytes: number;
  lanes: TimelineLane[];
}

export interface ClusterMessage {
  type: 'cluster';
  /** Rises with each change of the strategy, the layout or the workers. */
  revision: number;
  /** With a config: the size of its joined picture, and the names of its displays. */
  wall?: { size: [number, number]; displays: string[] };
  workers: {
    number: number;
    name: string;
    state: string;
    restarts: number;
    host: string;
    pid: number;
    adapter: string;
  }[];
  choice: ClusterChoice;
  choices: Record<keyof ClusterChoice, readonly string[]>;
}

export interface EventMessage {
  type: 'event';
  kind: 'joined' | 'lost' | 'warning';
  message: string;
}

export type WallMessage =
  /** It comes with the display's pixels, unless there is a `problem`. */
  { type: 'wallFrame'; frame: number; problem?: string } | { type: 'swap'; frame: number };

export type ServerMessage =
  | WallMessage
  | FrameFailure
  | { type: 'steering'; peer?: PeerId }
  /** A heartbeat. */
  | { type: 'alive' }
  /** The last message. */
  | { type: 'ended'; message: string }
  | SessionMessage
  | FrameMessage
  | ClusterMessage
  | EventMessage
  | { type: 'welcome'; title: string; colormaps: readonly string[]; background: Rgba }
  | { type: 'reply'; id: number; result?: unknown; error?: string };

/** `attached` announces that the next message is the bytes of a picture. */
export type ServerEnvelope = ServerMessage & { attached?: boolean };
