// How a reader hands over a file, a batch at a time. A sink copies what it keeps, so a reader may refill its arrays.
import type { Matrix, Vec3 } from '../common/geometry.ts';
import type { Piece } from './pieces.ts';
import type {
  CoordsKind,
  DataArray,
  Material,
  PartMembers,
  PatientSpace,
  Primitive,
  TransferPoint,
  Wrap,
} from './types.ts';

/** Normals have 3 numbers an element, colours 4 (straight alpha), and coordinates 2 (v = 0 is a texture's top). */
export interface VertexAttributes {
  normals?: Float32Array;
  colors?: Uint8Array;
  /** An array's values are (value, 0). Give doubles where floats would round them. */
  coords?: Float32Array | Float64Array;
}

export interface CornerAttributes extends VertexAttributes {
  /** One for each triangle, and not for each corner: 1 if it is part of the same polygon as the triangle before. */
  continues?: Uint8Array;
}

/** Vertices that any number of parts index. Every batch of one pool has the same attributes and position type. */
export interface VertexPool {
  append(positions: Float32Array | Float64Array, attributes?: VertexAttributes): void;
}

export interface PartSink {
  /**
   * Adds primitives by 3, 2 or 1 indices each. The reader has checked the indices against the pool's final size.
   * `corners` has an element for each index and wins over the pool's attributes; every batch of one part has the
   * same ones, but for `continues`. A zero normal asks for a computed one.
   *
   * `faceKeys` has, for each triangle, the key of the solid cell's outer face that it is part of (`grid/face-key.ts`),
   * or 0. In a `solid` piece, a face is dropped if it lies against a face of another pool, of any piece.
   */
  append(indices: Uint32Array, corners?: CornerAttributes, faceKeys?: Float64Array): void;
  /**
   * Shows the part once, as content of a named part if one is given. These calls decide the order in the scene.
   * With `members`, `namedPart` stands for a batch (`writers/part-batches.ts`), and they say what this use belongs to:
   * several named parts, or one. Uses that belong to one may be reordered.
   */
  place(matrix?: Matrix, namedPart?: number, members?: PartMembers | number): void;
}

export interface PartHeader {
  pool: VertexPool;
  primitive: Primitive;
  /** `blend` means that alpha counts: the part is made opaque if it turns out to be 1 everywhere. */
  material: Material;
  coords: CoordsKind;
}

export type VolumeSamples = Uint8Array | Int16Array | Uint16Array | Float32Array;

export interface VolumeHeader {
  dims: Vec3;
  /** From a sample's indices to the file's coordinates. */
  matrix: Matrix;
  /** The axes on which each sample stands for a cell around it, so that the volume reaches half a step further. */
  cellCentred?: boolean[];
  /** Set if the samples are a cell array, whose values fill their cells and are not interpolated. */
  cellValues?: boolean;
  /** Set if each sample is a colour: red + 256 × green + 65,536 × blue. */
  colors?: boolean;
  /** The transfer function that came with the file. */
  transfer?: { points: TransferPoint[]; unitDistance: number };
  /** Set if the file says that it is a segmentation. Otherwise the samples decide. */
  labels?: boolean;
}

export interface VolumeSink {
  /** Adds any number of samples, x fastest, of the same type in every batch. NaN is empty space. */
  append(samples: VolumeSamples | Int8Array | Int32Array | Uint32Array | Float64Array): void;
}

/** A file gives either one volume or any number of parts. */
export interface AssetSink {
  pool(): VertexPool;
  part(header: PartHeader): PartSink;
  /** Takes an encoded image, and returns the index by which materials name it. `name` is for messages. */
  texture(name: string, image: Uint8Array, wrap: [Wrap, Wrap], filter?: 'nearest'): number;
  volume(header: VolumeHeader): VolumeSink;
  /** Lists the file's named arrays, and says which one was read as `scalar` coordinates or as the samples. */
  arrays(all: DataArray[], chosen: string | undefined): void;
  /** Makes the chosen array's range cover values that may not lie on a surface, such as those of interior cells. */
  coverValues(values: ArrayLike<number>): void;
  /** Adds to the file's count of solid cells, which leaves out ghost and hidden ones. */
  solidCells(count: number): void;
  /** Declares a node of the file's own tree, such as a block or a product, and returns its index. A repeated name gives the same one. */
  namedPart(name: string, parent?: number): number;
  /** Says that the coordinates are a patient's. It implies `zUp`. */
  patientSpace(space: PatientSpace): void;
  /** Says that the format has z up, and which way the content faces. */
  zUp(front: Vec3): void;
  /** Names a side file that the result depends on, or would if it existed. */
  dependsOn(path: string): void;
  /** Says how much has been read, from 0 to 1. It throws if the work was cancelled. */
  progress(fraction: number): void;
  /** Tells the user of something that was passed over. */
  warn(message: string): void;
}

/** The part of a sink that reading headers needs. */
export type ReadListener = Pick<AssetSink, 'dependsOn' | 'warn'>;

export interface ReadOptions {
  /** The one piece to read, from `listPieces`. It is no error if the piece lacks `array`. */
  piece?: Piece;
  /** Gives the bytes of a stream's piece, which are in the cache. Only the job that reads the piece sets it. */
  readStored?: (select: unknown) => Promise<Uint8Array>;
  /** Of a volume whose piece has `dims`: the slices along z to read, as a volume with the matrix of the whole. */
  slices?: [first: number, end: number];
  /** Where side files may lie, besides the file's own folder. `resolveAllowedFolders` makes the list. */
  allowedFolders?: string[];
  /** The point or cell array to colour a surface by, or to take a volume's samples from. */
  array?: string;
  /** The array that gives points and lines their radius. Readers ignore it: the file is read again for it. */
  radiusArray?: string;
  /** The keys of the node's `parts`, by which a file with very many named parts is batched. */
  partKeys?: string[];
  /** Which time step to read, from 0, of a file that holds several. */
  step?: number;
}
