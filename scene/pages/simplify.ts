// Makes coarser pages of a group of pages, with about a quarter of their primitives and the same outer border.
// Triangles are simplified by meshoptimizer's edge collapses, and points are thinned out.
import { MeshoptSimplifier, type SimplifierFlags } from 'meshoptimizer/simplifier';
import { bytesOf } from '../../common/collections.ts';
import type { Part } from '../asset.ts';
import { decodeNormals, kernel, loadSoup, wordsAt } from './kernel.ts';
import { compactGroups } from './median-split.ts';
import { paginate, type PackedPage } from './paginate.ts';
import { asFloats, rowLayout, type Soup } from './soup.ts';
import { unpackPages } from './unpack.ts';

const REDUCTION = 4;
/** A level that keeps more than this share of its primitives is not worth having. */
const KEPT_SHARE_MAX = 0.7;
/** With fewer vertices than this for each position, creases are too rare to be worth the time of minding normals. */
const SMOOTH_VERTICES_PER_POSITION = 1.02;
/** The share of thinned-out points that are within the error of a kept one. Outliers would otherwise set the error. */
const COVERED_POINTS = 0.9;

export interface PageGroup {
  part: Pick<Part, 'primitive' | 'hasColors' | 'coords'>;
  pages: Omit<PackedPage, 'bounds'>[];
}

export interface Simplified {
  /** None if the group cannot be made much smaller. */
  pages: PackedPage[];
  /** How far they may lie from the group. */
  error: number;
}

/** Which rows of a soup make the coarser primitives. */
interface Selection {
  rows: Int32Array;
  error: number;
}

function select({ layout, rows, ids }: Soup, chosen: Int32Array): Soup {
  const { stride, corners } = layout;
  const soup = { layout, rows: new Int32Array(chosen.length * stride), ids: new Int32Array(chosen.length / corners) };
  for (let at = 0; at < chosen.length; at++) {
    for (let word = 0; word < stride; word++) soup.rows[at * stride + word] = rows[chosen[at] * stride + word];
    soup.ids[Math.floor(at / corners)] = ids[Math.floor(chosen[at] / corners)];
  }
  return soup;
}

/** The first `width` floats of each row. */
function leadingFloats({ layout: { stride }, rows }: Soup, width: number): Float32Array {
  const [floats, leading] = [asFloats(rows), new Float32Array((rows.length / stride) * width)];
  for (let from = 0, to = 0; from < rows.length; from += stride) {
    for (let word = 0; word < width; word++) leading[to++] = floats[from + word];
  }
  return leading;
}

function thinPoints(soup: Soup): Selection {
  const points = leadingFloats(soup, 4);
  const distance = (a: number, b: number): number =>
    Math.hypot(
      points[4 * a] - points[4 * b],
      points[4 * a + 1] - points[4 * b + 1],
      points[4 * a + 2] - points[4 * b + 2],
    );
  const groups = compactGroups(points, REDUCTION);
  const radii = Float32Array.from(groups, (group) =>
    group.reduce((most, point) => Math.max(most, distance(point, group[0])), 0),
  );
  const error = radii.sort()[Math.floor(COVERED_POINTS * radii.length)];
  return { rows: Int32Array.from(groups, (group) => group[0]), error };
}

/**
 * The attributes that the simplifier should preserve besides shape. Weights are shares of the group's size: a whole step of colour
 * counts as the length of one edge of the result, and a texture may slip about as far as the surface may.
 */
function weighAttributes({ layout, rows }: Soup, coords: Part['coords']): { values: Float32Array; weights: number[] } {
  const { stride } = layout;
  const count = rows.length / stride;
  const edge = Math.sqrt(REDUCTION / count);
  const normals = decodeNormals(new Int32Array(count).map((_, vertex) => rows[vertex * stride + layout.normal]));
  const [bytes, floats] = [bytesOf(rows), asFloats(rows)];
  const channels = [0, 1, 2].map((axis) => ({ weight: edge / 2, of: (at: number) => normals[3 * at + axis] }));
  for (const byte of layout.color > 0 ? [0, 1, 2, 3] : []) {
    channels.push({ weight: edge / 255, of: (at) => bytes[4 * (at * stride + layout.color) + byte] });
  }
  for (const word of { none: [], scalar: [0], texture: [0, 1] }[coords]) {
    const all = new Float32Array(count).map((_, at) => floats[at * stride + layout.coords + word]);
    const finite = all.filter(Number.isFinite).sort();
    const [low, span] = [finite[0], finite[finite.length - 1] - finite[0]];
    const of = (at: number): number => (Number.isFinite(all[at]) ? (all[at] - low) / span : -1);
    if (span > 0) channels.push({ weight: coords === 'texture' ? 0.5 : edge, of });
  }
  const values = new Float32Array(count * channels.length);
  channels.forEach(({ of }, channel) => {
    for (let at = 0; at < count; at++) values[at * channels.length + channel] = of(at);
  });
  return { values, weights: channels.map(({ weight }) => weight) };
}

function simplifyTriangles(soup: Soup, { hasColors, coords }: PageGroup['part']): Selection {
  const corners = 3 * soup.ids.length;
  loadSoup(soup);
  const [indicesAddress, rowsAddress] = [kernel.allocate(corners), kernel.allocate(corners)];
  const count = kernel.indexTriangles(indicesAddress, rowsAddress);
  const isPlain = !hasColors && coords === 'none' && count < SMOOTH_VERTICES_PER_POSITION * kernel.countPositions();
  // Each edge of the locked border needs a triangle. Without that allowance, the inside would be made too coarse.
  const border = Math.min(kernel.countOpenEdges(), soup.ids.length);
  const target = 3 * Math.ceil(border + (soup.ids.length - border) / REDUCTION);
  const [indices, rowOf] = [new Uint32Array(wordsAt(indicesAddress, corners)), wordsAt(rowsAddress, count).slice()];
  const vertices = select({ ...soup, layout: { ...soup.layout, corners: 1 } }, rowOf);
  const positions = leadingFloats(vertices, 3);
  const { values, weights } = isPlain
    ? { values: new Float32Array(0), weights: [] }
    : weighAttributes(vertices, coords);
  // Edges may collapse across a crease or a change of colour, but not across a texture's seam.
  const flags: SimplifierFlags[] = ['LockBorder', 'ErrorAbsolute'];
  if (!isPlain && coords !== 'texture') flags.push('Permissive');
  const errorMax = MeshoptSimplifier.getScale(positions, 3);
  const [kept, error] = isPlain
    ? MeshoptSimplifier.simplify(indices, positions, 3, target, errorMax, flags)
    : MeshoptSimplifier.simplifyWithAttributes(
        ...([indices, positions, 3, values, weights.length, weights, null, target, errorMax, flags] as const),
      );
  return { rows: new Int32Array(kept).map((vertex) => rowOf[vertex]), error };
}

export async function simplify({ part, pages }: PageGroup): Promise<Simplified> {
  await MeshoptSimplifier.ready;
  const layout = rowLayout(part.primitive, { normals: true, colors: part.hasColors, coords: part.coords !== 'none' });
  const soup = unpackPages(pages, layout);
  const { rows, error } = part.primitive === 'points' ? thinPoints(soup) : simplifyTriangles(soup, part);
  const isWorthIt = rows.length <= KEPT_SHARE_MAX * soup.ids.length * layout.corners;
  return { pages: isWorthIt ? paginate(select(soup, rows)).pages : [], error };
}
