// Puts the jobs' clears, draws, assemblies and readbacks in an order where every frame is made before it is read.
import { remembered } from '../../common/collections.ts';
import type { Channel, Chore } from '../config/model.ts';
import { Fault } from '../fault.ts';
import { jobsOf, type Job, type Pass } from './jobs.ts';
import { isDrawingLeaf, type Input, type Output } from './tree.ts';

/** An input frame with the output that feeds it in this frame. */
export interface Feed {
  input: Input;
  output: Output;
  producer: Job;
}

/** One channel's work on one pass. It has a buffer of its own, and keeps the order in which the config lists it. */
export interface Lane {
  pass: Pass;
  channel?: Channel;
  steps: Step[];
}

export interface Step {
  chore: Chore;
  job: Job;
  lane: Lane;
  /** What an assembly reads. */
  feeds: Feed[];
}

/** `tops` are the destination compounds of one eye and sample, since a frame may go from one to another. */
export function orderSteps(tops: Job[]): Step[] {
  const lanes = lanesOf(tops);
  const ordered: Step[] = [];
  const finished = new Set<Job>();
  const waiting = new Map<Job, Cursor[]>();
  const ready = lanes.map((lane): Cursor => ({ lane, step: 0, feed: 0 })).toReversed();
  for (let cursor = ready.pop(); cursor; cursor = ready.pop()) {
    for (; cursor.step < cursor.lane.steps.length; cursor.step++, cursor.feed = 0) {
      const step = cursor.lane.steps[cursor.step];
      while (cursor.feed < step.feeds.length && finished.has(step.feeds[cursor.feed].producer)) cursor.feed++;
      if (cursor.feed < step.feeds.length) {
        remembered(waiting, step.feeds[cursor.feed].producer, () => []).push(cursor);
        break;
      }
      ordered.push(step);
      if (step.chore !== 'readback') continue;
      finished.add(step.job);
      ready.push(...(waiting.get(step.job) ?? []));
      waiting.delete(step.job);
    }
  }
  if (waiting.size > 0) throw cycleAmong([...waiting.values()].flat());
  return ordered;
}

/** How far a lane has come. */
interface Cursor {
  lane: Lane;
  step: number;
  feed: number;
}

function lanesOf(tops: Job[]): Lane[] {
  const readers = tops.flatMap(jobsOf).filter(({ branch }) => branch.chores.includes('readback'));
  const producers = new Map(readers.map((job) => [job.branch, job]));
  const lanes = new Map<Pass, Map<Channel | undefined, Lane>>();

  function feedsOf({ branch }: Job): Feed[] {
    const feeds: Feed[] = [];
    for (const input of branch.inputs) {
      const output = input.candidates.find((candidate) => producers.has(candidate.branch));
      const producer = output && producers.get(output.branch);
      if (output && producer) feeds.push({ input, output, producer });
    }
    return feeds;
  }

  function visit(job: Job): void {
    const { branch, pass } = job;
    const { channel, chores } = branch;
    const ofPass = remembered(lanes, pass, () => new Map());
    const lane = remembered(ofPass, channel, () => ({ pass, channel, steps: [] }));
    const perform = (chore: Chore, feeds: Feed[] = []): number => lane.steps.push({ chore, job, lane, feeds });
    if (chores.includes('clear')) perform('clear');
    if (isDrawingLeaf(branch)) perform('draw');
    job.children.forEach(visit);
    if (chores.includes('assemble') && branch.inputs.length > 0) perform('assemble', feedsOf(job));
    if (branch.drawsLate) perform('draw');
    if (chores.includes('readback') && branch.outputs.length > 0) perform('readback');
  }

  tops.forEach(visit);
  return [...lanes.values()].flatMap((ofPass) => [...ofPass.values()]);
}

/** Follows who waits for whom until it comes round. */
function cycleAmong(stuck: Cursor[]): Fault {
  const path: Feed[] = [];
  const awaited = ({ lane, step, feed }: Cursor): Feed => lane.steps[step].feeds[feed];
  const blockerOf = ({ producer }: Feed): Feed =>
    awaited(
      stuck.find(({ lane }) => lane.pass === producer.pass && lane.channel === producer.branch.channel) ?? stuck[0],
    );
  let feed = awaited(stuck[0]);
  for (; !path.includes(feed); feed = blockerOf(feed)) path.push(feed);
  const names = [...path.slice(path.indexOf(feed)), feed].map(({ input }) => `"${input.frame.name}"`);
  return new Fault(`frames wait for each other in a cycle: ${names.join(' needs ')}`, feed.input.frame.place);
}
