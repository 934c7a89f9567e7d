// Step 7 of a frame with several samples a pixel: repeats the plan for each sample, and averages the samples of each
// finished piece on the worker that would have presented it.
import { uniteRects } from '../../common/geometry.ts';
import { TILES_PER_SEND_MAX, type PresentTask, type Task, type TaskInput, type TileSend } from '../../common/plan.ts';
import type { FrameGeometry } from './frame-geometry.ts';
import type { TaskList } from './trim.ts';

/**
 * While no worker would get more messages than this, each sample is sent as soon as it is made, so that compositing
 * overlaps drawing. Past it, samples share their messages.
 */
const UNBATCHED_MESSAGES_MAX = 32;

/** `single` is the plan of the first sample. The copies of a task get consecutive ids. */
export function repeatForSamples(
  single: TaskList & { sends: TileSend[] },
  sampleCount: number,
  geometry: FrameGeometry,
): TaskList & { sends: TileSend[] } {
  const samples = Array.from({ length: sampleCount }, (_, sample) => sample);
  const batchSize = mostReceived(single.sends) * sampleCount > UNBATCHED_MESSAGES_MAX ? TILES_PER_SEND_MAX : 1;
  const batchCount = Math.ceil(sampleCount / batchSize);
  const [tasks, compounds]: [Task[], TaskList['compounds']] = [[], []];
  const firstIds: number[] = [];

  function inputsFor({ inputs }: Task, sample: number): TaskInput[] {
    // A copy that is overwritten has just the right length, and needs no closure.
    const copies = inputs.slice();
    const batch = Math.floor(sample / batchSize);
    for (let at = 0; at < inputs.length; at++) {
      const { task, rect, send } = inputs[at];
      copies[at] = {
        task: firstIds[task] + sample,
        rect,
        send: send === undefined ? undefined : send * batchCount + batch,
      };
    }
    return copies;
  }

  function addAverage(present: PresentTask): TaskInput {
    const { worker, channel } = present;
    const rect = present.inputs.map((input) => input.rect).reduce(uniteRects);
    const inputs = samples.map((sample): TaskInput => {
      const layers = inputsFor(present, sample);
      if (layers.length === 1) return layers[0];
      return { task: tasks.push({ kind: 'blend', id: tasks.length, worker, channel, rect, inputs: layers }) - 1, rect };
    });
    const weights = samples.map(() => 1 / sampleCount);
    return {
      task: tasks.push({ kind: 'average', id: tasks.length, worker, channel, rect, inputs, weights }) - 1,
      rect,
    };
  }

  for (const task of single.tasks) {
    const compound = single.compounds[task.id];
    firstIds.push(tasks.length);
    if (task.kind === 'present') {
      const inputs = task.inputs.length > 0 ? [addAverage(task)] : [];
      tasks.push({ ...task, id: tasks.length, inputs });
    } else
      for (let sample = 0; sample < sampleCount; sample++) {
        const copy = { ...task, id: tasks.length, inputs: inputsFor(task, sample) };
        if (copy.kind === 'draw' && compound) copy.view = geometry.view(compound, sample);
        tasks.push(copy);
      }
    while (compounds.length < tasks.length) compounds.push(compound);
  }

  const sends: TileSend[] = [];
  for (const { from, to, task, rect, planes } of single.sends)
    for (let first = 0; first < sampleCount; first += batchSize) {
      const tileCount = Math.min(batchSize, sampleCount - first);
      sends.push({ id: sends.length, from, to, task: firstIds[task] + first, tileCount, rect, planes });
    }
  return { tasks, compounds, sends };
}

function mostReceived(sends: TileSend[]): number {
  const counts = new Map<number, number>();
  for (const { to } of sends) counts.set(to, (counts.get(to) ?? 0) + 1);
  return Math.max(0, ...counts.values());
}
