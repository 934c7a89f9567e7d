// One frame's reading of the compound tree: which compounds are active, and what part each one has.
import { areaOf, type Rect } from '../../common/geometry.ts';
import { cutRect, WHOLE, within } from '../area.ts';
import type { Eye, Pair } from '../config/model.ts';
import type { Placed } from '../display/joined.ts';
import type { Grid } from './grid.ts';
import type { Branch, Kind } from './tree.ts';

/** One screen, drawn for one eye and one of the request's samples. */
export interface Pass {
  screen: Placed;
  eye: Eye;
  /** The destination's own grid and all of its pixels. */
  grid: Grid;
  rect: Rect;
}

/** A range for each kind of content. They differ only where an equalizer deals the kinds out apart. */
export type Shares = Record<Kind, Pair>;

/** A part of the picture, in the destination's pixels whatever the grid, and a part of the data. */
export interface Portion {
  rect: Rect;
  shares: Shares;
}

export interface Job extends Portion {
  branch: Branch;
  parent?: Job;
  children: Job[];
  pass: Pass;
  grid: Grid;
  worker: number;
  /** Moves the horizontal edges of output frames, so that they follow balanced screen tiles. */
  rows?: (fraction: number) => number;
}

export interface Division {
  portions: Map<Branch, Portion>;
  rows?: Job['rows'];
}

/** What the tree cannot know by itself. */
export interface Circumstances {
  frame: number;
  resolution: number;
  workerOf(branch: Branch): number;
  /** What an equalizer on this compound gives to the compounds below it. */
  divide(job: Job): Division | undefined;
  zoomOf(branch: Branch): Pair | undefined;
}

export const sharesWithin = (outer: Shares, { opaque, transparent }: Shares): Shares => ({
  opaque: within(outer.opaque, opaque),
  transparent: within(outer.transparent, transparent),
});

export function isActive(branch: Branch, eye: Eye, frame: number): boolean {
  const isDue = branch.eyes.includes(eye) && frame % branch.period === branch.phase;
  return isDue && (branch.top === branch || !branch.parent || isActive(branch.parent, eye, frame));
}

/** A job and all below it, top down. */
export const jobsOf = (job: Job): Job[] => [job, ...job.children.flatMap(jobsOf)];

function writtenShares({ compound: { range = WHOLE } }: Branch, outer: Shares): Shares {
  const [from, to] = range.map((edge) => Math.min(1, Math.max(0, edge)));
  return sharesWithin(outer, { opaque: [from, to], transparent: [from, to] });
}

const sharesFromRoot = (branch: Branch | undefined): Shares =>
  branch ? writtenShares(branch, sharesFromRoot(branch.parent)) : { opaque: WHOLE, transparent: WHOLE };

/** The jobs of a pass's active destination compounds. */
export function jobsOfPass(pass: Pass, circumstances: Circumstances): Job[] {
  const given = new Map<Branch, Portion>();

  function visit(branch: Branch, parent: Job | undefined): Job[] {
    if (!isActive(branch, pass.eye, circumstances.frame)) return [];
    const { rect, shares } = parent
      ? (given.get(branch) ?? { rect: cutRect(parent.rect, branch.area), shares: writtenShares(branch, parent.shares) })
      : { rect: pass.rect, shares: sharesFromRoot(branch) };
    if (areaOf(rect) === 0) return [];
    const { resolution } = circumstances;
    const grid = gridOf(branch, parent?.grid ?? pass.grid.zoom([resolution, resolution]), circumstances.zoomOf(branch));
    const worker = circumstances.workerOf(branch);
    const job: Job = { branch, parent, children: [], pass, grid, worker, rect, shares, rows: parent?.rows };
    const division = circumstances.divide(job);
    for (const [taker, portion] of division?.portions ?? []) given.set(taker, portion);
    job.rows ??= division?.rows;
    job.children = branch.children.flatMap((child) => visit(child, job));
    return [job];
  }

  return pass.screen.tops.flatMap((top) => visit(top, undefined));
}

function gridOf({ compound }: Branch, outer: Grid, zoom = compound.zoom): Grid {
  const sieved = compound.pixel ? outer.pixel(compound.pixel) : outer;
  const zoomed = zoom ? sieved.zoom(zoom) : sieved;
  return compound.subpixel ? zoomed.subpixel(compound.subpixel) : zoomed;
}
