// The scene graph flattened for one frame: what a worker draws.
import type { Box, Matrix, Rgba, Vec3 } from '../common/geometry.ts';
import type { Camera } from '../common/view.ts';
import type { InstanceGroup, ModelAsset, Part, Texture, TransferPoint, VolumeAsset } from './asset.ts';
import type { ValueDistribution } from './distribution.ts';
import type { Plane } from './fields/derivation.ts';

interface Clippable {
  /** In the world. If it is set, even to an empty list, it takes the place of the render list's `clipPlanes`. */
  clip?: Plane[];
}

/** One use of a part, or an instance group of it. */
export interface SurfaceItem extends Clippable {
  node: string;
  /** What it was made from: an asset, and an index into its placements. */
  asset: ModelAsset;
  placement: number;
  part: Part;
  /** Instance i has the places from `place + i × ceil(part.count / 2^placeShift)` on. */
  instances?: InstanceGroup;
  texture?: Texture;
  /** To the world: from the part's stored positions, or with `instances` from where their own matrices put those. */
  matrix: Matrix;
  /** Multiplies vertex colours and the texture or colour map. The material's colour is already in it. */
  color: Rgba;
  /** Whether `color` replaces the red, green and blue of vertex colours and the texture. Their alpha still counts. */
  recolored?: boolean;
  transparent: boolean;
  unlit: boolean;
  /** Set on light points, which haze does not dim and which cast no shadow. */
  isLight?: boolean;
  /** The width of its points or lines in picture pixels, at most 32. */
  size: number;
  /**
   * Set if its points are spheres and its lines tubes. `max` is their greatest radius in the world. If the vertices
   * have radii of their own, `factor` takes those to the world.
   */
  radius?: { max: number; factor?: number };
  /** For `scalar` coordinates: evenly spaced RGBA8 words, and the stored values at the first and the last. */
  colorMap?: {
    colors: Uint32Array;
    range: [number, number];
    /** Set on a logarithmic map: how the value 0 is stored. */
    logZero?: number;
    /** Set if each pixel takes the value of the nearest corner and the nearest colour, so that none are mixed. */
    discrete?: boolean;
  };
  /** Primitive i has the place `place + (i >>> placeShift)`. Of two surfaces at one depth, the lower is in front. */
  place: number;
}

export interface VolumeItem extends Clippable {
  node: string;
  asset: VolumeAsset;
  /** From a sample's indices in the full grid to the world. */
  matrix: Matrix;
  /** Of its array, over all files and steps. */
  distribution: ValueDistribution;
  /** Sorted by value, and not empty. */
  transfer: TransferPoint[];
  /** The length of path, in world units, that the transfer function's opacities are for. */
  unitDistance: number;
  shaded: boolean;
  interpolation: 'linear' | 'nearest';
  /** Set if the samples' own colours show, in place of the transfer function's. */
  ownColors?: boolean;
  /** Set on a segmentation that tints the volumes which it overlaps, however dense: its share of their colour. */
  overlay?: number;
}

/** Content that a user's module draws. */
export interface CustomItem extends Clippable {
  node: string;
  /** The module's URL. */
  module: string;
  options: unknown;
  matrix: Matrix;
  /** In the world. */
  bounds: Box;
  transparent: boolean;
  place: number;
}

export interface Lighting {
  /** Each has its direction from the scene to the light, in the world. With none, the camera's lights stay. */
  lights: { direction: Vec3; color: Vec3 }[];
  shadows: boolean;
  occlusion: boolean;
}

export interface RenderList {
  /** In scene order. */
  surfaces: SurfaceItem[];
  volumes: VolumeItem[];
  custom: CustomItem[];
  /** 0 unless the scene has more primitives than a 32-bit place can number. */
  placeShift: number;
  /** Lights follow this camera, so every eye and every wall of a display agree on them. */
  camera: Camera;
  /** Only points p with normal · p <= offset for each of them are drawn. There are at most 8. */
  clipPlanes?: Plane[];
  /** Colours fade linearly into the haze's between two distances from the eye. */
  haze?: { color: Vec3; start: number; end: number };
  lighting?: Lighting;
}
