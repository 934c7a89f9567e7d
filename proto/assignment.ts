// One worker's part of a frame's plan, and how it crosses the wire.
import { groupByIndex } from '../common/collections.ts';
import { TILES_PER_SEND_MAX, type FramePlan, type FrameRequest } from '../common/plan.ts';
import type { Task, TaskInput, TilePlanes, TileSend } from '../common/plan.ts';
import { decodeBox, decodeCamera, decodeNumbers, decodePair, decodeRect, decodeRgba } from './fields.ts';
import { decodeStamp, decodeView, oneOf, required, type FrameStamp } from './fields.ts';
import type * as wire from './generated/wire.js';
import { ProtocolError, type Decoded, type MessageBody } from './message.ts';

export interface Assignment extends Pick<FrameRequest, 'camera' | 'step' | 'errorPixels' | 'tint' | 'keepTiles'> {
  stamp: FrameStamp;
  /** The coordinator has all frames before this one, so every message of those has arrived. */
  oldestFrame: number;
  /** In the plan's order. An input with no send names an earlier one of these. */
  tasks: Task[];
  /** What this worker sends. */
  sends: TileSend[];
}

export interface Inbox {
  ipc: string;
  tcp: string;
  secret: string;
}

/** By worker. One with no task has no assignment. */
export function createAssignments(
  plan: FramePlan,
  { camera, step, errorPixels, tint, keepTiles }: FrameRequest,
  stamp: FrameStamp,
  oldestFrame: number,
): Map<number, Assignment> {
  const sendsFrom = groupByIndex(plan.sends, ({ from }) => from);
  const assignments = new Map<number, Assignment>();
  groupByIndex(plan.tasks, ({ worker }) => worker).forEach((tasks, worker) => {
    if (tasks.length === 0) return;
    const sends = sendsFrom[worker] ?? [];
    assignments.set(worker, { stamp, oldestFrame, camera, step, errorPixels, tint, keepTiles, tasks, sends });
  });
  return assignments;
}

export function encodeAssignment(
  assignment: Assignment,
  inboxOf: (worker: number) => Inbox | undefined,
): wire.Assignment.$Properties {
  return {
    ...assignment,
    // The encoder takes from an object only the fields that the schema names for its place.
    tasks: assignment.tasks.map((task) => ({ ...task, kind: undefined, [task.kind]: task })),
    sends: assignment.sends.map((send) => ({ ...send, inbox: inboxOf(send.to) })),
  };
}

export function decodeAssignment(body: MessageBody<'assignment'>): {
  assignment: Assignment;
  inboxes: Map<number, Inbox>;
} {
  const tasks = body.tasks.map(decodeTask);
  const sends = body.sends.map(({ id, from, to, task, tileCount, rect, planes }): TileSend => {
    return { id, from, to, task, tileCount, rect: decodeRect(rect), planes: decodePlanes(planes) };
  });
  if (!canRun(tasks, sends)) throw new ProtocolError('tasks that cannot be run');
  const { oldestFrame, step, errorPixels, tint, keepTiles } = body;
  const [stamp, camera] = [decodeStamp(body.stamp), decodeCamera(body.camera)];
  return {
    assignment: { stamp, oldestFrame, camera, step, errorPixels, tint, keepTiles, tasks, sends },
    inboxes: new Map(body.sends.map(({ to, inbox }) => [to, required(inbox, 'inbox')])),
  };
}

/** The worker's side of `checkPlan`: nothing here waits for a local task that will never run before it. */
function canRun(tasks: Task[], sends: TileSend[]): boolean {
  const ids = new Set<number>();
  for (const { id, inputs, after } of tasks) {
    const isFed = inputs.concat(after ?? []).every(({ task, send }) => send !== undefined || ids.has(task));
    if (!isFed || ids.has(id)) return false;
    ids.add(id);
  }
  return sends.every(
    ({ task, tileCount }) =>
      tileCount >= 1 &&
      tileCount <= TILES_PER_SEND_MAX &&
      Array.from({ length: tileCount }).every((_, index) => ids.has(task + index)),
  );
}

const decodePlanes = (planes: string): TilePlanes => oneOf(planes, ['all', 'color', 'depth']);

function decodeInput({ task, rect, send }: Decoded<wire.Input.$Properties>): TaskInput {
  return { task, rect: decodeRect(rect), ...(send !== null && { send }) };
}

function decodeTask(task: Decoded<wire.Task.$Properties>): Task {
  const { id, worker, channel, after, draw, merge, blend, spread, resize, average, anaglyph, present, probe } = task;
  const inputs = task.inputs.map(decodeInput);
  const base = {
    id,
    worker,
    channel,
    rect: decodeRect(task.rect),
    inputs,
    ...(after && { after: decodeInput(after) }),
  };
  if (draw) {
    const content = oneOf(draw.content, ['opaque', 'transparent', 'all']);
    const [view, box, range] = [decodeView(draw.view), decodeBox(draw.box), decodePair(draw.range)];
    return {
      ...base,
      kind: 'draw',
      content,
      view,
      box,
      range,
      layered: draw.layered,
      planes: decodePlanes(draw.planes),
    };
  }
  if (merge) return { ...base, kind: 'merge', planes: decodePlanes(merge.planes) };
  if (blend) return { ...base, kind: 'blend' };
  if (spread) return { ...base, kind: 'spread', offset: decodePair(spread.offset), stride: decodePair(spread.stride) };
  if (resize) return { ...base, kind: 'resize', from: decodeRect(resize.from), to: decodeRect(resize.to) };
  if (average) return { ...base, kind: 'average', weights: decodeNumbers(average.weights, inputs.length) };
  if (anaglyph) {
    const masks = decodeNumbers(anaglyph.masks, inputs.length);
    return { ...base, kind: 'anaglyph', masks, background: decodeRgba(anaglyph.background) };
  }
  if (present) {
    const { background, picture, at } = present;
    return { ...base, kind: 'present', background: decodeRgba(background), picture, at: decodePair(at) };
  }
  return { ...base, kind: 'probe', view: decodeView(required(probe, 'kind of task').view) };
}
