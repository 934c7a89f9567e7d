// The compound tree with everything resolved that never changes: inherited keys, and which output feeds which input.
import { groupBy } from '../../common/collections.ts';
import type { Content } from '../../common/plan.ts';
import { EYES, FULL_VIEWPORT, isDestination } from '../config/model.ts';
import type { ChannelOpKind, Compound, Config, ConfigChannel, DestinationChannel } from '../config/model.ts';
import type { EyeName, FrameSpec, FrustumSpec, MaskColor, StereoMode } from '../config/model.ts';
import { STRATEGIES } from '../strategies/index.ts';
import type { TransparencyStrategy } from '../strategies/strategy.ts';
import { createEdgeSnapper, snapUnitRect, viewportToUnitRect, type UnitRect } from '../unit-rect.ts';

export const CONTENT_KINDS = ['opaque', 'transparent'] as const;
export type ContentKind = (typeof CONTENT_KINDS)[number];

export interface OutputFrame {
  frame: FrameSpec;
  node: CompoundNode;
  /** The part of the compound's rectangle that it sends. */
  viewport: UnitRect;
}

export interface InputFrame {
  frame: FrameSpec;
  /** The outputs of that name under the same root, top down. In each frame, the first active one feeds it. */
  candidates: OutputFrame[];
}

/** The frustum that a subtree is drawn with. Compounds that share one share the object, and so their views. */
export interface Projection {
  /** Set by a compound below the destination. Without it, the destination's own applies. */
  frustum?: FrustumSpec;
  /** The part of that frustum that the destination compound's viewport selects. */
  viewport: UnitRect;
}

interface InheritedKeys {
  channel?: ConfigChannel;
  eyes: readonly EyeName[];
  period: number;
  phase: number;
  content: Content;
  /** Absent where no compound has the key `transparency`. */
  strategy?: TransparencyStrategy;
  stereoMode: StereoMode;
  leftMask: MaskColor[];
  rightMask: MaskColor[];
}

export interface CompoundNode extends InheritedKeys {
  /** Unique in the config. */
  id: number;
  compound: Compound;
  parent?: CompoundNode;
  children: CompoundNode[];
  isLeaf: boolean;
  /** Whether it is a leaf whose tasks include drawing. */
  isDrawingLeaf: boolean;
  /** The destination compound that it belongs to: the topmost with a channel, on the path from the root to here. */
  destination?: CompoundNode;
  /** The compound at which its strategy starts. */
  strategyRoot?: CompoundNode;
  projection: Projection;
  /** Its part of its parent's rectangle. */
  viewport: UnitRect;
  /** Whether it has an equalizer or a tile queue. */
  isBalanced: boolean;
  /** Whether it has a key that narrows its parent's pixels or range, or changes the grid. */
  narrows: boolean;
  ops: readonly ChannelOpKind[];
  /** Whether it draws its subtree's transparent content itself, once it has assembled the opaque. */
  drawsAfterAssembly: boolean;
  inputs: InputFrame[];
  outputs: OutputFrame[];
}

const DEFAULT_KEYS: InheritedKeys = {
  eyes: EYES,
  period: 1,
  phase: 0,
  content: 'all',
  stereoMode: 'AUTO',
  leftMask: ['red'],
  rightMask: ['green', 'blue'],
};

/** One tree for each root compound. */
export function resolveCompounds(config: Config): CompoundNode[] {
  const snap = createEdgeSnapper();
  const toUnitRect = ({ viewport = FULL_VIEWPORT }: Compound | FrameSpec): UnitRect =>
    snapUnitRect(viewportToUnitRect(viewport), snap);
  let nodeCount = 0;

  function resolve(compound: Compound, parent?: CompoundNode): CompoundNode {
    const node = createNode(nodeCount++, compound, parent, toUnitRect(compound));
    node.outputs = compound.outputs.map((frame) => ({ frame, node, viewport: toUnitRect(frame) }));
    node.children = compound.children.map((child) => resolve(child, node));
    return node;
  }

  return config.compounds.map((compound) => {
    const root = resolve(compound);
    matchFrames(listNodes(root));
    for (const [strategyRoot, leaves] of groupBy(listDrawingLeaves(root), (leaf) => leaf.strategyRoot))
      if (strategyRoot?.destination) strategyRoot.strategy?.prepareTree?.(strategyRoot, leaves);
    return root;
  });
}

