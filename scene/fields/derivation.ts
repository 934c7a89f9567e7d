// What is asked of a grid, as plain data. It is part of a source's key, and browsers load this file too.
import type { Box, Vec3 } from '../../common/geometry.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import type { Asset } from '../asset.ts';

/** The points with normal · point = offset. As a clipping plane, it keeps those where that product is no greater. */
export interface Plane {
  normal: Vec3;
  offset: number;
}

export interface Isosurface {
  /** Default: the array that colours the node. */
  array?: string;
  values: number[];
}

export interface Threshold {
  /** Default: the array that colours the node. */
  array?: string;
  range: [number, number];
}

export interface Displacement {
  array: string;
  scale?: number;
}

export type DerivedSurface =
  /** Nothing but the array's range. */
  | { kind: 'none' }
  | { kind: 'boundary' }
  /** No surface, but the cells themselves. */
  | { kind: 'volume' }
  | { kind: 'slice'; plane: Plane }
  /** What a clipping plane lays open: solid cells, and with `cap` the inside of closed surfaces. */
  | { kind: 'cut'; plane: Plane; cap?: boolean }
  | ({ kind: 'isosurface' } & Isosurface);

/** The points are displaced and the cells are thresholded first, and the surface is taken of the result. */
export interface Derivation {
  surface: DerivedSurface;
  threshold?: Threshold;
  displace?: Displacement;
  interpolation?: 'linear' | 'nearest';
  /** Sends a segmentation's labels through the colour map, where each would get a colour of its own. */
  mapsLabels?: boolean;
  /** Picks a label's colour by its value, and not by its rank, which changes when a step of a film lacks a label. */
  colorsLabelsByValue?: boolean;
}

/** How a file becomes an asset. */
export interface SourceOptions extends ReadOptions {
  derive?: Derivation;
  edges?: 'feature' | 'all';
  /** Further VTK XML files, whose grids are pieces of the same data set as the file's own. */
  siblings?: string[];
  /** For data from a program's arrays, which has no file: the asset to derive from. */
  base?: Asset;
}

/** What it takes to choose a plane or a value in a grid or a volume. */
export interface GridInfo {
  /** In the file's coordinates. */
  bounds: Box;
  /** The array that shows, and the ranges of those that have been read. A scan's samples have an empty name. */
  array?: string;
  ranges: { array: string; range: [number, number] }[];
}

/** The part of a derivation that acts on each block, with its defaults filled in. */
export interface CellFilter {
  threshold?: Required<Threshold>;
  displace?: Required<Displacement>;
  /** Makes each point of an image or a rectilinear grid a cell, with that point's values. */
  voxels?: boolean;
}
