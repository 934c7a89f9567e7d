// The flat face that closes a clipped closed surface, made from the pages that the plane crosses.
import { mat4n } from 'wgpu-matrix';
import { groupBy } from '../../common/collections.ts';
import { add, cross, dot, length, perpendicularPart, scale, subtract } from '../../common/geometry.ts';
import { transformBox, transformPoint, unit, vec3Of, type Box, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { AssetSink } from '../../formats/sink.ts';
import {
  fullPages,
  type BlobSource,
  type InstanceGroup,
  type Material,
  type ModelAsset,
  type Page,
  type Part,
} from '../asset.ts';
import { instanceMatrices } from '../graph/exact-bounds.ts';
import { asFloats, rowLayout } from '../pages/soup.ts';
import { unpackPages } from '../pages/unpack.ts';
import type { PiecePlan } from '../pieces/source.ts';
import type { Plane } from './derivation.ts';
import { fillSection, type PlanePoint, type PlaneSegment } from './section.ts';
import { distanceRange } from './select.ts';

interface CrossedPart extends Pick<Part, 'hasColors' | 'coords'> {
  pages: Page[];
  /** To the file's coordinates: from the pages' positions, or from where the instances' matrices put those. */
  matrix: Matrix;
  instances?: InstanceGroup;
}

/** A named part, or all of a file that has none. Its surfaces close together, whatever their materials. */
interface CrossedSolid {
  parts: CrossedPart[];
  /** That of its largest part. */
  material: Material;
  names: string[];
}

export interface CapInput {
  solids: CrossedSolid[];
  plane: Plane;
  /** For messages. */
  name: string;
}

function isCrossed({ bounds }: { bounds: Box }, matrix: Matrix, plane: Plane): boolean {
  const [low, high] = distanceRange(transformBox(matrix, bounds), plane);
  return low <= 0 && high >= 0;
}

export function planCap(name: string, { parts, placements, namedParts = [] }: ModelAsset, plane: Plane): PiecePlan[] {
  const namesOf = (index: number | undefined): string[] =>
    index === undefined ? [] : [...namesOf(namedParts[index].parent), namedParts[index].name];
  const crossed = placements.flatMap((placement) => {
    const [part, { instances }] = [parts[placement.part], placement];
    const matrix = instances ? placement.matrix : mat4n.translate(placement.matrix, part.origin);
    if (part.primitive !== 'triangles' || !isCrossed(instances ?? part, matrix, plane)) return [];
    const pages = fullPages(part).filter((page) => instances ?? isCrossed(page, matrix, plane));
    const own = { pages, matrix, instances, hasColors: part.hasColors, coords: part.coords };
    return [{ part, own, names: namesOf(placement.namedPart) }];
  });
  const solids = [...groupBy(crossed, ({ names }) => JSON.stringify(names)).values()].map((members) => ({
    parts: members.map(({ own }) => own),
    material: members.map(({ part }) => part).reduce((a, b) => (b.count > a.count ? b : a)).material,
    names: members[0].names,
  }));
  return solids.length > 0 ? [{ fill: 'cap', input: { solids, plane, name } }] : [];
}

/** Adds the segment in which the plane cuts each triangle, as the two ends' positions. */
async function cutPart(part: CrossedPart, plane: Plane, blobs: BlobSource, segments: Vec3[][]): Promise<void> {
  const layout = rowLayout('triangles', { normals: true, colors: part.hasColors, coords: part.coords !== 'none' });
  for (const page of part.pages.filter((one) => isCrossed(one, part.matrix, plane))) {
    const floats = asFloats(unpackPages([{ ...page, bytes: await blobs.read(page.blob) }], layout).rows);
    for (let first = 0; first < floats.length; first += 3 * layout.stride) {
      const [below, above]: { point: Vec3; distance: number }[][] = [[], []];
      for (let at = first; at < first + 3 * layout.stride; at += layout.stride) {
        const point = transformPoint(part.matrix, [floats[at], floats[at + 1], floats[at + 2]]);
        const distance = dot(plane.normal, point) - plane.offset;
        (distance < 0 ? below : above).push({ point, distance });
      }
      if (below.length === 0 || above.length === 0) continue;
      // Both triangles at an edge take it from above to below, and so get the very same point.
      const ends = above.flatMap((from) =>
        below.map((to) =>
          add(from.point, scale(subtract(to.point, from.point), from.distance / (from.distance - to.distance))),
        ),
      );
      segments.push(ends);
    }
  }
}

export async function fillCap({ solids, plane, name }: CapInput, sink: AssetSink, blobs: BlobSource): Promise<void> {
  const warn = () => sink.warn(`${name}: a surface is not closed where a plane clips it, and gets no cap there`);
  const normal = unit(plane.normal);
  const across = unit(perpendicularPart(Math.abs(normal[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0], normal));
  const [up, height] = [cross(normal, across), plane.offset / length(plane.normal)];
  const flatten = (point: Vec3): PlanePoint => [dot(point, across), dot(point, up)];
  const lift = ([x, y]: PlanePoint): Vec3 => vec3Of((k) => x * across[k] + y * up[k] + height * normal[k]);

  for (const { parts, material, names } of solids) {
    const segments: Vec3[][] = [];
    for (const part of parts) {
      for (const matrix of await instanceMatrices(part, blobs))
        await cutPart({ ...part, matrix }, plane, blobs, segments);
    }
    const corners = fillSection(
      segments.map((ends) => ends.map(flatten) as PlaneSegment),
      warn,
    );
    const positions = Float64Array.from(corners.flatMap(lift));
    const pool = sink.pool();
    pool.append(positions, { normals: new Float32Array(positions.length).map((_, at) => normal[at % 3]) });
    const { color, cutoff, unlit } = material;
    const alpha = material.alpha === 'blend' ? 'blend' : 'opaque';
    const part = sink.part({ pool, primitive: 'triangles', material: { color, alpha, cutoff, unlit }, coords: 'none' });
    part.append(Uint32Array.from(corners.keys()));
    let namedPart: number | undefined;
    for (const partName of names) namedPart = sink.namedPart(partName, namedPart);
    part.place(undefined, namedPart);
  }
}
