// The invariants of a plan, which executors rely on. Tests check every plan, and so does SORTLAST_CHECK_PLANS=1.
import { ok } from 'node:assert';
import { sum } from '../../common/collections.ts';
import { areaOf, containsRect, intersectRects } from '../../common/geometry.ts';
import { TILES_PER_SEND_MAX, type FramePlan, type FrameRequest, type Task, type TaskInput } from '../../common/plan.ts';
import type { Tile } from '../../compositor/tile.ts';
import { subtractRects } from '../unit-rect.ts';
import { findNeededPlanes, hasPlanes, planesRead } from './sends.ts';

/** Throws an `AssertionError` that names the first task, send or picture at fault. */
export function checkPlan(plan: FramePlan, request: FrameRequest, members: readonly number[]): void {
  checkTasks(plan, new Set(members));
  checkSends(plan);
  if (!request.pick) checkPictures(plan, request);
}

/** Inputs come first, so the graph has no cycle. Each one exists, and is of a kind that its reader can use. */
function checkTasks({ tasks }: FramePlan, members: Set<number>): void {
  const tileKinds: (Tile['kind'] | undefined)[] = [];
  for (const [id, task] of tasks.entries()) {
    ok(task.id === id, `task ${id} has the id ${task.id}`);
    ok(members.has(task.worker), `task ${id} is for worker ${task.worker}, which is no member`);
    ok(areaOf(task.rect) > 0, `task ${id} has no pixels`);
    ok(!task.after || task.after.task < id, `task ${id} waits for a later one`);
    for (const input of task.inputs) {
      ok(input.task < id, `task ${id} reads task ${input.task}, which is not before it`);
      const exists = areaOf(input.rect) > 0 && containsRect(tasks[input.task].rect, input.rect);
      ok(exists && tileKinds[input.task], `task ${id} reads pixels that task ${input.task} does not make`);
    }
    const read = task.inputs.map((input) => tileKinds[input.task]);
    if (task.kind === 'draw')
      ok(!read.some((kind) => kind !== 'opaque'), `draw ${id} is hidden by a tile that is not opaque`);
    if (task.kind === 'merge' || task.kind === 'probe')
      ok(!read.includes('flat'), `task ${id} needs the depth of a flat tile`);
    if (task.kind === 'spread' || task.kind === 'resize') ok(read.length === 1, `task ${id} must have one input`);
    if (task.kind === 'average')
      ok(read.length === task.weights.length, `task ${id} must have a weight for each input`);
    if (task.kind === 'anaglyph') ok(read.length === task.masks.length, `task ${id} must have a mask for each input`);
    tileKinds.push(kindOfTile(task, read));
  }
}

function kindOfTile(task: Task, read: (Tile['kind'] | undefined)[]): Tile['kind'] | undefined {
  if (task.kind === 'draw' && task.layered) return 'layered';
  if (task.kind === 'draw') return task.content === 'opaque' ? 'opaque' : 'flat';
  if (task.kind === 'merge') return read.includes('layered') ? 'layered' : 'opaque';
  if (task.kind === 'spread') return read[0];
  return task.kind === 'present' || task.kind === 'probe' ? undefined : 'flat';
}

/** An input has a send just if it is made elsewhere, that send has all that is read, and no send goes unread. */
function checkSends({ tasks, sends }: FramePlan): void {
  const needed = findNeededPlanes(tasks);
  const unread = new Set(sends);
  for (const reader of tasks) {
    ok(
      !('planes' in reader) || hasPlanes(reader.planes, needed[reader.id]),
      `task ${reader.id} omits planes that are read`,
    );
    const check = ({ task, rect, send: id }: TaskInput): void => {
      if (tasks[task].worker === reader.worker) return ok(id === undefined, `task ${reader.id} is sent a local tile`);
      const send = id === undefined ? undefined : sends.at(id);
      const carriesTile = send?.to === reader.worker && task >= send.task && task < send.task + send.tileCount;
      ok(send && carriesTile, `nothing sends task ${reader.id} the tile of task ${task}`);
      const hasAll = containsRect(send.rect, rect) && hasPlanes(send.planes, planesRead(reader, needed[reader.id]));
      ok(hasAll, `send ${id} lacks a part of what task ${reader.id} reads`);
      // A send waits for its last tile, so that too must come before the reader.
      ok(send.task + send.tileCount <= reader.id, `send ${id} waits for a task that is not before task ${reader.id}`);
      unread.delete(send);
    };
    reader.inputs.forEach(check);
    if (reader.after) check(reader.after);
  }
  for (const [id, send] of sends.entries()) {
    ok(send.id === id && !unread.has(send), `no task reads send ${id}`);
    ok(send.tileCount >= 1 && send.tileCount <= TILES_PER_SEND_MAX, `send ${id} has ${send.tileCount} tiles`);
    const isFromSender = tasks.slice(send.task, send.task + send.tileCount).every(({ worker }) => worker === send.from);
    ok(isFromSender, `send ${id} has a tile that worker ${send.from} does not make`);
  }
}

/** Every pixel that is asked for is presented exactly once. */
function checkPictures({ pictures, tasks }: FramePlan, { scissor }: FrameRequest): void {
  for (const [picture, { name, rect }] of pictures.entries()) {
    const wanted = scissor ? intersectRects(rect, scissor) : rect;
    const pieces = tasks.flatMap((task) =>
      task.kind === 'present' && task.picture === picture
        ? [{ ...task.rect, x: rect.x + task.at[0], y: rect.y + task.at[1] }]
        : [],
    );
    const hasGap = areaOf(wanted) > 0 && subtractRects(wanted, pieces).length > 0;
    ok(!hasGap, `a pixel of picture "${name}" is not presented`);
    ok(sum(pieces.map(areaOf)) === areaOf(wanted), `a pixel of picture "${name}" is presented twice, or unasked`);
  }
}
