// What browsers and the server say to each other. Messages are JSON; one that has a picture is followed by its bytes.
import type { Box, Rgba, Vec3 } from '../common/geometry.ts';
import type { Phase } from '../common/plan.ts';
import type { Camera } from '../common/view.ts';
import type {
  DataArray,
  GridInfo,
  Change,
  Edit,
  NodeId,
  Operation,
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
  /** Whether an array is shown through a colour map. */
  mapped: boolean;
  arrays: DataArray[];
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
  frameScene: {
    params: { size: [number, number]; side?: ViewName; camera?: Partial<Camera> };
    result: { camera: Camera; bounds?: Box };
  };
  inspect: { params: { node: NodeId }; result: NodeDetails };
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

/** An edit locks what it touches for its author, who holds those locks until sending `release`. */
export type EditRequest = { type: 'edit'; edit: Edit } | { type: 'release' };

export interface ViewRequest {
  type: 'view';
  /** Counts the views. A frame carries the serial of the view that it shows. */
  serial: number;
  viewpoint: Viewpoint;
  /** The device pixel ratio. */
  density: number;
  /** Whether frames should come with their timeline. */
  timeline: boolean;
}

export type ClientMessage =
  | EditRequest
  | CallRequest
  | ViewRequest
  /** While a pointer is down or a film plays, a pause does not count as idle, so no exact frame is started. */
  | { type: 'hold'; held: boolean }
  /** Acknowledges a frame. */
  | { type: 'shown' }
  /** A heartbeat. */
  | { type: 'alive' };

export type SessionMessage =
  | { type: 'snapshot'; self: PeerId; snapshot: Snapshot }
  | { type: 'operations'; operations: readonly Operation[] }
  | { type: 'editResult'; refusal?: string }
  | { type: 'presence'; peers: PeerId[]; owners: [LockKey, PeerId][] };

export interface TimelineLane {
  channel: string;
  worker: number;
  /** Times count from the start of the frame. */
  spans: { phase: Phase; startMs: number; endMs: number }[];
}

export interface FrameMessage {
  type: 'frame';
  serial: number;
  sceneVersion: number;
  /** Full detail, and sent without loss. */
  exact: boolean;
  drawMs: number;
  /** What the workers sent each other. */
  tileBytes: number;
  lanes: TimelineLane[];
}

export interface ClusterMessage {
  type: 'cluster';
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
  kind: 'joined' | 'lost' | 'warning' | 'failure';
  message: string;
}

export type ServerMessage =
  | SessionMessage
  | FrameMessage
  | ClusterMessage
  | EventMessage
  | { type: 'welcome'; title: string; colormaps: readonly string[]; background: Rgba }
  | { type: 'reply'; id: number; result?: unknown; error?: string };

/** `attached` announces that the next message is the bytes of a picture. */
export type ServerEnvelope = ServerMessage & { attached?: boolean };
