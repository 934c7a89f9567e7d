// The plain values that readers give a sink, and that assets keep as they are.
import type { Box, Rgba, Vec3 } from '../common/geometry.ts';

export type Primitive = 'triangles' | 'lines' | 'points';
export const CORNERS_OF: Record<Primitive, number> = { triangles: 3, lines: 2, points: 1 };
export type Wrap = 'repeat' | 'mirror-repeat' | 'clamp-to-edge';

/** What the two coordinates of a vertex are: texture coordinates, or the value of an array and 0. */
export type CoordsKind = 'none' | 'texture' | 'scalar';

/** glTF's metallic-roughness model. Each factor multiplies its map, and `emissive` is linear. */
export interface PbrFactors {
  metallic: number;
  roughness: number;
  emissive: Vec3;
  normalScale: number;
  occlusionStrength: number;
}

export type MaterialMap = 'metallicRoughness' | 'normal' | 'occlusion' | 'emissive';

export interface Material {
  /** Multiplies vertex colours and the texture. Absent if the file gives none. */
  color?: Rgba;
  /** An index into the asset's textures. */
  texture?: number;
  /** `opaque` ignores alpha, `mask` drops what is below `cutoff`, and `blend` is transparent content. */
  alpha: 'opaque' | 'mask' | 'blend';
  cutoff: number;
  unlit: boolean;
  /** Back-face culling. The front is wound anticlockwise, or clockwise under a transform that mirrors. */
  singleSided?: boolean;
  pbr?: PbrFactors;
  /** Indices into the asset's textures, as `texture` is. They share its coordinates. */
  maps?: Partial<Record<MaterialMap, number>>;
}

/** The same material with other indices for its textures. A map that gets none is dropped. */
export function renumberTextures(material: Material, renumber: (index: number) => number | undefined): Material {
  const { texture, maps } = material;
  const entries = Object.entries(maps ?? {}).map(([name, index]) => [name, renumber(index)]);
  const kept = entries.filter(([, index]) => index !== undefined);
  const renumbered = { ...material, texture: texture === undefined ? undefined : renumber(texture) };
  return maps ? { ...renumbered, maps: Object.fromEntries(kept) } : renumbered;
}

export interface DataArray {
  name: string;
  on: 'points' | 'cells';
  components: number;
}

/** The named parts in a batch of them: runs of its primitives, which are counted through all its instances. */
export interface PartMembers {
  /** Where each run starts, rising. */
  firsts: number[];
  namedParts: number[];
}

/** What a point cloud's header says about it. */
export interface CloudSummary {
  points: number;
  pieces: number;
  bounds: Box;
  arrays: DataArray[];
  /** Set if it has no colours, and so shows its height. */
  scalar?: { name: string; range: [number, number] };
}

export interface TransferPoint {
  value: number;
  color: Vec3;
  opacity: number;
}

/** The sides of the patient that +x, +y and +z point to: right or left, anterior or posterior, and superior. */
export type PatientSpace = 'RAS' | 'LAS' | 'LPS';
