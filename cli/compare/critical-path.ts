// Lays a frame's tasks out in time as if each worker had a device, a core and a link of its own.
import type { Activity, Phase, Task } from '../../library/index.ts';

const COORDINATOR = -1;

interface Costs {
  /** One span of the task's, for its names. */
  sample: Activity;
  ms: Record<Phase, number>;
  /** The first part of a draw in two parts, which needs no input. */
  collectMs: number;
  bytes: number;
}

/** The things that do one job at a time, and when each is next free. */
class Schedule {
  readonly timeline: Activity[] = [];
  readonly #freeMs = new Map<string, number>();

  earliest(resources: string[], readyMs: number): number {
    return Math.max(readyMs, ...resources.map((name) => this.#freeMs.get(name) ?? 0));
  }

  /** Returns when the job ends. */
  book(resources: string[], readyMs: number, ms: number, activity: Activity): number {
    const startMs = this.earliest(resources, readyMs);
    for (const name of resources) this.#freeMs.set(name, startMs + ms);
    if (ms > 0) this.timeline.push({ ...activity, startMs, endMs: startMs + ms });
    return startMs + ms;
  }
}

const resourceOf = ({ kind, worker }: Task): string => `${kind === 'draw' ? 'device' : 'core'} ${worker}`;

function costsOf(activities: readonly Activity[]): Map<number, Costs> {
  const all = new Map<number, Costs>();
  for (const sample of activities) {
    const costs = all.get(sample.task) ?? {
      sample,
      ms: { draw: 0, readback: 0, send: 0, wait: 0, assemble: 0 },
      collectMs: 0,
      bytes: 0,
    };
    if (sample.phase === 'draw') [costs.collectMs, costs.ms.draw] = [costs.ms.draw, 0];
    costs.ms[sample.phase] += sample.endMs - sample.startMs;
    costs.bytes += sample.bytes;
    all.set(sample.task, costs);
  }
  return all;
}

/** For each task, the other workers that read its tile. */
function receiversOf(tasks: readonly Task[]): Set<number>[] {
  const receivers = tasks.map(({ kind }) => new Set(kind === 'present' ? [COORDINATOR] : []));
  for (const { worker, inputs } of tasks) {
    for (const { task } of inputs) if (tasks[task].worker !== worker) receivers[task].add(worker);
  }
  return receivers;
}

/**
 * `activities` must come from a frame whose tasks ran one at a time. A task's bytes are split evenly among its
 * receivers, and a link carries one message at a time in each direction. The frame ends with the timeline's last span.
 */
export function modelTimeline(tasks: readonly Task[], activities: readonly Activity[], linkGbits: number): Activity[] {
  const [costs, receivers, schedule] = [costsOf(activities), receiversOf(tasks), new Schedule()];
  /** When each finished task's tile is at each worker that reads it. */
  const arrivals = new Map<number, Map<number, number>>();
  const readyMsOf = ({ worker }: Task, inputs: Task['inputs']): number =>
    Math.max(0, ...inputs.map(({ task }) => arrivals.get(task)?.get(worker) ?? Infinity));

  function run(task: Task, { sample, ms, collectMs, bytes }: Costs): void {
    schedule.book([resourceOf(task)], 0, collectMs, { ...sample, phase: 'draw', bytes: 0 });
    const local = task.inputs.filter((input) => tasks[input.task].worker === task.worker);
    const [localMs, readyMs] = [readyMsOf(task, local), readyMsOf(task, task.inputs)];
    schedule.book([], localMs, readyMs - localMs, { ...sample, phase: 'wait', bytes: 0 });
    let endMs = readyMs;
    for (const phase of ['assemble', 'draw', 'readback'] as const) {
      endMs = schedule.book([resourceOf(task)], endMs, ms[phase], { ...sample, phase, bytes: 0 });
    }
    const { size } = receivers[task.id];
    const sendMs = (ms.send + (bytes * 8) / (linkGbits * 1e6)) / size;
    const message: Activity = { ...sample, phase: 'send', bytes: bytes / size };
    const send = (to: number): [number, number] => [
      to,
      schedule.book([`from ${task.worker}`, `to ${to}`], endMs, sendMs, message),
    ];
    arrivals.set(task.id, new Map([[task.worker, endMs], ...[...receivers[task.id]].map(send)]));
  }

  const startMsOf = (task: Task): number => schedule.earliest([resourceOf(task)], readyMsOf(task, task.inputs));
  for (const left = new Set(tasks); left.size > 0;) {
    const next = [...left].reduce((best, task) => (startMsOf(task) < startMsOf(best) ? task : best));
    const cost = costs.get(next.id);
    if (!cost) throw new Error(`Task ${next.id} was not timed.`);
    run(next, cost);
    left.delete(next);
  }
  return schedule.timeline;
}