/** A node and all below it, top down. */
export const listNodes = (node: CompoundNode): CompoundNode[] => [node, ...node.children.flatMap(listNodes)];

export const listDrawingLeaves = (node: CompoundNode): CompoundNode[] =>
  listNodes(node).filter(({ isDrawingLeaf }) => isDrawingLeaf);

export const drawsKind = ({ content }: { content: Content }, kind: ContentKind): boolean =>
  content === 'all' || content === kind;

export function destinationChannel({ destination }: CompoundNode): DestinationChannel | undefined {
  return destination?.channel && isDestination(destination.channel) ? destination.channel : undefined;
}

/** How a message names it. */
export function describeCompound({ compound, channel }: CompoundNode): string {
  if (compound.name) return `compound "${compound.name}"`;
  return channel ? `the compound on channel "${channel.name}"` : 'the compound';
}

function createNode(
  id: number,
  compound: Compound,
  parent: CompoundNode | undefined,
  viewport: UnitRect,
): CompoundNode {
  const above = parent ?? DEFAULT_KEYS;
  const channel = compound.channel ?? above.channel;
  const strategy = compound.transparency ? STRATEGIES[compound.transparency] : above.strategy;
  const [isLeaf, ops] = [compound.children.length === 0, compound.ops ?? defaultOps(channel, parent)];
  const node: CompoundNode = {
    id,
    compound,
    parent,
    children: [],
    isLeaf,
    isDrawingLeaf: isLeaf && ops.includes('draw'),
    channel,
    eyes: compound.eyes ?? above.eyes,
    period: compound.period ?? above.period,
    phase: compound.phase ?? above.phase,
    content: compound.content ?? above.content,
    strategy,
    stereoMode: compound.stereoMode ?? above.stereoMode,
    leftMask: compound.leftMask ?? above.leftMask,
    rightMask: compound.rightMask ?? above.rightMask,
    projection: inheritProjection(compound, parent, viewport),
    viewport,
    isBalanced: compound.equalizers.length > 0 || compound.outputQueue !== undefined,
    narrows: [compound.viewport, compound.range, compound.pixel, compound.zoom, compound.subpixel].some(Boolean),
    ops,
    drawsAfterAssembly: false,
    inputs: [],
    outputs: [],
  };
  node.destination = parent?.destination ?? (channel && node);
  const continuesStrategy = parent?.destination && parent.strategy === strategy && !strategy?.restartsAt?.(compound);
  node.strategyRoot = continuesStrategy ? parent.strategyRoot : node;
  return node;
}

function inheritProjection({ frustum }: Compound, parent: CompoundNode | undefined, viewport: UnitRect): Projection {
  if (!parent?.destination) return { viewport };
  return frustum ? { ...parent.projection, frustum } : parent.projection;
}

/** A compound does not clear a channel that an ancestor uses. In Equalizer it does, and erases its siblings' pixels. */
function defaultOps(channel: ConfigChannel | undefined, parent: CompoundNode | undefined): ChannelOpKind[] {
  for (let above = parent; above; above = above.parent)
    if (above.channel === channel) return ['draw', 'assemble', 'readback'];
  return ['clear', 'draw', 'assemble', 'readback'];
}

function matchFrames(nodes: CompoundNode[]): void {
  const outputsByName = groupBy(
    nodes.flatMap(({ outputs }) => outputs),
    ({ frame }) => frame.name,
  );
  for (const node of nodes)
    node.inputs = node.compound.inputs.map((frame) => ({ frame, candidates: outputsByName.get(frame.name) ?? [] }));
}
