// Step 6 of a frame: which planes of each tile are read, and the messages that take tiles from worker to worker.
import { groupByIndex } from '../../common/collections.ts';
import { containsRect } from '../../common/geometry.ts';
import type { Task, TaskInput, TilePlanes, TileSend } from '../../common/plan.ts';

/** The planes that a task reads of its inputs, given those that are read of its own tile. */
export function planesRead({ kind }: Task, own: TilePlanes): TilePlanes {
  if (kind === 'draw') return 'depth';
  if (kind === 'merge') return own === 'depth' ? 'depth' : 'all';
  if (kind === 'spread') return own;
  return kind === 'probe' ? 'all' : 'color';
}

export const hasPlanes = (held: TilePlanes, wanted: TilePlanes): boolean => held === 'all' || held === wanted;

/** Backwards from the presents: the planes of each task's tile that any task reads. */
export function findNeededPlanes(tasks: readonly Task[]): TilePlanes[] {
  const needed = tasks.map((): TilePlanes | undefined => undefined);
  for (let id = tasks.length - 1; id >= 0; id--) {
    const { inputs } = tasks[id];
    const read = planesRead(tasks[id], (needed[id] ??= 'all'));
    for (let at = 0; at < inputs.length; at++) {
      const { task } = inputs[at];
      needed[task] = (needed[task] ?? read) === read ? read : 'all';
    }
  }
  return needed as TilePlanes[];
}

/**
 * Gives every input that is made on another worker its send, and every draw and merge its `planes`. Tasks on one
 * worker share a send where it has all that they read. With `keepsDraws`, draws make all planes.
 */
export function addSends(tasks: Task[], keepsDraws = false): TileSend[] {
  const needed = findNeededPlanes(tasks);
  const sends: TileSend[] = [];
  const workers = tasks.map(({ worker }) => worker);
  // For each task: the worker that its tile was last sent to, and that send.
  const latestReceivers = new Int32Array(tasks.length).fill(-1);
  const latestSends = new Int32Array(tasks.length);

  function addSendsTo(reader: Task): void {
    const { id, worker: to, inputs } = reader;
    if (reader.kind === 'merge' || (reader.kind === 'draw' && !keepsDraws)) reader.planes = needed[id];
    const planes = planesRead(reader, needed[id]);
    for (let at = 0; at < inputs.length; at++) {
      const { task, rect } = inputs[at];
      const from = workers[task];
      if (from === to) continue;
      const earlier = latestReceivers[task] === to && sends[latestSends[task]];
      if (!earlier || !hasPlanes(earlier.planes, planes) || !containsRect(earlier.rect, rect)) {
        latestReceivers[task] = to;
        latestSends[task] = sends.length;
        sends.push({ id: sends.length, from, to, task, tileCount: 1, rect, planes });
      }
      inputs[at].send = latestSends[task];
    }
  }

  groupByIndex(tasks, ({ worker }) => worker).forEach((readers) => {
    // Draws come last, since the depth that they read is often a part of what a merge is sent anyway.
    for (const reader of readers) if (reader.kind !== 'draw') addSendsTo(reader);
    for (const reader of readers) if (reader.kind === 'draw') addSendsTo(reader);
  });
  return sends;
}

/** Makes each task wait for the one before it. Between workers, a tile with no pixels says that a task is done. */
export function runOneAtATime(tasks: Task[], sends: TileSend[]): void {
  for (const task of tasks.slice(1)) {
    const before = tasks[task.id - 1];
    const after: TaskInput = { task: before.id, rect: { ...before.rect, width: 0 } };
    task.after = after;
    if (before.worker === task.worker) continue;
    after.send = sends.length;
    const route = { id: after.send, from: before.worker, to: task.worker };
    sends.push({ ...route, task: before.id, tileCount: 1, rect: after.rect, planes: 'all' });
  }
}
