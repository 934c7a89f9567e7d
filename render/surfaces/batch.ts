// Pages that the GPU holds, put in order for drawing: as tables for `page.wgsl`, and as groups that share a kernel.
import { isDeepStrictEqual } from 'node:util';
import type { Primitive } from '../../scene/asset.ts';
import type { SurfaceItem } from '../../scene/render-list.ts';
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
  const { gatherings, itemIndices } = gather(frame.eye, held);
  const items = new Words(itemIndices.size * ITEM_WORDS);
  for (const placed of itemIndices.keys()) writeItem(items, frame, placed);
  const pages = new Uint32Array(held.length * 4);
  let at = 0;
  let clusters = 0;
  const groups = gatherings.map(({ members, ...group }) => {
    const firstPage = at / 4;
    for (const { candidate, resident } of members) {
      pages[at++] = itemIndices.get(candidate.placed)!;
      pages[at++] = resident.row * TABLE_WIDTH;
      pages[at++] = candidate.page.meshlets;
      pages[at++] = clusters;
      clusters += candidate.page.meshlets;
    }
    return { ...group, firstPage, pageCount: members.length };
  });
  return { groups, pages, items: items.all, clusters };
}

type Gathering = Omit<Group, 'firstPage' | 'pageCount'> & { members: Held[] };

/** Items that share an image and a style are one family, whose pages are then told apart only by bank and size. */
interface Family {
  style: Style;
  gatherings: Gathering[];
}

function gather(eye: Eye, held: Held[]): { gatherings: Gathering[]; itemIndices: Map<Placed, number> } {
  const familiesByImage = new Map<Image, Family[]>();
  const itemIndices = new Map<Placed, number>();
  const familiesByItem: Family[] = [];
  const gatherings: Gathering[] = [];
  const slant = slantOf(eye);
  for (const member of held) {
    const { candidate, resident, image } = member;
    if (!itemIndices.has(candidate.placed)) {
      itemIndices.set(candidate.placed, itemIndices.size);
      familiesByItem.push(familyOf(familiesByImage, image, styleOf(candidate.placed.item)));
    }
    const { style, gatherings: own } = familiesByItem[itemIndices.get(candidate.placed)!];
    const pixels = resident.edge * candidate.placed.stretch * eye.pixelsPerUnit(candidate.nearest) * slant;
    const large = style.primitive !== 'triangles' || candidate.nearest < eye.near || !(pixels <= SMALL_PIXELS);
    let gathering = own.find((other) => other.bank === resident.bank && other.large === large);
    if (!gathering) {
      own.push((gathering = { bank: resident.bank, image, style, large, members: [] }));
      gatherings.push(gathering);
    }
    gathering.members.push(member);
  }
  return { gatherings, itemIndices };
}

function familyOf(familiesByImage: Map<Image, Family[]>, image: Image, style: Style): Family {
  const families = familiesByImage.get(image) ?? [];
  const known = families.find((family) => isDeepStrictEqual(family.style, style));
  if (known) return known;
  const family = { style, gatherings: [] };
  familiesByImage.set(image, [...families, family]);
  return family;
}

function styleOf({ part, texture, colorMap }: SurfaceItem): Style {
  const coords = { none: 0, texture: texture ? 1 : 0, scalar: colorMap ? 2 : 0 }[part.coords];
  return { primitive: part.primitive, colors: part.hasColors, coords };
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
