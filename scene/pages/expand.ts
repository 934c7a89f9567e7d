// Looks up the vertices of a part's primitives, a batch at a time, however large the pool and scattered the indices.
import { Gatherer, planNearGather, ReusableBuffer, planScatteredGather, type GatherPlan } from './column.ts';
import type { SpooledPart } from './spooled.ts';
import { asFloats, rowLayout, type RowLayout, type Soup } from './soup.ts';

const NEAR_BATCH_PRIMITIVES = 1 << 15;
/** A scattered batch may cost a pass over the whole pool, so it is as large as memory allows. */
const SCATTERED_BATCH_BYTES = 112 << 20;
const FLOAT_EXPONENT = 0x7f800000;

export function chooseRowLayout({ header, corners, pool }: SpooledPart): RowLayout {
  const has = (name: 'normals' | 'colors' | 'coords'): boolean => Boolean(corners[name] ?? pool.attributes[name]);
  const coords = header.coords !== 'none' && has('coords');
  return rowLayout(header.primitive, { normals: has('normals'), colors: has('colors'), coords });
}

/** The part's finite primitives in the file's order. Each batch takes the memory of the one before. */
export function* expandBatches(draft: SpooledPart, layout: RowLayout): Generator<Soup> {
  const gatherer = new Gatherer();
  const [indices, order, rows, ids] = Array.from({ length: 4 }, () => new ReusableBuffer());
  const { positions } = draft.pool.stored;
  const { corners, stride } = layout;
  const scatteredMax = Math.floor(SCATTERED_BATCH_BYTES / (4 * (corners * (stride + 2) + 1)));
  const scatteredCount = Math.max(NEAR_BATCH_PRIMITIVES, Math.min(scatteredMax, positions.count >>> 3));
  for (let first = 0; first < draft.count;) {
    const lengthOf = (count: number): number => Math.min(count, draft.count - first) * corners;
    const read = (count: number) => draft.indices.read(first * corners * 4, indices.takeUnsigned(lengthOf(count)));
    const lookup =
      planNearGather(read(NEAR_BATCH_PRIMITIVES)) ??
      planScatteredGather(read(scatteredCount), positions.count, order.takeUnsigned(lengthOf(scatteredCount)));
    const count = lookup.indices.length / corners;
    const soup = { layout, rows: rows.take(count * corners * stride), ids: ids.take(count) };
    fillRows(draft, lookup, first * corners, soup, gatherer);
    for (let at = 0; at < count; at++) soup.ids[at] = first + at;
    yield draft.pool.isFinite ? soup : keepFinite(soup);
    first += count;
  }
}

function fillRows(
  draft: SpooledPart,
  lookup: GatherPlan,
  firstCorner: number,
  { layout, rows }: Soup,
  gatherer: Gatherer,
) {
  gatherer.gather(draft.pool.stored.positions, lookup, rows, layout.stride, 0);
  const offsets = { normals: layout.normal, colors: layout.color, coords: layout.coords };
  for (const name of ['normals', 'colors', 'coords'] as const) {
    if (offsets[name] === 0) continue;
    const [own, shared] = [draft.corners[name], draft.pool.attributes[name]];
    if (own) gatherer.spread(own, firstCorner, rows, layout.stride, offsets[name]);
    else if (shared) gatherer.gather(shared, lookup, rows, layout.stride, offsets[name]);
  }
}

/** Drops the primitives with a corner that is not finite, in place. */
function keepFinite({ layout, rows, ids }: Soup): Soup {
  const { stride } = layout;
  const size = layout.corners * stride;
  let kept = 0;
  for (let primitive = 0; primitive < ids.length; primitive++) {
    const start = primitive * size;
    // Adding 1 to an exponent of all ones, which marks infinities and NaN, carries into the sign bit.
    let carries = 0;
    for (let at = start; at < start + size; at += stride) {
      carries |= (rows[at] & FLOAT_EXPONENT) + 0x800000;
      carries |= (rows[at + 1] & FLOAT_EXPONENT) + 0x800000;
      carries |= (rows[at + 2] & FLOAT_EXPONENT) + 0x800000;
    }
    if (carries < 0) continue;
    if (kept < primitive) rows.copyWithin(kept * size, start, start + size);
    ids[kept++] = ids[primitive];
  }
  return { layout, rows: rows.subarray(0, kept * size), ids: ids.subarray(0, kept) };
}

/** The finite ones among the positions of `count` corners from all over the part, in four floats each. */
export function samplePositions(draft: SpooledPart, count: number): Float32Array {
  const { positions } = draft.pool.stored;
  const indices = new Uint32Array(count);
  const step = draft.indices.bytes / 4 / count;
  for (let at = 0; at < count; at++) {
    // Uneven steps, since even ones could keep to one line of a grid.
    const jitter = (Math.imul(at * at, 0x9e3779b1) >>> 0) / 2 ** 32;
    draft.indices.read(Math.floor((at + jitter) * step) * 4, indices.subarray(at, at + 1));
  }
  const rows = new Int32Array(count * 4);
  new Gatherer().gather(positions, planScatteredGather(indices, positions.count, new Uint32Array(count)), rows, 4, 0);
  const layout = { corners: 1, stride: 4, normal: 0, color: 0, coords: 0 };
  return asFloats(keepFinite({ layout, rows, ids: new Int32Array(count) }).rows);
}
