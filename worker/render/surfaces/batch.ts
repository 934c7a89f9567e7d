// Pages that the GPU holds, put in order for drawing: as tables for `page.wgsl`, and as groups that share a kernel.
import type { Primitive } from '../../../scene/asset.ts';
import { TABLE_WIDTH } from '../device/table.ts';
import { Words } from '../device/words.ts';
import type { Eye } from '../eye.ts';
import { tinted, type Frame } from '../frame.ts';
import type { Bank } from './bank.ts';
import type { Image } from './image-pool.ts';
import type { Resident } from './page-pool.ts';
import type { Candidate, Placed } from './select.ts';

/** A little under the side up to which `strips.wgsl` draws a triangle itself. */
const SMALL_PIXELS = 14;
const ITEM_WORDS = 24;

export interface Style {
  primitive: Primitive;
  colors: boolean;
  /** As `COORDS` in `vertex.wgsl`. */
  coords: number;
}

export interface Group {
  bank: Bank;
  image: Image;
  style: Style;
  /** Whether a primitive may be too large for the thread that walks its strip. */
  large: boolean;
  firstPage: number;
  pageCount: number;
}

export interface Batch {
  groups: Group[];
  pages: Uint32Array;
  items: Uint32Array;
  clusters: number;
}

export interface Held {
  candidate: Candidate;
  resident: Resident;
  image: Image;
}

export function batchOf(frame: Frame, held: Held[]): Batch {
  const itemIndices = new Map(
    [...new Set(held.map(({ candidate }) => candidate.placed))].map((placed, i) => [placed, i]),
  );
  const items = new Words(itemIndices.size * ITEM_WORDS);
  for (const placed of itemIndices.keys()) writeItem(items, frame, placed);
  const pages = new Words(held.length * 4);
  const groups: Group[] = [];
  let [firstPage, clusters] = [0, 0];
  for (const { members, ...group } of grouped(frame.eye, held)) {
    groups.push({ ...group, firstPage, pageCount: members.length });
    firstPage += members.length;
    for (const { candidate, resident } of members) {
      pages.integers(itemIndices.get(candidate.placed)!, resident.row * TABLE_WIDTH, candidate.page.clusters, clusters);
      clusters += candidate.page.clusters;
    }
  }
  return { groups, pages: pages.all, items: items.all, clusters };
}

type Gathering = Omit<Group, 'firstPage' | 'pageCount'> & { members: Held[] };

function grouped(eye: Eye, held: Held[]): Gathering[] {
  const numbers = new Map<Bank | Image, number>();
  const numberOf = (thing: Bank | Image): number => numbers.get(thing) ?? numbers.set(thing, numbers.size).size - 1;
  const groups = new Map<string, Gathering>();
  const slant = slantOf(eye);
  for (const member of held) {
    const { candidate, resident, image } = member;
    const { part, texture, colorMap } = candidate.placed.item;
    const coords = { none: 0, texture: texture ? 1 : 0, scalar: colorMap ? 2 : 0 }[part.coords];
    const pixels = resident.edge * candidate.placed.stretch * eye.pixelsPerUnit(candidate.nearest) * slant;
    const large = part.primitive !== 'triangles' || candidate.nearest < eye.near || !(pixels <= SMALL_PIXELS);
    const key = `${numberOf(resident.bank)} ${numberOf(image)} ${part.primitive} ${part.hasColors} ${coords} ${large}`;
    const style = { primitive: part.primitive, colors: part.hasColors, coords };
    if (!groups.has(key)) groups.set(key, { bank: resident.bank, image, style, large, members: [] });
    groups.get(key)!.members.push(member);
  }
  return [...groups.values()];
}

/** How much longer than in the middle of the view an edge can look at its rim. */
function slantOf({ view: { orthographic, window } }: Eye): number {
  return orthographic ? 1 : Math.hypot(1, Math.max(...Object.values(window).map(Math.abs)));
}

function writeItem(words: Words, { job }: Frame, { item, rows, stretch }: Placed): void {
  const { part, colorMap, color } = item;
  const radius = part.primitive === 'triangles' ? 0 : item.size / 2;
  const cutoff = { opaque: 0, blend: -1, mask: part.material.cutoff * (item.transparent ? color[3] : 1) }[
    part.material.alpha
  ];
  words.floats(...rows, ...tinted(color, job.tint), color[3]);
  words.integers(item.place).floats(radius, item.unlit ? 0 : 1 / stretch, cutoff);
  words.floats(...(colorMap ? mappingOf(colorMap.range, colorMap.colors.length) : [0, 0]), item.recolored ? 1 : 0, 0);
}

/** Takes the ends of a range to the centres of a colour map's first and last texel. */
function mappingOf([low, high]: [number, number], texels: number): [number, number] {
  if (high === low) return [0, 0.5];
  const factor = (1 - 1 / texels) / (high - low);
  return [factor, 0.5 / texels - low * factor];
}
