// Draws VTK cells: points, lines and polygons as they are, and solids by their outer faces.
import { listArrays } from '../writers/arrays.ts';
import {
  colorsAsBytes,
  CornerList,
  MeshWriter,
  packColor,
  partsByPrimitive,
  plainMaterial,
} from '../writers/mesh-writer.ts';
import type { PolygonContext } from '../writers/mesh-writer.ts';
import { collect, magnitudes, type NumberArray } from '../io/numbers.ts';
import type { VertexAttributes, ReadOptions, AssetSink } from '../sink.ts';
import { reportProgress } from '../io/byte-reader.ts';
import { CellWalker, type FaceVisitor } from './cell-walker.ts';
import { chooseField, fieldIn, GHOST_ARRAY, readAll, type StoredField, type MeshPiece } from './dataset.ts';
import { findOuterFaces } from './outer-faces.ts';
import { hashFace, buildWallTests, type InterfaceTest } from './interfaces.ts';

/** A copy of another piece's cell: it hides its neighbours' faces, and its owner draws it. */
const DUPLICATE_CELL = 1;
/** Blanked, or replaced by finer cells. */
const ABSENT_CELL = 32 | 8;

/** A colour or a value for each point, or for each cell. */
interface Paint {
  colors?: Uint32Array;
  scalars?: NumberArray;
}

const holdsColors = ({ type, components }: StoredField): boolean =>
  type === 'uint8' && (components === 3 || components === 4);

async function readPaint(field: StoredField | undefined, on: StoredField['on'], count: number): Promise<Paint> {
  if (field?.on !== on || count === 0) return {};
  const { components } = field;
  if (!holdsColors(field))
    return { scalars: await collect(magnitudes(field.read(count * components), components), count) };
  const bytes = await readAll(field, count * components);
  const colorAt = (at: number) =>
    packColor(bytes[at], bytes[at + 1], bytes[at + 2], components > 3 ? bytes[at + 3] : 255);
  return { colors: new Uint32Array(count).map((_, i) => colorAt(i * components)) };
}

async function pointAttributes(
  piece: MeshPiece,
  field: StoredField | undefined,
  count: number,
): Promise<VertexAttributes> {
  const attributes: VertexAttributes = {};
  const normals = piece.fields.find(
    ({ role, on, components }) => role === 'normals' && on === 'points' && components === 3,
  );
  if (normals) attributes.normals = new Float32Array(await readAll(normals, 3 * count));
  const { colors, scalars } = await readPaint(field, 'points', count);
  if (colors) attributes.colors = colorsAsBytes(colors);
  if (scalars) attributes.coords = new Float32Array(2 * count).map((_, i) => (i & 1 ? 0 : scalars[i / 2]));
  return attributes;
}

/** Visits the faces that would show if the piece were alone. */
async function walkSurface(piece: MeshPiece, walker: CellWalker, visit: FaceVisitor): Promise<void> {
  const ghostField = fieldIn(piece, { name: GHOST_ARRAY, on: 'cells', components: 1 });
  const ghosts = ghostField && (await readAll(ghostField, walker.cellCount));
  const isPresent = (cell: number) => !ghosts || (ghosts[cell] & ABSENT_CELL) === 0;
  const isOuter = walker.hasSolids ? findOuterFaces(walker, isPresent) : undefined;
  walker.walk((kind, cell) => {
    if (ghosts && ghosts[cell] & (DUPLICATE_CELL | ABSENT_CELL)) return;
    if (kind !== 'solid' || isOuter?.()) visit(kind, cell);
  });
}

async function outerPrintsOf(piece: MeshPiece): Promise<BigInt64Array> {
  const prints: bigint[] = [];
  const points = await piece.points();
  const walker = new CellWalker(piece.path, await piece.cells(), points.length / 3, new CornerList(16));
  await walkSurface(piece, walker, (kind) => kind === 'solid' && prints.push(hashFace(walker.face, points)));
  return BigInt64Array.from(prints).sort();
}

/** This reads every piece once more, which is the price of holding only one at a time. */
async function findWalls(pieces: MeshPiece[], sink: AssetSink): Promise<InterfaceTest[]> {
  if (pieces.length < 2 || pieces.every(({ isPolygonal }) => isPolygonal)) return [];
  const prints: BigInt64Array[] = [];
  for (const piece of pieces) {
    prints.push(await outerPrintsOf(piece));
    await reportProgress(sink, 0);
  }
  return buildWallTests(prints);
}

async function writePiece(
  piece: MeshPiece,
  field: StoredField | undefined,
  sink: AssetSink,
  isWall?: InterfaceTest,
): Promise<void> {
  const points = await piece.points();
  const pointCount = points.length / 3;
  const writer = new MeshWriter(sink);
  const walker = new CellWalker(piece.path, await piece.cells(), pointCount, writer.face);
  if (pointCount === 0 && walker.cellCount === 0) return;
  const pool = sink.pool();
  const positions =
    points instanceof Float32Array || points instanceof Float64Array ? points : new Float64Array(points);
  pool.append(positions, await pointAttributes(piece, field, pointCount));

  const { colors, scalars } = await readPaint(field, 'cells', walker.cellCount);
  const parts = partsByPrimitive({
    pool,
    material: plainMaterial('blend'),
    coords: field && !holdsColors(field) && (field.on === 'points' || scalars) ? 'scalar' : 'none',
    corners: { colors: colors !== undefined, coords: scalars !== undefined },
  });
  const lookup = { values: positions, locate: (index: number) => 3 * index };
  const polygons: PolygonContext = { positions: () => lookup, error: (cause) => walker.error(cause) };

  await walkSurface(piece, walker, (kind, cell) => {
    if (kind === 'solid' && isWall?.(writer.face, positions)) return;
    if (colors) writer.face.colors.fill(colors[cell], 0, writer.face.count);
    if (scalars) writer.face.fillScalar(scalars[cell]);
    if (kind === 'points') writer.points(parts.points);
    else if (kind === 'polyline') writer.polyline(parts.lines);
    else if (kind === 'strip') writer.strip(parts.triangles);
    else writer.polygon(parts.triangles, polygons);
  });
  // Particle codes often write points and no cells.
  if (walker.cellCount === 0) writer.sequence(parts.points, pointCount);
  for (const part of writer.finish()) part.place();
}

export async function writeMesh(
  path: string,
  pieces: MeshPiece[],
  sink: AssetSink,
  options: ReadOptions,
): Promise<void> {
  const { fields, chosen } = chooseField(path, pieces, options.array);
  sink.arrays(listArrays(fields), chosen && !holdsColors(chosen) ? chosen.name : undefined);
  const wallTests = await findWalls(pieces, sink);
  for (const [done, piece] of pieces.entries()) {
    await writePiece(piece, fieldIn(piece, chosen), sink, wallTests[done]);
    await reportProgress(sink, (done + 1) / pieces.length);
  }
}
