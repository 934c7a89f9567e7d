// Step 5 of a frame: cuts the kept graph down to the pixels that are both drawn and read, and makes its tasks.
import type { Rect, Rgba } from '../../common/geometry.ts';
import type { Task, TaskInput } from '../../common/plan.ts';
import type { ActiveCompound } from './active-compounds.ts';
import type { FrameGeometry } from './frame-geometry.ts';
import type { TileOperation } from './graph/recipe.ts';
import type { TaskGraph, TaskNode } from './graph/task-graph.ts';
import { RectArray } from './rect-array.ts';

export interface TaskList {
  tasks: Task[];
  /** For each task, the compound that it is done for, if that is a single one. */
  compounds: (ActiveCompound | undefined)[];
}

type Resampling = Extract<TileOperation, { kind: 'spread' | 'resize' }>;

/** The working rectangles: what a node reads of its inputs, what one edge carries, and the bounds of all that arrive. */
const SOURCE = 0;
const EDGE = 1;
const ARRIVED = 2;

/** `shown` has the pixels that are wanted of each picture. */
export function createTasks(graph: TaskGraph, geometry: FrameGeometry, shown: Rect[], background: Rgba): TaskList {
  const trimmer = new Trimmer(graph, geometry, background);
  trimmer.findNeededRects(shown);
  graph.nodes.forEach((node, index) => trimmer.addTask(node, index));
  return { tasks: trimmer.tasks, compounds: trimmer.compounds };
}

class Trimmer implements TaskList {
  readonly tasks: Task[] = [];
  readonly compounds: TaskList['compounds'] = [];
  readonly #graph: TaskGraph;
  readonly #geometry: FrameGeometry;
  readonly #background: Rgba;
  /** For each node: the rectangle of its tile in this frame, and the task that has that tile. */
  readonly #rects: RectArray;
  readonly #taskIds: Int32Array;
  readonly #working = new RectArray(3);
  /** A node's inputs are gathered and sorted here, and then copied to an array of just their length. */
  readonly #inputs: TaskInput[] = [];
  readonly #orders: number[] = [];

  constructor(graph: TaskGraph, geometry: FrameGeometry, background: Rgba) {
    this.#graph = graph;
    this.#geometry = geometry;
    this.#background = background;
    this.#rects = new RectArray(graph.nodes.length);
    this.#taskIds = new Int32Array(graph.nodes.length);
  }

