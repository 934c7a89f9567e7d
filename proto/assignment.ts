// One worker's part of a frame: how it is cut from the plan, and how it crosses the wire.
import { areaOf, intersectRects, type Rect } from '../common/geometry.ts';
import type { FramePlan, FrameRequest, TaskInput, Task } from '../common/plan.ts';
import {
  decodeBox,
  decodeCamera,
  required,
  decodeNumbers,
  oneOf,
  decodePair,
  decodeRect,
  decodeRgba,
  decodeStamp,
  decodeView,
} from './fields.ts';
import type { FrameStamp } from './fields.ts';
import type * as wire from './generated/wire.js';
import { ProtocolError, type MessageBody, type Decoded } from './message.ts';

/** A part of a task's tile that goes to another worker, whose tasks read it as the input numbered `id`. */
export interface TileSend {
  /** Past the ids of the plan's tasks. */
  id: number;
  task: number;
  rect: Rect;
  depthOnly: boolean;
  worker: number;
}

export interface Assignment extends Pick<FrameRequest, 'camera' | 'step' | 'errorPixels' | 'tint' | 'keepTiles'> {
  stamp: FrameStamp;
  /** In the plan's order. Each input names an earlier one of these, or a transfer from another worker. */
  tasks: Task[];
  /** What this worker sends. */
  transfers: TileSend[];
}

export interface Inbox {
  ipc: string;
  tcp: string;
}

const covers = (outer: Rect, inner: Rect): boolean => areaOf(intersectRects(outer, inner)) === areaOf(inner);

/** By worker; one with no task has none. A worker is sent no pixel twice because several of its tasks read it. */
export function assignmentsOf(plan: FramePlan, request: FrameRequest, stamp: FrameStamp): Map<number, Assignment> {
  const { camera, step, errorPixels, tint, keepTiles } = request;
  const assignments = new Map<number, Assignment>();
  const transfersByRoute = new Map<string, TileSend[]>();
  let nextId = plan.tasks.length;

  const inputOf = (reader: Task, { task, rect }: TaskInput): TaskInput => {
    const sender = plan.tasks[task].worker;
    if (sender === reader.worker) return { task, rect };
    const route = `${task} ${reader.worker}`;
    const earlier = transfersByRoute.get(route) ?? [];
    const depthOnly = reader.kind === 'draw' && areaOf(rect) > 0;
    let transfer = earlier.find((sent) => covers(sent.rect, rect) && (depthOnly || !sent.depthOnly));
    if (!transfer) {
      transfer = { id: nextId++, task, rect, depthOnly, worker: reader.worker };
      transfersByRoute.set(route, [...earlier, transfer]);
      assignments.get(sender)?.transfers.push(transfer);
    }
    return { task: transfer.id, rect };
  };

  for (const task of plan.tasks) {
    if (!assignments.has(task.worker)) {
      assignments.set(task.worker, { stamp, camera, step, errorPixels, tint, keepTiles, tasks: [], transfers: [] });
    }
    const inputs = task.inputs.map((input) => inputOf(task, input));
    // Word that the task before has finished travels as a part of its tile with no pixels.
    const turn = request.alone && task.id > 0 && inputOf(task, { task: task.id - 1, rect: { ...task.rect, width: 0 } });
    assignments.get(task.worker)?.tasks.push({ ...task, inputs, ...(turn && { after: turn.task }) });
  }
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
    transfers: assignment.transfers.map((transfer) => ({ ...transfer, inbox: inboxOf(transfer.worker) })),
  };
}

export function decodeAssignment(body: MessageBody<'assignment'>): {
  assignment: Assignment;
  inboxes: Map<number, Inbox>;
} {
  const tasks = body.tasks.map(taskOf);
  const ids = new Set(tasks.map(({ id }) => id));
  const inOrder = tasks.every(({ id, inputs }) => inputs.every(({ task }) => task < id || !ids.has(task)));
  if (!inOrder || ids.size < tasks.length || !body.transfers.every(({ task }) => ids.has(task))) {
    throw new ProtocolError('tasks that cannot be run');
  }
  const { step, errorPixels, tint, keepTiles } = body;
  const transfers = body.transfers.map(({ id, task, rect, depthOnly, worker }) => {
    return { id, task, rect: decodeRect(rect), depthOnly, worker };
  });
  const [stamp, camera] = [decodeStamp(body.stamp), decodeCamera(body.camera)];
  return {
    assignment: { stamp, camera, step, errorPixels, tint, keepTiles, tasks, transfers },
    inboxes: new Map(body.transfers.map(({ worker, inbox }) => [worker, required(inbox, 'inbox')])),
  };
}

function taskOf(task: Decoded<wire.Task.$Properties>): Task {
  const { id, worker, channel, draw, merge, blend, spread, resize, average, anaglyph, present, probe } = task;
  const inputs = task.inputs.map((input) => ({ task: input.task, rect: decodeRect(input.rect) }));
  const base = {
    id,
    worker,
    channel,
    rect: decodeRect(task.rect),
    inputs,
    ...(task.after !== null && { after: task.after }),
  };
  if (draw) {
    const content = oneOf(draw.content, ['opaque', 'transparent', 'all']);
    const [view, box, range] = [decodeView(draw.view), decodeBox(draw.box), decodePair(draw.range)];
    return { ...base, kind: 'draw', content, view, box, range, layered: draw.layered };
  }
  if (merge) return { ...base, kind: 'merge' };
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
