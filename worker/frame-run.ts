// One worker's part of one frame while it runs: which tasks still lack which inputs, and which sends lack which tiles.
import { hostClockMs } from '../common/clock.ts';
import { getOrInsert } from '../common/collections.ts';
import type { Phase, PickHit, Span, Task, TileSend } from '../common/plan.ts';
import type { Allocate } from '../compositor/buffer-pool.ts';
import type { Tile } from '../compositor/tile.ts';
import type { Assignment } from '../proto/assignment.ts';
import { ProtocolError } from '../proto/message.ts';

export interface PendingTask {
  run: FrameRun;
  task: Task;
  /** The tiles of its inputs, as they arrive. */
  inputs: Tile[];
  missingLocal: number;
  missingRemote: number;
  /** Since when it has lacked only remote inputs. */
  waitingSinceMs: number;
}

export interface OutgoingSend {
  send: TileSend;
  tiles: Tile[];
  missing: number;
}

/** An input of a pending task: its index there, and the task that makes it. */
interface AwaitedInput {
  pending: PendingTask;
  index: number;
  producer: number;
}

export const isWaiting = ({ missingLocal, missingRemote }: PendingTask): boolean => missingLocal + missingRemote > 0;

export class FrameRun {
  readonly assignment: Assignment;
  /** Whether it came while an earlier frame was still being worked on. */
  readonly isPipelined: boolean;
  /** Memory that lasts until the coordinator has the frame. */
  readonly allocate: Allocate;
  /** The tasks that have not finished. */
  readonly pending = new Set<PendingTask>();
  readonly spans: Span[] = [];
  hit?: PickHit;
  readonly #awaitedByTask = new Map<number, AwaitedInput[]>();
  readonly #awaitedBySend = new Map<number, AwaitedInput[]>();
  readonly #outgoingByTask = new Map<number, OutgoingSend[]>();

  constructor(assignment: Assignment, isPipelined: boolean, allocate: Allocate) {
    this.assignment = assignment;
    this.isPipelined = isPipelined;
    this.allocate = allocate;
    for (const task of assignment.tasks) {
      const pending = { run: this, task, inputs: [], missingLocal: 0, missingRemote: 0, waitingSinceMs: hostClockMs() };
      this.pending.add(pending);
      for (const [index, { task: producer, send }] of task.inputs.concat(task.after ?? []).entries()) {
        const awaited = send === undefined ? this.#awaitedByTask : this.#awaitedBySend;
        getOrInsert(awaited, send ?? producer, () => []).push({ pending, index, producer });
        pending[send === undefined ? 'missingLocal' : 'missingRemote']++;
      }
    }
    for (const send of assignment.sends) {
      const outgoing = { send, tiles: [], missing: send.tileCount };
      for (let task = send.task; task < send.task + send.tileCount; task++)
        getOrInsert(this.#outgoingByTask, task, () => []).push(outgoing);
    }
  }

  /** Takes the tile of a task that has finished here. Returns the sends and the tasks that now have all they need. */
  finish(finished: PendingTask, tile: Tile): { sends: OutgoingSend[]; ready: PendingTask[] } {
    const { id } = finished.task;
    this.pending.delete(finished);
    const sends = removeList(this.#outgoingByTask, id).filter((outgoing) => {
      outgoing.tiles[id - outgoing.send.task] = tile;
      return --outgoing.missing === 0;
    });
    const ready = removeList(this.#awaitedByTask, id).flatMap((input) => {
      input.pending.missingLocal--;
      input.pending.waitingSinceMs = hostClockMs();
      return deliver(input, tile);
    });
    return { sends, ready };
  }

  /** Takes the tiles of a send, which are those of the tasks from `firstTask` on. Returns the tasks that can now run. */
  receive(send: number, firstTask: number, tiles: Tile[]): PendingTask[] {
    return removeList(this.#awaitedBySend, send).flatMap((input) => {
      const { pending, producer } = input;
      const tile: Tile | undefined = tiles[producer - firstTask];
      if (!tile) throw new ProtocolError(`a message that lacks the tile of task ${producer}`);
      pending.missingRemote--;
      if (!isWaiting(pending)) this.record(pending.task, 'wait', pending.waitingSinceMs);
      return deliver(input, tile);
    });
  }

  /** Records a span that ends now, and returns that time. */
  record({ id }: Task, phase: Phase, startMs: number, bytes = 0): number {
    const endMs = hostClockMs();
    this.spans.push({ task: id, phase, startMs, endMs, bytes });
    return endMs;
  }
}

function removeList<Item>(lists: Map<number, Item[]>, key: number): Item[] {
  const list = lists.get(key) ?? [];
  lists.delete(key);
  return list;
}

/** Returns the task if it can now run. The tile of a task that it only comes after is dropped. */
function deliver({ pending, index }: AwaitedInput, tile: Tile): PendingTask[] {
  if (index < pending.task.inputs.length) pending.inputs[index] = tile;
  return isWaiting(pending) ? [] : [pending];
}