  /** Backwards from the presents: each node gets the bounds of what is read of it, as far as it can have pixels. */
  findNeededRects(shown: Rect[]): void {
    const { nodes, nodeRects } = this.#graph;
    const available = nodeRects.clone();
    nodes.forEach(({ kind, operation }, index) => {
      if (kind !== 'draw' && kind !== 'present') return;
      if (operation.kind === 'draw') available.clip(index, this.#geometry.footprint(operation.spec, operation.kdNode));
      else if (operation.kind === 'present') {
        this.#rects.copy(index, nodeRects, index);
        this.#rects.clip(index, shown[operation.picture]);
      }
    });
    for (let index = nodes.length - 1; index >= 0; index--)
      if (!this.#rects.isEmpty(index)) this.#growInputs(nodes[index], index, available);
  }

  #growInputs(node: TaskNode, index: number, available: RectArray): void {
    const { edgeSources } = this.#graph;
    this.#findSource(node, index);
    for (let edge = node.firstEdge; edge < node.endEdge; edge++)
      if (this.#clipEdge(edge, available)) this.#rects.unite(edgeSources[edge], this.#working, EDGE);
  }

  /** Forwards from the draws: makes a node's task, unless nothing of it is read or nothing reaches it. */
  addTask(node: TaskNode, index: number): void {
    const rects = this.#rects;
    if (rects.isEmpty(index)) return;
    const { kind } = node;
    const inputs = this.#listInputs(node, index);
    // An assembly shrinks to what reaches it. If that is a single tile, its readers read that tile instead.
    const isAssembly = kind === 'merge' || kind === 'blend';
    if (isAssembly) rects.copy(index, this.#working, ARRIVED);
    else if (inputs.length === 0 && (kind === 'spread' || kind === 'resize')) rects.clear(index);
    if (isAssembly && inputs.length === 1) this.#taskIds[index] = inputs[0].task;
    else if (!rects.isEmpty(index)) {
      const worker = kind === 'present' && inputs.length === 1 ? this.tasks[inputs[0].task].worker : node.worker;
      this.#taskIds[index] = this.tasks.length;
      this.tasks.push(this.#createTask(node, worker, rects.get(index, inputs.at(0)?.rect), inputs));
      this.compounds.push(node.compound);
    }
  }

  /** The inputs that have pixels, from back to front. It leaves their bounds in ARRIVED. */
  #listInputs(node: TaskNode, index: number): TaskInput[] {
    const { edgeSources, edgeRegions } = this.#graph;
    const { kind, hasRegions, endEdge } = node;
    const inputs = this.#inputs;
    let count = 0;
    let rect: Rect | undefined;
    this.#findSource(node, index);
    this.#working.clear(ARRIVED);
    for (let edge = node.firstEdge; edge < endEdge; edge++) {
      if (this.#clipEdge(edge, this.#rects)) {
        this.#working.unite(ARRIVED, this.#working, EDGE);
        rect = this.#working.get(EDGE, rect);
        const input = { task: this.#taskIds[edgeSources[edge]], rect, send: undefined };
        if (hasRegions) this.#insertInOrder(input, edgeRegions[edge]?.order ?? -1, count++);
        else inputs[count++] = input;
      } else if (kind === 'average' || kind === 'anaglyph')
        inputs[count++] = this.#addBlank(node, this.#rects.get(index));
    }
    return inputs.slice(0, count);
  }

  /** One step of an insertion sort, into the first `count` inputs. Those of equal order stay as they came. */
  #insertInOrder(input: TaskInput, order: number, count: number): void {
    const inputs = this.#inputs;
    const orders = this.#orders;
    let at = count;
    for (; at > 0 && orders[at - 1] > order; at--) {
      inputs[at] = inputs[at - 1];
      orders[at] = orders[at - 1];
    }
    inputs[at] = input;
    orders[at] = order;
  }

  /** The inputs of an average or an anaglyph go with its weights or masks, so a blank tile replaces an empty one. */
  #addBlank({ worker, channel }: TaskNode, rect: Rect): TaskInput {
    const id = this.tasks.length;
    this.tasks.push({ kind: 'blend', id, worker, channel, rect, inputs: [] });
    this.compounds.push(undefined);
    return { task: id, rect };
  }

  /** Sets SOURCE to the pixels of its inputs that a node reads. */
  #findSource({ kind, operation }: TaskNode, index: number): void {
    if (kind !== 'spread' && kind !== 'resize') this.#working.copy(SOURCE, this.#rects, index);
    else this.#working.set(SOURCE, toSourceGrid(operation as Resampling, this.#rects.get(index)));
  }

  /** Sets EDGE to the part of SOURCE that an edge carries, given the rectangles of the nodes. False if there is none. */
  #clipEdge(edge: number, made: RectArray): boolean {
    const { edgeRects, edgeSources } = this.#graph;
    return this.#working.setOverlap(EDGE, SOURCE, edgeRects, edge, made, edgeSources[edge]);
  }

  #createTask({ operation, channel }: TaskNode, worker: number, rect: Rect, inputs: TaskInput[]): Task {
    const id = this.tasks.length;
    const background = this.#background;
    switch (operation.kind) {
      case 'draw': {
        const { content, view, box, range, layered } = this.#geometry.drawFields(operation.spec, operation.kdNode);
        return { kind: 'draw', id, worker, channel, rect, inputs, content, view, box, range, layered, planes: 'all' };
      }
      case 'merge':
        return { kind: 'merge', id, worker, channel, rect, inputs, planes: 'all' };
      case 'blend':
        return { kind: 'blend', id, worker, channel, rect, inputs };
      case 'present': {
        const { picture } = operation;
        return { kind: 'present', id, worker, channel, rect, inputs, background, picture, at: [rect.x, rect.y] };
      }
      case 'anaglyph':
        return { ...operation, id, worker, channel, rect, inputs, background };
      default:
        return { ...operation, id, worker, channel, rect, inputs };
    }
  }
}

/** The pixels on its input's grid that a spread or a resize reads to make `rect`. */
function toSourceGrid(operation: Resampling, rect: Rect): Rect {
  if (operation.kind === 'spread') {
    const { offset, stride } = operation;
    return mapRect(rect, (axis, at) => (at - offset[axis]) / stride[axis], 0);
  }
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
