// Chooses the pages that a draw needs: those of its content and share, at its level of detail, that may show.
import {
  areaOf,
  AXES,
  centreOf,
  containsPoint,
  length,
  subtract,
  transformBox,
  transformPoint,
  type Box,
  type Rect,
  type Vec3,
} from '../../common/geometry.ts';
import type { Page } from '../../scene/asset.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
import type { DrawJob } from '../contract.ts';
import { stretchOf, type Eye, type Rows, type Sighting } from '../eye.ts';

/** An item as one eye sees it. */
export interface Placed {
  item: SurfaceItem;
  rows: Rows;
  stretch: number;
  /** How many grid pixels its marks reach past their vertices. */
  margin: number;
}

export interface Candidate extends Sighting {
  placed: Placed;
  page: Page;
}

export interface Selection {
  /** Nearest first. */
  opaque: Candidate[];
  transparent: Candidate[];
  /** The pages of the draw's share, in view or not. */
  owned: Page[];
}

/** Whether a draw keeps only the fragments in its box, as opposed to whole pages. */
export const isClipped = ({ task }: DrawJob): boolean =>
  task.content !== 'opaque' && !task.layered && [...task.box.min, ...task.box.max].some(Number.isFinite);

export function selectPages(job: DrawJob, eye: Eye, within: Rect): Selection {
  const { task, stage, errorPixels } = job;
  const items = stage.surfaces.filter(({ transparent }) => task.content !== (transparent ? 'opaque' : 'transparent'));
  const density = Math.max(...task.view.density);
  const isDealt = task.layered ? dealer(items, task.range) : () => true;
  const selection: Selection = { opaque: [], transparent: [], owned: [] };
  const owns = ownerOf(job, eye);

  const visit = (placed: Placed, page: Page): void => {
    const isOwn = owns(placed, page);
    if (!isOwn && page.error === 0) return;
    const { rect, nearest } = eye.sight(placed.rows, page.bounds, within, placed.margin);
    const error = (page.error * placed.stretch * eye.pixelsPerUnit(nearest)) / density;
    if (page.error > 0 && error >= errorPixels) {
      if (areaOf(rect) > 0) for (const child of page.children) visit(placed, placed.item.part.pages[child]);
    } else if (isOwn) {
      selection.owned.push(page);
      const candidates = placed.item.transparent ? selection.transparent : selection.opaque;
      if (areaOf(rect) > 0) candidates.push({ placed, page, rect, nearest });
    }
  };
  for (const item of items) {
    const rows = eye.rowsOf(item.matrix);
    const margin = item.part.primitive === 'triangles' ? 0 : (density * item.size) / 2;
    const placed = { item, rows, stretch: stretchOf(rows), margin };
    for (const root of item.part.roots) if (isDealt(item.part.pages[root])) visit(placed, item.part.pages[root]);
  }
  for (const candidates of [selection.opaque, selection.transparent]) candidates.sort((a, b) => a.nearest - b.nearest);
  return selection;
}

/** Asked of each root page in scene order, says whether the middle of its primitives falls in the range. */
function dealer(items: SurfaceItem[], [start, end]: [number, number]): (page: Page) => boolean {
  const roots = items.flatMap(({ part }) => part.roots.map((root) => part.pages[root]));
  const total = roots.reduce((sum, { primitives }) => sum + primitives, 0);
  let passed = 0;
  return ({ primitives }) => {
    const middle = ((passed += primitives) - primitives / 2) / total;
    return middle >= start && middle < end;
  };
}

/** The bounds and centres of an item's pages in the world. Items outlive frames, so each is worked out once. */
const whereabouts = new WeakMap<SurfaceItem, Map<Page, Box & { centre: Vec3 }>>();

function inWorld(item: SurfaceItem, page: Page): Box & { centre: Vec3 } {
  let pages = whereabouts.get(item);
  if (!pages) whereabouts.set(item, (pages = new Map()));
  let known = pages.get(page);
  if (!known) {
    known = { ...transformBox(item.matrix, page.bounds), centre: transformPoint(item.matrix, centreOf(page.bounds)) };
    pages.set(page, known);
  }
  return known;
}

function ownerOf(job: DrawJob, eye: Eye): (placed: Placed, page: Page) => boolean {
  const { box, content, layered } = job.task;
  if (content === 'opaque' && !layered) return ({ item }, page) => containsPoint(box, inWorld(item, page).centre);
  if (!isClipped(job)) return () => true;
  const focal = Math.min(Math.abs(eye.focal[0]), Math.abs(eye.focal[1]));
  return ({ item, margin }, page) => {
    const { min, max, centre } = inWorld(item, page);
    // Fragments lie on their pixels' rays, and so may be a little to the side of the page.
    const farthest = length(subtract(centre, eye.view.eye)) + length(subtract(max, centre));
    const slack = ((2 * margin + 0.1) / focal) * (eye.view.orthographic ? eye.unit : farthest) + 1e-5 * farthest;
    return AXES.every((k) => min[k] - slack <= box.max[k] && max[k] + slack >= box.min[k]);
  };
}
