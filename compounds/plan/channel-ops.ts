// Puts the jobs' clears, draws, assemblies and readbacks in an order where every frame is made before it is read.
import { getOrInsert } from '../../common/collections.ts';
import type { ConfigChannel, ChannelOpKind } from '../config/model.ts';
import { ConfigError } from '../config-error.ts';
import { listActive, type ActiveCompound, type EyePass } from './active-compounds.ts';
import { isDrawingLeaf, type InputFrame, type OutputFrame } from './compound-tree.ts';

/** An input frame with the output that feeds it in this frame. */
export interface FrameLink {
  input: InputFrame;
  output: OutputFrame;
  producer: ActiveCompound;
}

/** One channel's work on one pass. It has a buffer of its own, and keeps the order in which the config lists it. */
export interface ChannelQueue {
  pass: EyePass;
  channel?: ConfigChannel;
  ops: ChannelOp[];
}

export interface ChannelOp {
  kind: ChannelOpKind;
  job: ActiveCompound;
  queue: ChannelQueue;
  /** What an assembly reads. */
  links: FrameLink[];
}

/** `tops` are the destination compounds of one eye and sample, since a frame may go from one to another. */
export function orderChannelOps(tops: ActiveCompound[]): ChannelOp[] {
  const lanes = lanesOf(tops);
  const ordered: ChannelOp[] = [];
  const finished = new Set<ActiveCompound>();
  const waiting = new Map<ActiveCompound, Cursor[]>();
  const ready = lanes.map((lane): Cursor => ({ lane, step: 0, feed: 0 })).toReversed();
  for (let cursor = ready.pop(); cursor; cursor = ready.pop()) {
    for (; cursor.step < cursor.lane.ops.length; cursor.step++, cursor.feed = 0) {
      const step = cursor.lane.ops[cursor.step];
      while (cursor.feed < step.links.length && finished.has(step.links[cursor.feed].producer)) cursor.feed++;
      if (cursor.feed < step.links.length) {
        getOrInsert(waiting, step.links[cursor.feed].producer, () => []).push(cursor);
        break;
      }
      ordered.push(step);
      if (step.kind !== 'readback') continue;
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
  lane: ChannelQueue;
  step: number;
  feed: number;
}

function lanesOf(tops: ActiveCompound[]): ChannelQueue[] {
  const readers = tops.flatMap(listActive).filter(({ node: branch }) => branch.ops.includes('readback'));
  const producers = new Map(readers.map((job) => [job.node, job]));
  const lanes = new Map<EyePass, Map<ConfigChannel | undefined, ChannelQueue>>();

  function feedsOf({ node: branch }: ActiveCompound): FrameLink[] {
    const feeds: FrameLink[] = [];
    for (const input of branch.inputs) {
      const output = input.candidates.find((candidate) => producers.has(candidate.node));
      const producer = output && producers.get(output.node);
      if (output && producer) feeds.push({ input, output, producer });
    }
    return feeds;
  }

  function visit(job: ActiveCompound): void {
    const { node: branch, pass } = job;
    const { channel, ops: chores } = branch;
    const ofPass = getOrInsert(lanes, pass, () => new Map());
    const lane = getOrInsert(ofPass, channel, () => ({ pass, channel, ops: [] }));
    const perform = (chore: ChannelOpKind, feeds: FrameLink[] = []): number =>
      lane.ops.push({ kind: chore, job, queue: lane, links: feeds });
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
function cycleAmong(stuck: Cursor[]): ConfigError {
  const path: FrameLink[] = [];
  const awaited = ({ lane, step, feed }: Cursor): FrameLink => lane.ops[step].links[feed];
  const blockerOf = ({ producer }: FrameLink): FrameLink =>
    awaited(
      stuck.find(({ lane }) => lane.pass === producer.pass && lane.channel === producer.node.channel) ?? stuck[0],
    );
  let feed = awaited(stuck[0]);
  for (; !path.includes(feed); feed = blockerOf(feed)) path.push(feed);
  const names = [...path.slice(path.indexOf(feed)), feed].map(({ input }) => `"${input.frame.name}"`);
  return new ConfigError(`frames wait for each other in a cycle: ${names.join(' needs ')}`, feed.input.frame.place);
}
