// Gives a sink the surface of each piece of a grid, coloured by one of its arrays.
import { crc32 } from 'node:zlib';
import { getOrInsert } from '../../common/collections.ts';
import { reportProgress } from '../io/byte-reader.ts';
import type { AssetSink, ReadOptions, VertexAttributes } from '../sink.ts';
import { findArray, listArrays } from '../writers/arrays.ts';
import { colorsAsBytes, MeshWriter, partsByPrimitive, plainMaterial } from '../writers/mesh-writer.ts';
import type { PolygonContext } from '../writers/mesh-writer.ts';
import { readHiddenPoints } from './cell-flags.ts';
import { chooseField, fieldIn, type GridPiece, type StoredField } from './dataset.ts';
import { faceKey } from './face-key.ts';
import { holdsColors, readColors, readNormals, readScalars } from './surface-values.ts';
import { extractSurface, type GridSurface } from './surface.ts';

async function readPointAttributes(
  piece: GridPiece,
  surface: GridSurface,
  field: StoredField | undefined,
  sink: AssetSink,
): Promise<VertexAttributes> {
  const attributes: VertexAttributes = {};
  const normals = await readNormals(piece, surface);
  if (normals) attributes.normals = normals;
  if (field?.on !== 'points') return attributes;
  if (holdsColors(field)) return { ...attributes, colors: colorsAsBytes(await readColors(field, surface)) };
  const scalars = await readScalars(piece, field, surface, sink);
  const coords = new (scalars instanceof Float64Array ? Float64Array : Float32Array)(2 * scalars.length);
  for (let point = 0; point < scalars.length; point++) coords[2 * point] = scalars[point];
  return { ...attributes, coords };
}

/** Returns whether the piece has any points. */
async function writePiece(
  piece: GridPiece,
  field: StoredField | undefined,
  sink: AssetSink,
  namedPart: number | undefined,
): Promise<boolean> {
  const writer = new MeshWriter(sink);
  const { face } = writer;
  const surface = await extractSurface(piece, face);
  const { positions, pointCount, cellCount, solidCellCount } = surface;
  if (pointCount === 0) return false;
  sink.solidCells(solidCellCount);
  const pool = sink.pool();
  pool.append(positions, await readPointAttributes(piece, surface, field, sink));

  const cellField = field?.on === 'cells' && cellCount > 0 ? field : undefined;
  const colors = cellField && holdsColors(cellField) ? await readColors(cellField, surface) : undefined;
  const scalars = cellField && !colors ? await readScalars(piece, cellField, surface, sink) : undefined;
  const parts = partsByPrimitive({
    pool,
    material: plainMaterial('blend'),
    coords: scalars || (field?.on === 'points' && !holdsColors(field)) ? 'scalar' : 'none',
    corners: { colors: colors !== undefined, coords: scalars !== undefined },
  });
  parts.triangles.hasFaceKeys = solidCellCount > 0;

  // Faces between two named parts stay, so that each part is closed when the other is hidden.
  const salt = piece.part?.length ? crc32(JSON.stringify(piece.part)) | 0 : 0;
  const lookup = { values: positions, locate: (index: number) => 3 * index };
  const polygons: PolygonContext = { positions: () => lookup, error: surface.error };
  surface.walk((kind, cell) => {
    if (colors) face.colors.fill(colors[cell], 0, face.count);
    if (scalars) face.fillScalar(scalars[cell]);
    writer.faceKey = kind === 'solid' ? faceKey(positions, face.indices, face.count, salt) : 0;
    if (kind === 'points') writer.points(parts.points);
    else if (kind === 'polyline') writer.polyline(parts.lines);
    else if (kind === 'strip') writer.strip(parts.triangles);
    else writer.polygon(parts.triangles, polygons);
  });

  // Particle codes often write points and no cells.
  if (cellCount === 0) {
    const hidden = await readHiddenPoints(piece, pointCount);
    const shown = hidden && Uint32Array.from(hidden.keys()).filter((point) => !hidden[point]);
    if (shown) writer.primitives(parts.points, shown);
    else writer.sequence(parts.points, pointCount);
  }
  for (const part of writer.finish()) part.place(undefined, namedPart);
  return true;
}

export async function writeMesh(
  path: string,
  pieces: GridPiece[],
  sink: AssetSink,
  { array, piece: onePiece }: ReadOptions,
): Promise<void> {
  const isLacking = array !== undefined && !pieces.some(({ fields }) => fields.some(({ name }) => name === array));
  const { fields, chosen: found } = chooseField(path, pieces, isLacking ? undefined : array);
  const chosen = isLacking ? undefined : found;
  sink.arrays(listArrays(fields), chosen && !holdsColors(chosen) ? chosen.name : undefined);

  const namedParts = new Map<string, number>();
  const declarePart = (names: string[]): number | undefined =>
    names.length === 0
      ? undefined
      : getOrInsert(namedParts, JSON.stringify(names), () =>
          sink.namedPart(names[names.length - 1], declarePart(names.slice(0, -1))),
        );

  for (const [done, piece] of pieces.entries()) {
    const hasPoints = await writePiece(piece, fieldIn(piece, chosen), sink, declarePart(piece.part ?? []));
    // An empty step has no arrays at all, and one piece may lack what the others have.
    if (isLacking && hasPoints && !onePiece) findArray(path, fields, array);
    await reportProgress(sink, (done + 1) / pieces.length);
  }
}
