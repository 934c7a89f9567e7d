// The compound tree with all that does not change from frame to frame worked out: inheritance and frame matching.
import type { Content } from '../../common/plan.ts';
import { viewportToUnitRect, createEdgeSnapper, snapUnitRect, type UnitRect } from '../unit-rect.ts';
import { groupBy } from '../../common/collections.ts';
import { EYES, FULL_VIEWPORT, isDestination } from '../config/model.ts';
import type {
  ConfigChannel,
  ChannelOpKind,
  MaskColor,
  Compound,
  Config,
  DestinationChannel,
  EyeName,
  FrameSpec,
} from '../config/model.ts';
import type { FrustumSpec, StereoMode, Transparency } from '../config/model.ts';

export const CONTENT_KINDS = ['opaque', 'transparent'] as const;
export type ContentKind = (typeof CONTENT_KINDS)[number];

export interface OutputFrame {
  frame: FrameSpec;
  node: CompoundNode;
  area: UnitRect;
}

export interface InputFrame {
  frame: FrameSpec;
  /** The outputs of that name under the same root, top down. */
  candidates: OutputFrame[];
}

/** What a subtree looks through. */
export interface Projection {
  /** Set by a compound below the destination; otherwise the destination's own applies. */
  frustum?: FrustumSpec;
  /** The part of that frustum that the destination compound's viewport leaves. */
  area: UnitRect;
}

interface Inherited {
  channel?: ConfigChannel;
  eyes: readonly EyeName[];
  period: number;
  phase: number;
  content: Content;
  transparency?: Transparency;
  stereoMode: StereoMode;
  leftMask: MaskColor[];
  rightMask: MaskColor[];
}

export interface CompoundNode extends Inherited {
  compound: Compound;
  parent?: CompoundNode;
  children: CompoundNode[];
  /** The topmost branch with a channel, on the way here. */
  destination?: CompoundNode;
  /** The topmost one under which `transparency` has had its present value and, for `serial`, its present samples. */
  strategyRoot?: CompoundNode;
  projection: Projection;
  area: UnitRect;
  ops: readonly ChannelOpKind[];
  /** It draws its subtree's transparent content itself, once it has assembled the opaque: the `serial` strategy. */
  drawsLate: boolean;
  inputs: InputFrame[];
  outputs: OutputFrame[];
}

const AT_ROOT: Inherited = {
  eyes: EYES,
  period: 1,
  phase: 0,
  content: 'all',
  stereoMode: 'AUTO',
  leftMask: ['red'],
  rightMask: ['green', 'blue'],
};

export function resolveCompounds(config: Config): CompoundNode[] {
  const snap = createEdgeSnapper();
  const roots = config.compounds.map((compound) => grow(compound, undefined, snap));
  for (const root of roots) {
    const branches = listNodes(root);
    matchFrames(branches);
    for (const branch of branches) keepTransparentWork(branch);
  }
  return roots;
}

/** A branch and all below it, top down. */
export const listNodes = (branch: CompoundNode): CompoundNode[] => [branch, ...branch.children.flatMap(listNodes)];

export const isDrawingLeaf = ({ children, ops: chores }: CompoundNode): boolean =>
  children.length === 0 && chores.includes('draw');
export const listDrawingLeaves = (branch: CompoundNode): CompoundNode[] => listNodes(branch).filter(isDrawingLeaf);
export const drawsKind = ({ content }: { content: Content }, kind: ContentKind): boolean =>
  content === 'all' || content === kind;

export function destinationChannel({ destination: top }: CompoundNode): DestinationChannel | undefined {
  return top?.channel && isDestination(top.channel) ? top.channel : undefined;
}

export function describeCompound({ compound, channel }: CompoundNode): string {
  if (compound.name) return `compound "${compound.name}"`;
  return channel ? `the compound on channel "${channel.name}"` : 'the compound';
}

function inherit(compound: Compound, above: Inherited): Inherited {
  return {
    channel: compound.channel ?? above.channel,
    eyes: compound.eyes ?? above.eyes,
    period: compound.period ?? above.period,
    phase: compound.phase ?? above.phase,
    content: compound.content ?? above.content,
    transparency: compound.transparency ?? above.transparency,
    stereoMode: compound.stereoMode ?? above.stereoMode,
    leftMask: compound.leftMask ?? above.leftMask,
    rightMask: compound.rightMask ?? above.rightMask,
  };
}

function grow(compound: Compound, parent: CompoundNode | undefined, snap: (fraction: number) => number): CompoundNode {
  const inherited = inherit(compound, parent ?? AT_ROOT);
  const area = snapUnitRect(viewportToUnitRect(compound.viewport ?? FULL_VIEWPORT), snap);
  const branch: CompoundNode = {
    ...inherited,
    compound,
    parent,
    children: [],
    projection: opticsOf(compound, parent, area),
    area,
    ops: compound.ops ?? defaultChores(inherited.channel, parent),
    drawsLate: false,
    inputs: [],
    outputs: [],
  };
  branch.destination = parent?.destination ?? (branch.channel && branch);
  // Both kinds must meet before a pixel is filtered, so a serial draw cannot wait until then.
  const isCutOff = branch.transparency === 'serial' && isFiltered(compound);
  const keepsStrategy = parent?.destination && parent.transparency === branch.transparency && !isCutOff;
  branch.strategyRoot = keepsStrategy ? parent.strategyRoot : branch;
  branch.outputs = compound.outputs.map((frame) => {
    return { frame, node: branch, area: snapUnitRect(viewportToUnitRect(frame.viewport ?? FULL_VIEWPORT), snap) };
  });
  branch.children = compound.children.map((child) => grow(child, branch, snap));
  return branch;
}

const isFiltered = ({ zoom, subpixel, equalizers }: Compound): boolean =>
  zoom !== undefined || subpixel !== undefined || equalizers.some(({ kind }) => kind === 'DFR');

function opticsOf({ frustum }: Compound, parent: CompoundNode | undefined, area: UnitRect): Projection {
  if (!parent?.destination) return { area };
  return frustum ? { ...parent.projection, frustum } : parent.projection;
}

/** Equalizer lets a group clear what its ancestor's other children drew on the same channel. Nobody means that. */
function defaultChores(channel: ConfigChannel | undefined, parent: CompoundNode | undefined): ChannelOpKind[] {
  for (let above = parent; above; above = above.parent)
    if (above.channel === channel) return ['draw', 'assemble', 'readback'];
  return ['clear', 'draw', 'assemble', 'readback'];
}

function matchFrames(branches: CompoundNode[]): void {
  const outputs = groupBy(
    branches.flatMap((branch) => branch.outputs),
    ({ frame }) => frame.name,
  );
  for (const branch of branches)
    branch.inputs = branch.compound.inputs.map((frame) => ({ frame, candidates: outputs.get(frame.name) ?? [] }));
}

/** Under `serial` the leaves draw only opaque content. The rest falls to the root, unless a leaf asks for it. */
function keepTransparentWork(branch: CompoundNode): void {
  if (branch.transparency !== 'serial' || branch.strategyRoot !== branch || !branch.destination) return;
  const leaves = listDrawingLeaves(branch).filter((leaf) => leaf !== branch && leaf.strategyRoot === branch);
  branch.drawsLate = leaves.length > 0 && leaves.every(({ content }) => content !== 'transparent');
  for (const leaf of leaves) if (leaf.content === 'all') leaf.content = 'opaque';
}
