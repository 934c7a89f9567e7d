// Puts the compounds' clears, draws, assemblies and readbacks in an order where each frame is made before it is read.
import { getOrInsert, groupBy } from '../../../common/collections.ts';
import { ConfigError } from '../../config-error.ts';
import type { ChannelOpKind, ConfigChannel } from '../../config/model.ts';
import type { ActiveCompound, EyePass } from '../active-compounds.ts';
import type { InputFrame, OutputFrame } from '../compound-tree.ts';

/** An input frame, with the output that feeds it in this frame. */
export interface FrameLink {
  input: InputFrame;
  output: OutputFrame;
  producer: ActiveCompound;
}

/** One channel's work on one pass, in the order of the config. Each queue has a frame buffer of its own. */
export interface ChannelQueue {
  pass: EyePass;
  channel?: ConfigChannel;
  ops: ChannelOp[];
}

export interface ChannelOp {
  kind: ChannelOpKind;
  compound: ActiveCompound;
  queue: ChannelQueue;
  /** What an assembly reads. */
  links: FrameLink[];
}

/** How far a queue has come: the op that it is at, and the first of that op's links that it may have to wait for. */
interface QueuePosition {
  queue: ChannelQueue;
  op: number;
  link: number;
}

/**
 * `compounds` are those of all passes for one eye, since a frame may go from one destination to another.
 * Throws a `ConfigError` if frames wait for each other.
 */
export function orderChannelOps(compounds: ActiveCompound[]): ChannelOp[] {
  const ordered: ChannelOp[] = [];
  const readBack = new Set<ActiveCompound>();
  const waitingFor = new Map<ActiveCompound, QueuePosition[]>();
  const ready = fillQueues(compounds).map((queue): QueuePosition => ({ queue, op: 0, link: 0 }));
  ready.reverse();
  for (let at = ready.pop(); at; at = ready.pop()) {
    for (; at.op < at.queue.ops.length; at.op++, at.link = 0) {
      const op = at.queue.ops[at.op];
      while (at.link < op.links.length && readBack.has(op.links[at.link].producer)) at.link++;
      if (at.link < op.links.length) {
        getOrInsert(waitingFor, op.links[at.link].producer, () => []).push(at);
        break;
      }
      ordered.push(op);
      if (op.kind !== 'readback') continue;
      readBack.add(op.compound);
      ready.push(...(waitingFor.get(op.compound) ?? []));
      waitingFor.delete(op.compound);
    }
  }
  if (waitingFor.size > 0) throw describeCycle([...waitingFor.values()].flat());
  return ordered;
}

function fillQueues(compounds: ActiveCompound[]): ChannelQueue[] {
  const producers = new Map(
    compounds.flatMap((each) => (each.node.ops.includes('readback') ? [[each.node, each]] : [])),
  );
  const children = groupBy(compounds, ({ parent }) => parent);
  const queues = new Map<EyePass, Map<ConfigChannel | undefined, ChannelQueue>>();

  function linkInputs({ node }: ActiveCompound): FrameLink[] {
    const links: FrameLink[] = [];
    for (const input of node.inputs) {
      const output = input.candidates.find((candidate) => producers.has(candidate.node));
      const producer = output && producers.get(output.node);
      if (output && producer) links.push({ input, output, producer });
    }
    return links;
  }

  function visit(compound: ActiveCompound): void {
    const { node, pass } = compound;
    const { channel, ops } = node;
    const ofPass = getOrInsert(queues, pass, () => new Map());
    const queue = getOrInsert(ofPass, channel, () => ({ pass, channel, ops: [] }));
    const add = (kind: ChannelOpKind, links: FrameLink[] = []): number =>
      queue.ops.push({ kind, compound, queue, links });
    if (ops.includes('clear')) add('clear');
    if (node.isDrawingLeaf) add('draw');
    children.get(compound)?.forEach(visit);
    if (ops.includes('assemble') && node.inputs.length > 0) add('assemble', linkInputs(compound));
    if (node.drawsAfterAssembly) add('draw');
    if (ops.includes('readback') && node.outputs.length > 0) add('readback');
  }

  children.get(undefined)?.forEach(visit);
  return [...queues.values()].flatMap((ofPass) => [...ofPass.values()]);
}

/** Follows each stuck queue to the one that it waits for, until a frame comes up again. */
function describeCycle(stuck: QueuePosition[]): ConfigError {
  const awaited = ({ queue, op, link }: QueuePosition): FrameLink => queue.ops[op].links[link];
  const producerPosition = ({ producer }: FrameLink): QueuePosition =>
    stuck.find(({ queue }) => queue.pass === producer.pass && queue.channel === producer.node.channel) ?? stuck[0];
  const path: FrameLink[] = [];
  let link = awaited(stuck[0]);
  for (; !path.includes(link); link = awaited(producerPosition(link))) path.push(link);
  const names = [...path.slice(path.indexOf(link)), link].map(({ input }) => `"${input.frame.name}"`);
  return new ConfigError(`frames wait for each other in a cycle: ${names.join(' needs ')}`, link.input.frame.location);
}
