// What a model or volume file becomes in the cache: a small index of plain data, and blobs that are read on demand.
import type { Box, Matrix, Vec3 } from '../common/geometry.ts';
import type { VolumeHeader } from '../formats/sink.ts';
import type { SampleType } from './brick-format.ts';
import type { ValueDistribution } from './distribution.ts';
import type { SampleEncoding } from './sample-encoding.ts';
import type {
  CoordsKind,
  DataArray,
  Material,
  PatientSpace,
  Primitive,
  TransferPoint,
  Wrap,
} from '../formats/types.ts';

export type { DataArray, Material, PatientSpace, Primitive, TransferPoint, Wrap };

/** A stretch of a file in the cache. Equal references always mean equal bytes. */
export interface BlobRef {
  /** Relative to the cache's folder. */
  file: string;
  offset: number;
  bytes: number;
  checksum: number;
}

export interface BlobSource {
  /** Resolves to checked bytes that start at a multiple of 8 in their buffer, which is not shared memory. */
  read(blob: BlobRef): Promise<Uint8Array>;
}

export interface Texture {
  width: number;
  height: number;
  wrap: [Wrap, Wrap];
  /** Set if a magnified texture shows hard edges between its texels. Otherwise they are interpolated. */
  filter?: 'nearest';
  /** RGBA8 with straight alpha, top row (v = 0) first, halved (rounding down) until 1x1. */
  levels: BlobRef[];
}

/** Primitives that lie together, in the layout of `page-format.ts`. */
export interface Page {
  blob: BlobRef;
  /** In the part's coordinates, and around its children too. */
  bounds: Box;
  meshlets: number;
  primitives: number;
  /** How far it may lie from the full surface, in the part's units; 0 for a page of the full surface. */
  error: number;
  /**
   * A group of pages is simplified into several siblings, which share their bounds and error and so are chosen or
   * passed over together. Only the first of them lists the group: so a page without children need not be full detail.
   */
  children: number[];
}

/** Primitives of one kind and material. */
export interface Part {
  primitive: Primitive;
  material: Material;
  /** Every primitive's index in the part is below this. Skipped ones keep their index. */
  count: number;
  /** Stored positions are relative to this point of the model, so that 32-bit floats suffice far from the origin. */
  origin: Vec3;
  /** Relative to `origin`. */
  bounds: Box;
  hasColors: boolean;
  coords: CoordsKind;
  pages: Page[];
  /** The pages that are no page's child. */
  roots: number[];
}

/** The pages of the full surface. */
export const fullPages = ({ pages }: Part): Page[] => pages.filter(({ error }) => error === 0);

/** One use of a part. A model's placements are in scene order. */
export interface Placement {
  part: number;
  matrix: Matrix;
  /** An index into the asset's `namedParts`. */
  namedPart?: number;
}

/** A node of the file's own tree: a block, a glTF node, an OBJ object, an STL solid or a STEP product. */
export interface NamedPart {
  name: string;
  /** The index of its parent, which is lower than its own. */
  parent?: number;
}

interface AssetBase {
  /** Changes whenever the content does. */
  id: string;
  /** In the file's coordinates. */
  bounds: Box;
  /** The named arrays that the file holds. */
  arrays: DataArray[];
  /** Set if the file's format has z up: the way that its content faces. */
  zUpFront?: Vec3;
  patientSpace?: PatientSpace;
}

export interface ModelAsset extends AssetBase {
  kind: 'model';
  parts: Part[];
  placements: Placement[];
  namedParts?: NamedPart[];
  textures: Texture[];
  /** The array that `scalar` coordinates came from, and its least and greatest finite value. */
  scalar?: { name: string; range: [number, number] };
  /** Primitives left out because a corner was not finite. */
  skipped: number;
  /** The solid cells of the grid whose boundary this is. */
  solidCells?: number;
}

/** A cube of cells, in the layout of `brick-format.ts`. */
export interface Brick {
  blob: BlobRef;
  /** The least and greatest finite sample of its cells; absent if it has none. */
  range?: [number, number];
}

/** A level's first and last samples lie where the full grid's do. */
export interface VolumeLevel {
  dims: Vec3;
  /** ceil(max(dims - 1, 1) / BRICK_CELLS) on each axis, x fastest. */
  bricks: Brick[];
}

export interface VolumeAsset extends AssetBase, Omit<VolumeHeader, 'dims' | 'labels'> {
  kind: 'volume';
  /** How bricks store their samples. */
  samples: SampleType;
  encoding: SampleEncoding;
  /** The full grid, and then any coarser ones, each with about half the samples on each axis. */
  levels: VolumeLevel[];
  /** Without fill values. */
  range: [number, number];
  distribution: ValueDistribution;
}

export type Asset = ModelAsset | VolumeAsset;
