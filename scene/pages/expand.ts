// Turns an indexed part into a soup, a batch at a time, however large its vertex pool and scattered its indices.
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

/** The part's finite primitives in the file's order. Each batch overwrites the one before. */
export function* expandBatches(part: SpooledPart, layout: RowLayout): Generator<Soup> {
  const gatherer = new Gatherer();
  const [indices, order, rows, ids] = Array.from({ length: 4 }, () => new ReusableBuffer());
  const { positions } = part.pool.stored;
  const { corners, stride } = layout;
  const scatteredMax = Math.floor(SCATTERED_BATCH_BYTES / (4 * (corners * (stride + 2) + 1)));
  const scatteredCount = Math.max(NEAR_BATCH_PRIMITIVES, Math.min(scatteredMax, positions.count >>> 3));
  for (let first = 0; first < part.count;) {
    const lengthOf = (count: number): number => Math.min(count, part.count - first) * corners;
    const read = (count: number) => part.indices.read(first * corners * 4, indices.takeUnsigned(lengthOf(count)));
    const plan =
      planNearGather(read(NEAR_BATCH_PRIMITIVES)) ??
      planScatteredGather(read(scatteredCount), positions.count, order.takeUnsigned(lengthOf(scatteredCount)));
    const count = plan.indices.length / corners;
    const soup = { layout, rows: rows.take(count * corners * stride), ids: ids.take(count) };
    fillRows(part, plan, first * corners, soup, gatherer);
    for (let at = 0; at < count; at++) soup.ids[at] = first + at;
    yield part.pool.isFinite ? soup : keepFinite(soup);
    first += count;
  }
}

function fillRows(
  part: SpooledPart,
  plan: GatherPlan,
  firstCorner: number,
  { layout, rows }: Soup,
  gatherer: Gatherer,
) {
  gatherer.gather(part.pool.stored.positions, plan, rows, layout.stride, 0);
  const offsets = { normals: layout.normal, colors: layout.color, coords: layout.coords };
  for (const name of ['normals', 'colors', 'coords'] as const) {
    if (offsets[name] === 0) continue;
    const [own, shared] = [part.corners[name], part.pool.attributes[name]];
    if (own) gatherer.interleave(own, firstCorner, rows, layout.stride, offsets[name]);
    else if (shared) gatherer.gather(shared, plan, rows, layout.stride, offsets[name]);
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

/** A stratified sample of `count` corners' positions, in four floats each, less those that are not finite. */
export function samplePositions(part: SpooledPart, count: number): Float32Array {
  const { positions } = part.pool.stored;
  const indices = new Uint32Array(count);
  const step = part.indices.bytes / 4 / count;
  for (let at = 0; at < count; at++) {
    // Without jitter, all samples of a regular grid could fall on one line.
    const jitter = (Math.imul(at * at, 0x9e3779b1) >>> 0) / 2 ** 32;
    part.indices.read(Math.floor((at + jitter) * step) * 4, indices.subarray(at, at + 1));
  }
  const rows = new Int32Array(count * 4);
  new Gatherer().gather(positions, planScatteredGather(indices, positions.count, new Uint32Array(count)), rows, 4, 0);
  const layout = { corners: 1, stride: 4, normal: 0, color: 0, coords: 0 };
  return asFloats(keepFinite({ layout, rows, ids: new Int32Array(count) }).rows);
}
