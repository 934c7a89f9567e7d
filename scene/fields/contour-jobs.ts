// The jobs that make a slice or an isosurface of some blocks. Neighbours read each other's seam tables between them.
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { AssetSink, VertexAttributes } from '../../formats/sink.ts';
import { plainMaterial } from '../../formats/writers/mesh-writer.ts';
import type { BuildContext } from '../pages/context.ts';
import { loadBlock, type Block, type BlockValues } from './block.ts';
import { Contourer } from './contour.ts';
import type { Plane } from './derivation.ts';
import { addNormals, completeNormals } from './normals.ts';
import { declarePaint, readPaint, type Paint } from './paint.ts';
import { PatchBuilder, readPatch, writePatch, type StoredPatch } from './patch.ts';
import { loadAverager, readScalars, type ContourArray, type MeansInput, type MeanTables } from './point-means.ts';
import { SeamTable, type SeamTables } from './seams.ts';
import type { StoredGrid, StoredNumbers } from './stored-grid.ts';

export interface ContourInput extends Omit<MeansInput, 'array' | 'level'> {
  /** Points that are nearer to the plane than `tolerance` count as on it. `means` is for an array on cells. */
  field: { plane: Plane; tolerance: number } | { array: ContourArray; levels: number[]; means?: MeanTables };
  paint: Paint;
}

export interface Contours {
  patches: StoredPatch[];
  /** The sums of the normals on the patches' borders. */
  seams: StoredNumbers;
  /** How the patches are painted. */
  paintShape?: { on: 'points' | 'cells'; width: number };
}

function measureDistances({ points }: Block, { normal: [x, y, z], offset }: Plane, tolerance: number): Float64Array {
  const distances = new Float64Array(points.length / 3);
  for (let point = 0; point < distances.length; point++) {
    const distance = x * points[3 * point] + y * points[3 * point + 1] + z * points[3 * point + 2] - offset;
    distances[point] = Math.abs(distance) <= tolerance ? 0 : distance;
  }
  return distances;
}

export async function contourBlocks(input: ContourInput, context: BuildContext): Promise<Contours> {
  const { grid, filter, field, paint, keyBias } = input;
  const means = 'means' in field && field.means ? await loadAverager(field.means, keyBias, context) : undefined;
  const [seams, patches] = [new SeamTable(), [] as StoredPatch[]];
  let paintShape: Contours['paintShape'];
  for (const [index, stored] of grid.blocks.entries()) {
    context.progress(index / grid.blocks.length);
    const block = await loadBlock(grid, stored, filter, context);
    let scalars =
      'plane' in field ? measureDistances(block, field.plane, field.tolerance) : await readScalars(block, field.array);
    if (means) {
      // Cells outside the threshold count in the means too, so that it only cuts the surface and does not move it.
      const whole = filter.threshold ? await loadBlock(grid, stored, { displace: filter.displace }, context) : block;
      scalars = means(whole, scalars);
    }
    const builder = new PatchBuilder(block.points);
    const contourer = new Contourer(block, scalars, builder);
    for (const level of 'plane' in field ? [0] : field.levels) contourer.addLevel(level);
    if (builder.isEmpty) continue;

    // The cells' own values would paint the surface of one value in patches of others.
    const paintsMeans = means && 'array' in field && paint.isMapped && paint.array === field.array.name;
    const values: BlockValues | undefined = paintsMeans
      ? { numbers: scalars as NumberArray, on: 'points', components: 1, holdsColors: false }
      : await readPaint(block, paint);
    paintShape = values && { on: values.on, width: values.holdsColors ? values.components : 1 };
    const patch = builder.finish(values);
    const direction = 'plane' in field ? field.plane.normal : undefined;
    const normals = direction && new Float32Array(patch.positions.length).map((_, at) => direction[at % 3]);
    patches.push(writePatch(context, normals ? { ...patch, normals } : addNormals(patch, seams, keyBias)));
  }
  return { patches, seams: seams.write(context), paintShape };
}

/** Gives each value, or each colour, to `repeats` vertices or corners in a row. */
function toAttributes(paint: Float64Array, width: number, repeats: number): VertexAttributes {
  const count = (paint.length / width) * repeats;
  if (width === 1) {
    const coords = new Float64Array(2 * count);
    for (let at = 0; at < count; at++) coords[2 * at] = paint[Math.floor(at / repeats)];
    return { coords };
  }
  const colors = new Uint8Array(4 * count).fill(255);
  for (let at = 0; at < count; at++) {
    for (let k = 0; k < width; k++) colors[4 * at + k] = Math.round(paint[Math.floor(at / repeats) * width + k]);
  }
  return { colors };
}

export interface ContourFillInput extends Omit<Contours, 'seams'>, Pick<StoredGrid, 'part'> {
  seams?: SeamTables;
  paint: Paint;
}

export async function fillContours(input: ContourFillInput, sink: AssetSink, context: BuildContext): Promise<void> {
  const { patches, paintShape: shape, paint } = input;
  declarePaint(sink, paint);
  const totals = input.seams && (await SeamTable.total(context, input.seams));
  const pool = sink.pool();
  const coords = shape?.width === 1 ? 'scalar' : 'none';
  const part = sink.part({ pool, primitive: 'triangles', material: plainMaterial('blend'), coords });
  let first = 0;
  for (const stored of patches) {
    const { positions, corners, continues, normals, vertexKeys, paint: values } = await readPatch(context, stored);
    if (totals) completeNormals(normals!, vertexKeys!, totals);
    const painted = (on: string, repeats: number) =>
      shape?.on === on ? toAttributes(values!, shape.width, repeats) : {};
    pool.append(positions, { normals, ...painted('points', 1) });
    for (let at = 0; at < corners.length; at++) corners[at] += first;
    part.append(corners, { ...painted('cells', 3), continues });
    first += positions.length / 3;
  }
  let namedPart: number | undefined;
  for (const name of input.part ?? []) namedPart = sink.namedPart(name, namedPart);
  part.place(undefined, namedPart);
}
