// What passes between a worker's main thread, which has the sockets, and the thread that has the GPU.
import type { MessagePort } from 'node:worker_threads';
import type { DrawTask, Span } from '../common/plan.ts';
import type { OpaqueTile, Tile } from '../compositor/tile.ts';
import type { Assignment } from '../proto/assignment.ts';
import type { SerializedError } from '../proto/serialized-error.ts';
import type { BlobRef } from '../scene/asset.ts';
import type { Renderer } from '../render/contract.ts';
import type { CardSelection, GpuDescription } from './card-selection.ts';

export interface GpuThreadSettings {
  cacheFolder: string;
  memoryMb?: number;
  card: CardSelection;
  /** The worker's number on its host. */
  localRank: number;
  /** A shared counter that the thread raises every second, unless something blocks its event loop. */
  heartbeat: Int32Array;
  /** Brings back the buffers of tiles that the thread drew, for its next ones. */
  recycled: MessagePort;
}

export interface GpuDraw extends Pick<Assignment, 'stamp' | 'camera' | 'step' | 'errorPixels' | 'tint'> {
  task: DrawTask;
  /** Collects the fragments in a step of their own first, as an idle GPU would have while it waited. */
  collectFirst?: boolean;
}

export interface DrawResult {
  tile: Tile;
  spans: Span[];
}

export interface SceneUpdate {
  version: number;
  oldestVersion: number;
  /** Empty for a delta, else the key of the asset in `bytes`. */
  key: string;
  bytes: Uint8Array;
}

export type ToGpuThread =
  | { kind: 'scene'; update: SceneUpdate }
  | { kind: 'draw'; request: GpuDraw; occluder?: OpaqueTile }
  | { kind: 'collect'; request: GpuDraw }
  | { kind: 'cancel' }
  | { kind: 'blob'; id: number; bytes?: Uint8Array; fault?: SerializedError };

export type FromGpuThread =
  | { kind: 'opened'; description: GpuDescription; memoryMb: number }
  | { kind: 'budgetLowered'; memoryMb: number }
  /** `spare` gives back the buffers of the draw's occluder. */
  | { kind: 'drawn'; name: string; result: DrawResult; spare: ArrayBuffer[]; usage: Renderer['usage'] }
  | { kind: 'failed'; name: string; fault: SerializedError }
  | { kind: 'broken'; fault: SerializedError }
  | { kind: 'fetch'; id: number; blob: BlobRef };

/** Unique in a worker's life. */
export const keyOfDraw = ({ stamp, task }: GpuDraw): string => `${stamp.epoch} ${stamp.frame} ${task.id}`;
