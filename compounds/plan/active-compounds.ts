// One frame's reading of the compound tree: which compounds are active, and what part each one has.
import { areaOf, type Rect } from '../../common/geometry.ts';
import { cutRect, WHOLE, subInterval } from '../unit-rect.ts';
import type { EyeName, Pair } from '../config/model.ts';
import type { PlacedScreen } from '../display/joined.ts';
import type { PixelGrid } from './pixel-grid.ts';
import type { CompoundNode, ContentKind } from './compound-tree.ts';

/** One screen, drawn for one eye and one of the request's samples. */
export interface EyePass {
  screen: PlacedScreen;
  eye: EyeName;
  /** The destination's own grid and all of its pixels. */
  grid: PixelGrid;
  rect: Rect;
}

/** A range for each kind of content. They differ only where an equalizer deals the kinds out apart. */
export type ContentRanges = Record<ContentKind, Pair>;

/** A part of the picture, in the destination's pixels whatever the grid, and a part of the data. */
export interface WorkShare {
  rect: Rect;
  ranges: ContentRanges;
}

export interface ActiveCompound extends WorkShare {
  node: CompoundNode;
  parent?: ActiveCompound;
  children: ActiveCompound[];
  pass: EyePass;
  grid: PixelGrid;
  worker: number;
  /** Moves the horizontal edges of output frames, so that they follow balanced screen tiles. */
  rows?: (fraction: number) => number;
}

export interface WorkSplit {
  shares: Map<CompoundNode, WorkShare>;
  rows?: ActiveCompound['rows'];
}

/** What the tree cannot know by itself. */
export interface ActivationContext {
  frame: number;
  resolution: number;
  workerOf(branch: CompoundNode): number;
  /** What an equalizer on this compound gives to the compounds below it. */
  divide(job: ActiveCompound): WorkSplit | undefined;
  zoomOf(branch: CompoundNode): Pair | undefined;
}

export const rangesWithin = (outer: ContentRanges, { opaque, transparent }: ContentRanges): ContentRanges => ({
  opaque: subInterval(outer.opaque, opaque),
  transparent: subInterval(outer.transparent, transparent),
});

export function isActive(branch: CompoundNode, eye: EyeName, frame: number): boolean {
  const isDue = branch.eyes.includes(eye) && frame % branch.period === branch.phase;
  return isDue && (branch.destination === branch || !branch.parent || isActive(branch.parent, eye, frame));
}

/** A job and all below it, top down. */
export const listActive = (job: ActiveCompound): ActiveCompound[] => [job, ...job.children.flatMap(listActive)];

function writtenShares({ compound: { range = WHOLE } }: CompoundNode, outer: ContentRanges): ContentRanges {
  const [from, to] = range.map((edge) => Math.min(1, Math.max(0, edge)));
  return rangesWithin(outer, { opaque: [from, to], transparent: [from, to] });
}

const sharesFromRoot = (branch: CompoundNode | undefined): ContentRanges =>
  branch ? writtenShares(branch, sharesFromRoot(branch.parent)) : { opaque: WHOLE, transparent: WHOLE };

/** The jobs of a pass's active destination compounds. */
export function activateCompounds(pass: EyePass, circumstances: ActivationContext): ActiveCompound[] {
  const given = new Map<CompoundNode, WorkShare>();

  function visit(branch: CompoundNode, parent: ActiveCompound | undefined): ActiveCompound[] {
    if (!isActive(branch, pass.eye, circumstances.frame)) return [];
    const { rect, ranges: shares } = parent
      ? (given.get(branch) ?? { rect: cutRect(parent.rect, branch.area), ranges: writtenShares(branch, parent.ranges) })
      : { rect: pass.rect, ranges: sharesFromRoot(branch) };
    if (areaOf(rect) === 0) return [];
    const { resolution } = circumstances;
    const grid = gridOf(branch, parent?.grid ?? pass.grid.zoom([resolution, resolution]), circumstances.zoomOf(branch));
    const worker = circumstances.workerOf(branch);
    const job: ActiveCompound = {
      node: branch,
      parent,
      children: [],
      pass,
      grid,
      worker,
      rect,
      ranges: shares,
      rows: parent?.rows,
    };
    const division = circumstances.divide(job);
    for (const [taker, portion] of division?.shares ?? []) given.set(taker, portion);
    job.rows ??= division?.rows;
    job.children = branch.children.flatMap((child) => visit(child, job));
    return [job];
  }

  return pass.screen.destinationNodes.flatMap((top) => visit(top, undefined));
}

function gridOf({ compound }: CompoundNode, outer: PixelGrid, zoom = compound.zoom): PixelGrid {
  const sieved = compound.pixel ? outer.pixel(compound.pixel) : outer;
  const zoomed = zoom ? sieved.zoom(zoom) : sieved;
  return compound.subpixel ? zoomed.subpixel(compound.subpixel) : zoomed;
}
