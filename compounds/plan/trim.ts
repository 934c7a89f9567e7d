// Step 5 of a frame: cuts the kept graph down to the pixels that are both drawn and read, and makes its tasks.
import { areaOf, type Rect, type Rgba } from '../../common/geometry.ts';
import type { Task, TaskInput } from '../../common/plan.ts';
import { clipRect, growRect, NO_PIXELS } from '../unit-rect.ts';
import type { ActiveCompound } from './active-compounds.ts';
import type { FrameGeometry } from './frame-geometry.ts';
import type { TileOperation } from './graph/recipe.ts';
import type { TaskEdge, TaskNode } from './graph/task-graph.ts';

export interface TaskList {
  tasks: Task[];
  /** For each task, the compound that it is done for, if that is a single one. */
  compounds: (ActiveCompound | undefined)[];
}

/** `shown` has the pixels that are wanted of each picture. */
export function createTasks(nodes: TaskNode[], geometry: FrameGeometry, shown: Rect[], background: Rgba): TaskList {
  const rects = findNeededRects(nodes, geometry, shown);
  /** For each node, the task that has its tile. */
  const taskIds = new Int32Array(nodes.length);
  const [tasks, compounds]: [Task[], TaskList['compounds']] = [[], []];

  /** The inputs of an average or an anaglyph go with its weights or masks, so a blank tile replaces an empty one. */
  function addBlank({ worker, channel }: TaskNode, rect: Rect): TaskInput {
    compounds.push(undefined);
    return { task: tasks.push({ kind: 'blend', id: tasks.length, worker, channel, rect, inputs: [] }) - 1, rect };
  }

  nodes.forEach((node, index) => {
    const { operation } = node;
    const { kind } = operation;
    const needed = rects[index];
    if (needed === NO_PIXELS) return;
    const source = sourceRect(operation, needed);
    const inputs: TaskInput[] = [];
    let covered = NO_PIXELS;
    for (const edge of kind === 'blend' || kind === 'present' ? sortBackToFront(node.inputs) : node.inputs) {
      const rect = clipRect(clipRect(source, edge.rect), rects[edge.from]);
      if (rect !== NO_PIXELS) inputs.push({ task: taskIds[edge.from], rect, send: undefined });
      else if (kind === 'average' || kind === 'anaglyph') inputs.push(addBlank(node, needed));
      covered = growRect(covered, rect);
    }

    // An assembly shrinks to what reaches it. If that is a single tile, its readers read that tile instead.
    const isAssembly = kind === 'merge' || kind === 'blend';
    if (isAssembly || (inputs.length === 0 && (kind === 'spread' || kind === 'resize'))) rects[index] = covered;
    if (isAssembly && inputs.length === 1) taskIds[index] = inputs[0].task;
    else if (rects[index] !== NO_PIXELS) {
      const worker = kind === 'present' && inputs.length === 1 ? tasks[inputs[0].task].worker : node.worker;
      taskIds[index] = tasks.length;
      tasks.push(createTask(operation, tasks.length, worker, node.channel, rects[index], inputs));
      compounds.push(node.compound);
    }
  });

  function createTask(
    op: TileOperation,
    id: number,
    worker: number,
    channel: string,
    rect: Rect,
    inputs: TaskInput[],
  ): Task {
    switch (op.kind) {
      case 'draw': {
        const { content, view, box, range, layered } = geometry.drawFields(op.spec, op.region);
        return { kind: 'draw', id, worker, channel, rect, inputs, content, view, box, range, layered, planes: 'all' };
      }
      case 'merge':
        return { kind: 'merge', id, worker, channel, rect, inputs, planes: 'all' };
      case 'blend':
        return { kind: 'blend', id, worker, channel, rect, inputs };
      case 'present':
        return {
          kind: 'present',
          id,
          worker,
          channel,
          rect,
          inputs,
          background,
          picture: op.picture,
          at: [rect.x, rect.y],
        };
      case 'anaglyph':
        return { ...op, id, worker, channel, rect, inputs, background };
      default:
        return { ...op, id, worker, channel, rect, inputs };
    }
  }

  return { tasks, compounds };
}

/** Backwards from the presents: the part of each node's tile that some task reads. */
function findNeededRects(nodes: TaskNode[], geometry: FrameGeometry, shown: Rect[]): Rect[] {
  const available = nodes.map(({ operation, rect }) =>
    operation.kind === 'draw' ? clipRect(rect, geometry.footprint(operation.spec, operation.region)) : rect,
  );
  const needed = nodes.map(({ operation, rect }) =>
    operation.kind === 'present' ? clipRect(rect, shown[operation.picture]) : NO_PIXELS,
  );
  for (let index = nodes.length - 1; index >= 0; index--) {
    if (areaOf(needed[index]) === 0) continue;
    const { operation, inputs } = nodes[index];
    const source = sourceRect(operation, needed[index]);
    for (const { from, rect } of inputs)
      needed[from] = growRect(needed[from], clipRect(clipRect(source, rect), available[from]));
  }
  return needed;
}

const orderOf = ({ region }: TaskEdge): number => region?.order ?? -1;

/** The sort is stable, so inputs with no region stay in their order. */
const sortBackToFront = (edges: TaskEdge[]): TaskEdge[] =>
  edges.every((edge, index) => index === 0 || orderOf(edges[index - 1]) <= orderOf(edge))
    ? edges
    : edges.toSorted((a, b) => orderOf(a) - orderOf(b));

/** The pixels of its inputs that an operation reads to make `rect`. */
function sourceRect(operation: TileOperation, rect: Rect): Rect {
  if (operation.kind === 'spread') {
    const { offset, stride } = operation;
    return mapRect(rect, (axis, at) => (at - offset[axis]) / stride[axis], 0);
  }
  if (operation.kind !== 'resize') return rect;
  const { from, to } = operation;
  const ratios = [from.width / to.width, from.height / to.height];
  const toSource = (axis: number, at: number): number =>
    axis === 0 ? from.x + (at - to.x) * ratios[0] : from.y + (at - to.y) * ratios[1];
  return mapRect(rect, toSource, Math.max(...ratios) + 1);
}

/** The whole pixels around a rectangle's image on another grid. */
function mapRect({ x, y, width, height }: Rect, map: (axis: number, at: number) => number, margin: number): Rect {
  const [left, top] = [Math.floor(map(0, x) - margin), Math.floor(map(1, y) - margin)];
  const [right, bottom] = [Math.ceil(map(0, x + width) + margin), Math.ceil(map(1, y + height) + margin)];
  return { x: left, y: top, width: right - left, height: bottom - top };
}
