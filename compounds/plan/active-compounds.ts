// Step 1 of a frame: which compounds are active in it, and which pixels and which range of the data each one has.
import { areaOf, type Rect } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import { EYES, type EyeName, type Pair } from '../config/model.ts';
import type { PlacedScreen } from '../display/joined.ts';
import { cutRect, subInterval, WHOLE } from '../unit-rect.ts';
import type { CompoundNode, ContentKind } from './compound-tree.ts';
import type { PixelGrid } from './pixel-grid.ts';

/** One screen, drawn for one eye. */
export interface EyePass {
  screen: PlacedScreen;
  eye: EyeName;
  /** The destination channel's worker, its own grid of pixels, and all of those pixels. */
  worker: number;
  grid: PixelGrid;
  rect: Rect;
}

/** A range for each kind of content. The two differ only where an equalizer balances the kinds separately. */
export type ContentRanges = Record<ContentKind, Pair>;

/** A part of the picture and a part of the data. `rect` is in the destination's pixels, whatever grid is drawn. */
export interface WorkShare {
  rect: Rect;
  ranges: ContentRanges;
}

export interface ActiveCompound extends WorkShare {
  node: CompoundNode;
  parent?: ActiveCompound;
  pass: EyePass;
  grid: PixelGrid;
  worker: number;
  /** Where an equalizer balances rows: the bottom edge of each band, and then 1. Output frames follow these edges. */
  bandEdges?: number[];
}

/** What an equalizer gives to the compounds below it. */
export interface WorkSplit {
  shares: Map<CompoundNode, WorkShare>;
  bandEdges?: number[];
}

/** What changes from frame to frame. */
export interface ActivationContext {
  frame: number;
  /** The request's fraction of the full resolution. */
  resolution: number;
  workerOf: (node: CompoundNode) => number;
  /** These two are asked only of a compound that has an equalizer or a tile queue. */
  split: (compound: ActiveCompound) => WorkSplit | undefined;
  zoomOf: (node: CompoundNode) => Pair | undefined;
}

const WHOLE_RANGES: ContentRanges = { opaque: WHOLE, transparent: WHOLE };

export const rangesWithin = (outer: ContentRanges, inner: ContentRanges): ContentRanges =>
  outer === WHOLE_RANGES
    ? inner
    : {
        opaque: subInterval(outer.opaque, inner.opaque),
        transparent: subInterval(outer.transparent, inner.transparent),
      };

const NO_SPLITS: WorkSplit[] = [];

const isDue = (node: CompoundNode, eye: EyeName, frame: number): boolean =>
  frame % node.period === node.phase && (node.eyes.length === EYES.length || node.eyes.includes(eye));

/** Whether a compound, and every one above it up to its destination, takes part in this frame and for this eye. */
export const isActive = (node: CompoundNode, eye: EyeName, frame: number): boolean =>
  isDue(node, eye, frame) && (node.destination === node || !node.parent || isActive(node.parent, eye, frame));

/** The active compounds of a pass, each before its children. */
export function activateCompounds(pass: EyePass, context: ActivationContext): ActiveCompound[] {
  const active: ActiveCompound[] = [];
  const passGrid = pass.grid.zoom([context.resolution, context.resolution]);

  /** `splits` are those of the equalizers above, the nearest first, while they may have shares for this subtree. */
  function visit(node: CompoundNode, parent: ActiveCompound | undefined, splits: WorkSplit[]): void {
    if (!isDue(node, pass.eye, context.frame)) return;
    let share: WorkShare | undefined;
    for (let at = 0; at < splits.length && !share; at++) share = splits[at].shares.get(node);
    const rect = share?.rect ?? (parent ? narrowRect(node, parent.rect) : pass.rect);
    if (areaOf(rect) === 0) return;
    const outerGrid = parent?.grid ?? passGrid;
    const zoom = node.isBalanced ? context.zoomOf(node) : undefined;
    const compound: ActiveCompound = {
      node,
      parent,
      pass,
      grid: node.narrows || zoom ? deriveGrid(node, outerGrid, zoom) : outerGrid,
      worker: parent && parent.node.channel === node.channel ? parent.worker : context.workerOf(node),
      rect,
      ranges: share?.ranges ?? narrowRanges(node, parent?.ranges ?? rangesFromRoot(node.parent)),
      bandEdges: parent?.bandEdges,
    };
    active.push(compound);
    const split = node.isBalanced ? context.split(compound) : undefined;
    compound.bandEdges ??= split?.bandEdges;
    if (node.isLeaf) return;
    // A split gives no share to a compound below one that it has given a share.
    const open = share && splits.length === 1 ? NO_SPLITS : splits;
    const below = split ? [split, ...open] : open;
    for (let at = 0; at < node.children.length; at++) visit(node.children[at], compound, below);
  }

  for (const destination of pass.screen.destinationNodes) visit(destination, undefined, NO_SPLITS);
  return active;
}

const narrowRect = ({ narrows, compound, viewport }: CompoundNode, outer: Rect): Rect =>
  narrows && compound.viewport ? cutRect(outer, viewport) : outer;

function narrowRanges({ narrows, compound }: CompoundNode, outer: ContentRanges): ContentRanges {
  const range = narrows && compound.range;
  if (!range) return outer;
  const clamped: Pair = [clamp(range[0], 0, 1), clamp(range[1], 0, 1)];
  return rangesWithin(outer, { opaque: clamped, transparent: clamped });
}

const rangesFromRoot = (node?: CompoundNode): ContentRanges =>
  node ? narrowRanges(node, rangesFromRoot(node.parent)) : WHOLE_RANGES;

function deriveGrid({ compound }: CompoundNode, outer: PixelGrid, zoom = compound.zoom): PixelGrid {
  const interleaved = compound.pixel ? outer.pixel(compound.pixel) : outer;
  const zoomed = zoom ? interleaved.zoom(zoom) : interleaved;
  return compound.subpixel ? zoomed.subpixel(compound.subpixel) : zoomed;
}
