// The compound tree with all that does not change from frame to frame worked out: inheritance and frame matching.
import type { Content } from '../../common/plan.ts';
import { areaIn, edgeSnapper, snapArea, type Area } from '../area.ts';
import { groupBy } from '../../common/collections.ts';
import { EYES, FULL, isDestination } from '../config/model.ts';
import type { Channel, Chore, Color, Compound, Config, Destination, Eye, Frame } from '../config/model.ts';
import type { Frustum, StereoMode, Transparency } from '../config/model.ts';

export const KINDS = ['opaque', 'transparent'] as const;
export type Kind = (typeof KINDS)[number];

export interface Output {
  frame: Frame;
  branch: Branch;
  area: Area;
}

export interface Input {
  frame: Frame;
  /** The outputs of that name under the same root, top down. */
  candidates: Output[];
}

/** What a subtree looks through. */
export interface Optics {
  /** Set by a compound below the destination; otherwise the destination's own applies. */
  frustum?: Frustum;
  /** The part of that frustum that the destination compound's viewport leaves. */
  area: Area;
}

interface Inherited {
  channel?: Channel;
  eyes: readonly Eye[];
  period: number;
  phase: number;
  content: Content;
  transparency?: Transparency;
  stereoMode: StereoMode;
  leftMask: Color[];
  rightMask: Color[];
}

export interface Branch extends Inherited {
  compound: Compound;
  parent?: Branch;
  children: Branch[];
  /** The topmost branch with a channel, on the way here. */
  top?: Branch;
  /** The topmost one under which `transparency` has had its present value and, for `serial`, its present samples. */
  strategyRoot?: Branch;
  optics: Optics;
  area: Area;
  chores: readonly Chore[];
  /** It draws its subtree's transparent content itself, once it has assembled the opaque: the `serial` strategy. */
  drawsLate: boolean;
  inputs: Input[];
  outputs: Output[];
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

export function growTrees(config: Config): Branch[] {
  const snap = edgeSnapper();
  const roots = config.compounds.map((compound) => grow(compound, undefined, snap));
  for (const root of roots) {
    const branches = branchesOf(root);
    matchFrames(branches);
    for (const branch of branches) keepTransparentWork(branch);
  }
  return roots;
}

/** A branch and all below it, top down. */
export const branchesOf = (branch: Branch): Branch[] => [branch, ...branch.children.flatMap(branchesOf)];

export const isDrawingLeaf = ({ children, chores }: Branch): boolean =>
  children.length === 0 && chores.includes('draw');
export const drawingLeavesOf = (branch: Branch): Branch[] => branchesOf(branch).filter(isDrawingLeaf);
export const drawsKind = ({ content }: { content: Content }, kind: Kind): boolean =>
  content === 'all' || content === kind;

export function destinationOf({ top }: Branch): Destination | undefined {
  return top?.channel && isDestination(top.channel) ? top.channel : undefined;
}

export function describeBranch({ compound, channel }: Branch): string {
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

function grow(compound: Compound, parent: Branch | undefined, snap: (fraction: number) => number): Branch {
  const inherited = inherit(compound, parent ?? AT_ROOT);
  const area = snapArea(areaIn(compound.viewport ?? FULL), snap);
  const branch: Branch = {
    ...inherited,
    compound,
    parent,
    children: [],
    optics: opticsOf(compound, parent, area),
    area,
    chores: compound.chores ?? defaultChores(inherited.channel, parent),
    drawsLate: false,
    inputs: [],
    outputs: [],
  };
  branch.top = parent?.top ?? (branch.channel && branch);
  // Both kinds must meet before a pixel is filtered, so a serial draw cannot wait until then.
  const isCutOff = branch.transparency === 'serial' && isFiltered(compound);
  const keepsStrategy = parent?.top && parent.transparency === branch.transparency && !isCutOff;
  branch.strategyRoot = keepsStrategy ? parent.strategyRoot : branch;
  branch.outputs = compound.outputs.map((frame) => {
    return { frame, branch, area: snapArea(areaIn(frame.viewport ?? FULL), snap) };
  });
  branch.children = compound.children.map((child) => grow(child, branch, snap));
  return branch;
}

const isFiltered = ({ zoom, subpixel, equalizers }: Compound): boolean =>
  zoom !== undefined || subpixel !== undefined || equalizers.some(({ kind }) => kind === 'DFR');

function opticsOf({ frustum }: Compound, parent: Branch | undefined, area: Area): Optics {
  if (!parent?.top) return { area };
  return frustum ? { ...parent.optics, frustum } : parent.optics;
}

/** Equalizer lets a group clear what its ancestor's other children drew on the same channel. Nobody means that. */
function defaultChores(channel: Channel | undefined, parent: Branch | undefined): Chore[] {
  for (let above = parent; above; above = above.parent)
    if (above.channel === channel) return ['draw', 'assemble', 'readback'];
  return ['clear', 'draw', 'assemble', 'readback'];
}

function matchFrames(branches: Branch[]): void {
  const outputs = groupBy(
    branches.flatMap((branch) => branch.outputs),
    ({ frame }) => frame.name,
  );
  for (const branch of branches)
    branch.inputs = branch.compound.inputs.map((frame) => ({ frame, candidates: outputs.get(frame.name) ?? [] }));
}

/** Under `serial` the leaves draw only opaque content. The rest falls to the root, unless a leaf asks for it. */
function keepTransparentWork(branch: Branch): void {
  if (branch.transparency !== 'serial' || branch.strategyRoot !== branch || !branch.top) return;
  const leaves = drawingLeavesOf(branch).filter((leaf) => leaf !== branch && leaf.strategyRoot === branch);
  branch.drawsLate = leaves.length > 0 && leaves.every(({ content }) => content !== 'transparent');
  for (const leaf of leaves) if (leaf.content === 'all') leaf.content = 'opaque';
}
