// What a model or volume file becomes in the cache: a small index of plain data, and blobs that are read on demand.
import type { Box, Matrix, Vec3 } from '../common/geometry.ts';
import type { VolumeHeader } from '../formats/sink.ts';
import type { SampleType } from './brick-format.ts';
import type { ValueDistribution } from './distribution.ts';
import type { GridInfo } from './fields/derivation.ts';
import type { SampleEncoding } from './sample-encoding.ts';
import type {
  CoordsKind,
  DataArray,
  Material,
  PartMembers,
  PatientSpace,
  Primitive,
  TransferPoint,
  Wrap,
} from '../formats/types.ts';

export type { DataArray, Material, PatientSpace, Primitive, TransferPoint, Wrap };

/** A range of bytes of a file in the cache. Equal references always mean equal bytes. */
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
  /** The tiles of each mipmap level, in the layout of `texture-format.ts`. */
  levels: BlobRef[][];
}

/** The unit in which geometry is streamed: meshlets that lie close together, in the layout of `page-format.ts`. */
export interface Page {
  blob: BlobRef;
  /** In the part's coordinates, and around its children too. */
  bounds: Box;
  meshlets: number;
  primitives: number;
  /** Its geometric error as a level of detail, in the part's units; 0 for a page of the full surface. */
  error: number;
  /**
   * The finer pages that it replaces. A group of pages is simplified into several siblings with equal bounds and error,
   * which are therefore selected together. Only the first sibling lists the group, so the others have no children.
   */
  children: number[];
}

/** Primitives of one kind and material: a submesh. What users call a part is a `NamedPart`. */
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
  /** How `scalar` coordinates store the array's values, if not as they are. */
  valueEncoding?: SampleEncoding;
  /** Set if the vertices of its points or lines have radii: the greatest, in the file's units. */
  radiusMax?: number;
  /** If some triangles come from larger polygons: a bit for each, set if it is in the same polygon as the one before. */
  polygons?: BlobRef;
  /** Set on lines that `edges` has added along a surface. */
  isEdges?: boolean;
  pages: Page[];
  /** The pages that are no page's child. */
  roots: number[];
}

/** The pages of the full surface. */
export const fullPages = ({ pages }: Part): Page[] => pages.filter(({ error }) => error === 0);

export const INSTANCE_DOUBLES = 12;

/** Many uses of one part. */
export interface InstanceGroup {
  /** For each, a 3 × 4 matrix of doubles, row by row. It takes the part's stored positions, so it includes the origin. */
  blob: BlobRef;
  count: number;
  /** Around all of them, after their own matrices. */
  bounds: Box;
}

export const countInstances = ({ instances }: { instances?: InstanceGroup }): number => instances?.count ?? 1;

/** One use of a part, or a group of uses to which `matrix` applies last. A model's placements are in scene order. */
export interface Placement {
  part: number;
  matrix: Matrix;
  instances?: InstanceGroup;
  /** An index into the asset's `namedParts`. */
  namedPart?: number;
  /** Set on a batch of named parts, which are all styled as `namedPart` is. */
  members?: PartMembers;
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
  /** Set if the file's format has z up: the direction in which its content faces. */
  zUpFront?: Vec3;
  patientSpace?: PatientSpace;
}

/** Pairs of a segmentation's label and its red, green and blue bytes. */
export type LabelColors = [number, number[]][];

export interface ModelAsset extends AssetBase {
  kind: 'model';
  parts: Part[];
  placements: Placement[];
  namedParts?: NamedPart[];
  textures: Texture[];
  /** The array that `scalar` coordinates came from. `range` and `extremes` are as `ValueRangeFinder` gives them. */
  scalar?: { name: string; range: [number, number]; extremes?: number[] };
  /** Set on the labels of a segmentation in a plane, which go in front of whatever else lies in that plane. */
  isOverlay?: boolean;
  /** Set if its vertex colours stand for labels. */
  labelColors?: LabelColors;
  /** Of the whole grid that it was derived from, if that has solid cells. */
  grid?: GridInfo;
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

interface VolumeBase extends AssetBase, Omit<VolumeHeader, 'dims' | 'labels' | 'slab'> {
  kind: 'volume';
  /** The name of the array that the values came from, if it has one. */
  array?: string;
  encoding: SampleEncoding;
  /** Without fill values. */
  range: [number, number];
  distribution: ValueDistribution;
}

/** A volume of samples on a regular grid. */
export interface ImageVolume extends VolumeBase {
  /** How bricks store their samples. */
  samples: SampleType;
  /** The full grid, and then any coarser ones, each with about half the samples on each axis. */
  levels: VolumeLevel[];
}

/** Tetrahedra that lie together, in the layout of `fields/tetrahedron-chunks.ts`. */
export interface TetrahedronChunk extends Brick {
  box: Box;
  tetrahedra: number;
  /** How many faces have no neighbour in the chunk. */
  openFaces: number;
}

/** A volume of any grid's own cells. Its `matrix` starts from coordinates in which an average cell is about 1 wide. */
export interface CellVolume extends VolumeBase {
  box: Box;
  chunks: TetrahedronChunk[];
}

export type VolumeAsset = ImageVolume | CellVolume;
export type Asset = ModelAsset | VolumeAsset;
