// Step 6 of a frame: which planes of each tile are read, and the messages that take tiles from worker to worker.
import { groupBy } from '../../common/collections.ts';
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
    const read = planesRead(tasks[id], needed[id] ?? 'all');
    for (const { task } of tasks[id].inputs) needed[task] = (needed[task] ?? read) === read ? read : 'all';
  }
  return needed.map((planes) => planes ?? 'all');
}

/**
 * Gives every input that is made on another worker its send, and every draw and merge its `planes`. Tasks on one
 * worker share a send where it has all that they read. With `keepsDraws`, draws make all planes.
 */
export function addSends(tasks: Task[], keepsDraws = false): TileSend[] {
  const needed = findNeededPlanes(tasks);
  const sends: TileSend[] = [];
  const workers = tasks.map(({ worker }) => worker);
  const latestSends = tasks.map((): TileSend | undefined => undefined);
  // Draws come last, since the depth that they read is often a part of what a merge is sent anyway.
  const drawsLast = tasks.filter(({ kind }) => kind !== 'draw').concat(tasks.filter(({ kind }) => kind === 'draw'));
  for (const [to, readers] of groupBy(drawsLast, ({ worker }) => worker))
    for (const reader of readers) {
      if (reader.kind === 'merge' || (reader.kind === 'draw' && !keepsDraws)) reader.planes = needed[reader.id];
      const planes = planesRead(reader, needed[reader.id]);
      for (const input of reader.inputs) {
        const { task, rect } = input;
        const from = workers[task];
        if (from === to) continue;
        let send = latestSends[task];
        if (send?.to !== to || !hasPlanes(send.planes, planes) || !containsRect(send.rect, rect)) {
          send = latestSends[task] = { id: sends.length, from, to, task, tileCount: 1, rect, planes };
          sends.push(send);
        }
        input.send = send.id;
      }
    }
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
