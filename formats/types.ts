// The plain values that readers give a sink, and that assets keep as they are.
import type { Rgba, Vec3 } from '../common/geometry.ts';

export type Primitive = 'triangles' | 'lines' | 'points';
export type Wrap = 'repeat' | 'mirror-repeat' | 'clamp-to-edge';

/** What the two coordinates of a vertex are: texture coordinates, or the value of an array and 0. */
export type CoordsKind = 'none' | 'texture' | 'scalar';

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
}

export interface DataArray {
  name: string;
  on: 'points' | 'cells';
  components: number;
}

export interface TransferPoint {
  value: number;
  color: Vec3;
  opacity: number;
}

/** The sides of the patient that +x, +y and +z point to: right or left, anterior or posterior, and superior. */
export type PatientSpace = 'RAS' | 'LAS' | 'LPS';
