// Tasks as a graph. It is built generously, and then cut down to the pixels that somebody reads.
import { areaOf, intersectRects, uniteRects, type Rect } from '../../common/geometry.ts';
import type { Task } from '../../common/plan.ts';
import type { ActiveCompound } from './active-compounds.ts';

type Unnumbered<Each> = Each extends Task ? Omit<Each, 'id' | 'inputs'> : never;
export type TaskFields = Unnumbered<Task>;

export interface TaskEdge {
  from: TaskNode;
  rect: Rect;
}

export interface TaskNode {
  task: TaskFields;
  inputs: TaskEdge[];
  /** Whom it is done for, where it is one compound's doing. */
  job?: ActiveCompound;
}

const NOTHING: Rect = { x: 0, y: 0, width: 0, height: 0 };
const isRead = ({ rect }: TaskEdge): boolean => areaOf(rect) > 0;
const isAssembly = ({ kind }: TaskFields): boolean => kind === 'merge' || kind === 'blend';
const isResult = ({ kind }: TaskFields): boolean => kind === 'present' || kind === 'probe';

export class TaskGraph {
  readonly #works: TaskNode[] = [];

  add(task: TaskFields, links: TaskEdge[] = [], job?: ActiveCompound): TaskNode {
    const work = { task, inputs: links, job };
    this.#works.push(work);
    return work;
  }

  /** The tasks that are needed, inputs first, and the job behind each. */
  finish(): { tasks: Task[]; jobs: (ActiveCompound | undefined)[] } {
    const sorted = opaqueFirst(this.#works);
    trimToNeeds(sorted);
    const works = fuse(tighten(sorted));
    const ids = new Map(works.map((work, id) => [work, id]));
    const tasks = works.map(({ task, inputs: links }, id): Task => {
      return { id, ...task, inputs: links.map(({ from, rect }) => ({ task: ids.get(from) ?? -1, rect })) };
    });
    return { tasks, jobs: works.map(({ job }) => job) };
  }
}

/**
 * Works are added after what they read, except that a transparent draw is given its opaque tiles last of all. Putting
 * opaque work first mends that, and has each worker start on the draws that others are waiting for.
 */
function opaqueFirst(works: TaskNode[]): TaskNode[] {
  const opaque = new Set(works.filter(({ task }) => task.kind === 'draw' && task.content === 'opaque'));
  for (const work of works)
    if (work.task.kind === 'merge' && work.inputs.every(({ from }) => opaque.has(from))) opaque.add(work);
  return [...opaque, ...works.filter((work) => !opaque.has(work))];
}

/** Backwards from the results: each work shrinks to what is read of it. */
function trimToNeeds(works: TaskNode[]): void {
  const needs = new Map<TaskNode, Rect>();
  for (const work of works.toReversed()) {
    const { task } = work;
    if (!isResult(task)) task.rect = intersectRects(task.rect, needs.get(work) ?? NOTHING);
    const read = areaOf(task.rect) > 0 ? sourceRectOf(task) : NOTHING;
    for (const link of work.inputs) {
      link.rect = intersectRects(intersectRects(link.rect, read), link.from.task.rect);
      if (isRead(link)) needs.set(link.from, uniteRects(needs.get(link.from) ?? NOTHING, link.rect));
    }
  }
}

/** The pixels of its inputs that a task's rectangle depends on. */
function sourceRectOf(task: TaskFields): Rect {
  const { x, y, width, height } = task.rect;
  const between = (place: (axis: number, at: number) => number, margin: number): Rect => {
    const [left, top] = [Math.floor(place(0, x) - margin), Math.floor(place(1, y) - margin)];
    const [right, bottom] = [Math.ceil(place(0, x + width) + margin), Math.ceil(place(1, y + height) + margin)];
    return { x: left, y: top, width: right - left, height: bottom - top };
  };
  if (task.kind === 'spread') return between((axis, at) => (at - task.offset[axis]) / task.stride[axis], 0);
  if (task.kind !== 'resize') return task.rect;
  const { from, to } = task;
  const ratios = [from.width / to.width, from.height / to.height];
  const place = (axis: number, at: number): number =>
    axis === 0 ? from.x + (at - to.x) * ratios[0] : from.y + (at - to.y) * ratios[1];
  return between(place, Math.max(...ratios) + 1);
}

/** Forwards from the draws: an assembly shrinks to what reaches it, and one with a single input steps aside. */
function tighten(works: TaskNode[]): TaskNode[] {
  const standIns = new Map<TaskNode, TaskNode>();
  const localReaders = new Map<TaskNode, number>();
  for (const { task, inputs: links } of works)
    for (const link of links)
      if (isRead(link) && link.from.task.worker === task.worker)
        localReaders.set(link.from, (localReaders.get(link.from) ?? 0) + 1);
  return works.flatMap((work) => {
    const { task } = work;
    for (const link of work.inputs) {
      link.rect = intersectRects(link.rect, link.from.task.rect);
      link.from = standIns.get(link.from) ?? link.from;
    }
    const read = work.inputs.filter(isRead);
    if (task.kind === 'average' || task.kind === 'anaglyph') return [...fillBlanks(work), work];
    work.inputs = read;
    if (isAssembly(task)) task.rect = read.reduce((bounds, { rect }) => uniteRects(bounds, rect), NOTHING);
    else if (read.length === 0 && (task.kind === 'spread' || task.kind === 'resize')) task.rect = NOTHING;
    // It stays if it lets several tasks here read what was sent once.
    const isLanding = (): boolean => read[0].from.task.worker !== task.worker && (localReaders.get(work) ?? 0) > 1;
    if (isAssembly(task) && read.length === 1 && !isLanding()) standIns.set(work, read[0].from);
    // Finished pixels are delivered from where they lie, which spares the destination both the bytes and the work.
    if (task.kind === 'present' && read.length === 1) task.worker = read[0].from.task.worker;
    return [work];
  });
}

/** Inputs that are matched with weights or masks cannot be left out, so a blank tile takes an empty one's place. */
function fillBlanks(work: TaskNode): TaskNode[] {
  const { worker, channel, rect } = work.task;
  const blank: TaskNode = { task: { kind: 'blend', worker, channel, rect }, inputs: [] };
  work.inputs = work.inputs.map((link) => (isRead(link) ? link : { from: blank, rect }));
  return [blank];
}

/** Drops works that nobody reads, and folds an assembly into its only reader where that can do both at once. */
function fuse(works: TaskNode[]): TaskNode[] {
  const readers = new Map<TaskNode, number>();
  const live = works.toReversed().filter((work) => {
    if (!isResult(work.task) && !readers.has(work)) return false;
    for (const { from } of work.inputs) readers.set(from, (readers.get(from) ?? 0) + 1);
    return true;
  });
  live.reverse();
  const folded = new Set<TaskNode>();
  for (const work of live) {
    const kind = work.task.kind === 'present' ? 'blend' : work.task.kind;
    const folds = ({ from }: TaskEdge): boolean =>
      isAssembly(from.task) &&
      from.task.kind === kind &&
      from.task.worker === work.task.worker &&
      readers.get(from) === 1;
    if (!work.inputs.some(folds)) continue;
    work.inputs = work.inputs.flatMap((link) => {
      if (!folds(link)) return [link];
      folded.add(link.from);
      return link.from.inputs.map(({ from, rect }) => ({ from, rect: intersectRects(rect, link.rect) })).filter(isRead);
    });
  }
  return live.filter((work) => !folded.has(work));
}
