// What browsers and the server say to each other. Messages are JSON; one that has a picture is followed by its bytes.
import type { Box, Rgba, Vec3 } from '../common/geometry.ts';
import type { Phase } from '../common/plan.ts';
import type { Camera } from '../common/view.ts';
import type {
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

/** Counts from 1, and is never used again. */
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
  /** What it is drawn in, if it is a surface. */
  color?: Vec3;
  /** Whether an array is shown through a colour map. */
  mapped: boolean;
  volume?: { range: [number, number]; histogram: number[]; transfer: TransferPoint[]; unitDistance: number };
}

export interface PickResult {
  node: NodeId;
  /** Which triangle, line or point of the node. A custom renderer has none. */
  primitive?: number;
  point: Vec3;
}

/** Each question that a browser can ask, and its answer. */
export interface RemoteCalls {
  /** Without a side, the scene's own camera. An empty scene has no bounds. */
  aim: {
    asks: { size: [number, number]; side?: ViewName; camera?: Partial<Camera> };
    gets: { camera: Camera; bounds?: Box };
  };
  inspect: { asks: { node: NodeId }; gets: NodeDetails };
  pick: { asks: { viewpoint: Viewpoint; pixel: [number, number] }; gets: PickResult | undefined };
  arrange: { asks: Change<ClusterChoice>; gets: void };
  /** The answer has a PNG. */
  picture: { asks: { viewpoint: Viewpoint; samples: number }; gets: void };
  /** The server chooses the files, and answers with their paths. `film` is there if the scene has one. */
  save: { asks: Pick<Viewpoint, 'camera' | 'step'>; gets: { still: string; film?: string } };
}

export type CallMethod = keyof RemoteCalls;
export type CallRequest = {
  [T in CallMethod]: { type: 'question'; id: number; topic: T; asks: RemoteCalls[T]['asks'] };
}[CallMethod];

/** An edit makes its author the owner of what it touches, until a release. */
export type EditRequest = { type: 'edit'; edit: Edit } | { type: 'release' };

export interface ViewRequest {
  type: 'view';
  /** Frames name the view that they show by this. */
  serial: number;
  viewpoint: Viewpoint;
  /** The screen's pixels to one of the page's. */
  density: number;
  /** Whether frames should come with their lanes. */
  timeline: boolean;
}

export type ClientMessage =
  | EditRequest
  | CallRequest
  | ViewRequest
  /** While a hand is on a control or a film plays, a pause is not yet a rest. */
  | { type: 'hold'; held: boolean }
  | { type: 'shown' }
  | { type: 'alive' };

export type SessionMessage =
  | { type: 'snapshot'; self: PeerId; snapshot: Snapshot }
  | { type: 'operations'; operations: readonly Operation[] }
  | { type: 'verdict'; refusal?: string }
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
  arrangement: ClusterChoice;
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
  | { type: 'answer'; id: number; gets?: unknown; error?: string };

/** `attached` announces that the next message is the bytes of a picture. */
export type ServerEnvelope = ServerMessage & { attached?: boolean };
