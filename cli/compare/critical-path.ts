// Models a frame's time by list scheduling, as if each worker had a device, a core and a link of its own.
import type { Activity, Phase, Task } from '../../library/index.ts';

const COORDINATOR = -1;

interface TaskCosts {
  /** Any one activity of the task, from which its worker and channel are copied. */
  activity: Activity;
  ms: Record<Phase, number>;
  /** For a transparent draw that collects its fragments before the opaque depth arrives, the time that this takes. */
  collectMs: number;
  bytes: number;
}

/** Devices, cores and links each do one job at a time. This keeps when each is next free. */
class Schedule {
  readonly timeline: Activity[] = [];
  readonly #freeMs = new Map<string, number>();

  earliest(resources: string[], readyMs: number): number {
    return Math.max(readyMs, ...resources.map((name) => this.#freeMs.get(name) ?? 0));
  }

  /** Gives the time at which the job ends. */
  reserve(resources: string[], readyMs: number, ms: number, activity: Activity): number {
    const startMs = this.earliest(resources, readyMs);
    for (const name of resources) this.#freeMs.set(name, startMs + ms);
    if (ms > 0) this.timeline.push({ ...activity, startMs, endMs: startMs + ms });
    return startMs + ms;
  }
}

const resourceFor = ({ kind, worker }: Task): string => `${kind === 'draw' ? 'device' : 'core'} ${worker}`;

function sumCosts(activities: readonly Activity[]): Map<number, TaskCosts> {
  const all = new Map<number, TaskCosts>();
  for (const activity of activities) {
    const costs = all.get(activity.task) ?? {
      activity,
      ms: { draw: 0, readback: 0, send: 0, wait: 0, assemble: 0 },
      collectMs: 0,
      bytes: 0,
    };
    if (activity.phase === 'draw') [costs.collectMs, costs.ms.draw] = [costs.ms.draw, 0];
    costs.ms[activity.phase] += activity.endMs - activity.startMs;
    costs.bytes += activity.bytes;
    all.set(activity.task, costs);
  }
  return all;
}

/** For each task, the other workers that read its tile. */
function findReceivers(tasks: readonly Task[]): Set<number>[] {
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
  const [costs, receivers, schedule] = [sumCosts(activities), findReceivers(tasks), new Schedule()];
  /** When each finished task's tile is at each worker that reads it. */
  const arrivals = new Map<number, Map<number, number>>();
  const inputsReadyMs = ({ worker }: Task, inputs: Task['inputs']): number =>
    Math.max(0, ...inputs.map(({ task }) => arrivals.get(task)?.get(worker) ?? Infinity));

  function run(task: Task, { activity, ms, collectMs, bytes }: TaskCosts): void {
    schedule.reserve([resourceFor(task)], 0, collectMs, { ...activity, phase: 'draw', bytes: 0 });
    const local = task.inputs.filter((input) => tasks[input.task].worker === task.worker);
    const [localMs, readyMs] = [inputsReadyMs(task, local), inputsReadyMs(task, task.inputs)];
    schedule.reserve([], localMs, readyMs - localMs, { ...activity, phase: 'wait', bytes: 0 });
    let endMs = readyMs;
    for (const phase of ['assemble', 'draw', 'readback'] as const) {
      endMs = schedule.reserve([resourceFor(task)], endMs, ms[phase], { ...activity, phase, bytes: 0 });
    }
    const { size } = receivers[task.id];
    const sendMs = (ms.send + (bytes * 8) / (linkGbits * 1e6)) / size;
    const message: Activity = { ...activity, phase: 'send', bytes: bytes / size };
    const send = (to: number): [number, number] => [
      to,
      schedule.reserve([`from ${task.worker}`, `to ${to}`], endMs, sendMs, message),
    ];
    arrivals.set(task.id, new Map([[task.worker, endMs], ...[...receivers[task.id]].map(send)]));
  }

  const earliestStartMs = (task: Task): number =>
    schedule.earliest([resourceFor(task)], inputsReadyMs(task, task.inputs));
  for (const left = new Set(tasks); left.size > 0;) {
    const next = [...left].reduce((best, task) => (earliestStartMs(task) < earliestStartMs(best) ? task : best));
    const cost = costs.get(next.id);
    if (!cost) throw new Error(`Task ${next.id} was not timed.`);
    run(next, cost);
    left.delete(next);
  }
  return schedule.timeline;
}
