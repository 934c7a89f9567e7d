// The groups, attributes and data sets of an HDF5 file. Only the ranges that are asked for are read from the disk.
import type { Metadata } from 'h5wasm/node';
import h5 from 'h5wasm/node';
import { InputError } from '../../common/errors.ts';
import { ByteReader, quote } from './byte-reader.ts';
import { BATCH_LENGTH, product, type ShapedArray } from './file-array.ts';
import { DEFLATE_RATIO_MAX } from './gunzip.ts';
import { library, withHdf5File } from './hdf5-library.ts';
import { allocateLike, decodeOwnedNumbers, type NumberArray, type NumberType } from './numbers.ts';
import type { SideFiles } from './side-files.ts';

/** A data set with no stored values reads as zeros, so one that its file is too small to hold is limited to this. */
const UNSTORED_BYTES_MAX = 1 << 26;
/** One read must fit the library's heap of 2 GB. */
const READ_LENGTH_MAX = 1 << 25;

function numberType({ type, size, signed, enum_type: enumeration }: Metadata): NumberType | undefined {
  const { H5T_INTEGER, H5T_FLOAT } = library.H5T_class_t;
  const kind = enumeration?.type ?? type;
  if (kind === H5T_FLOAT.value && [4, 8].includes(size)) return `float${8 * size}` as NumberType;
  if (kind !== H5T_INTEGER.value || ![1, 2, 4, 8].includes(size)) return undefined;
  return `${signed ? '' : 'u'}int${8 * size}` as NumberType;
}

/** Splits a range of a flattened array into boxes, each a first and an end index on its leading axes. */
function* splitRange(shape: number[], start: number, end: number): Generator<[number, number][]> {
  const rowLength = product(shape.slice(1));
  for (let at = start; at < end;) {
    const [row, within] = [Math.floor(at / rowLength), at % rowLength];
    const rows = within === 0 ? Math.floor((end - at) / rowLength) : 0;
    const length = rows * rowLength || Math.min(end - at, rowLength - within);
    if (rows > 0) yield [[row, row + rows]];
    else for (const box of splitRange(shape.slice(1), within, within + length)) yield [[row, row + 1], ...box];
    at += length;
  }
}

/** Whole layers of chunks, so that no chunk is decompressed twice. */
function chooseBatchLength(shape: number[], chunks: number[] | null): number {
  const axis = chunks?.findIndex((side) => side > 1) ?? -1;
  const layer = chunks && axis >= 0 ? Math.min(chunks[axis], shape[axis]) * product(shape.slice(axis + 1)) : 1;
  return Math.min(READ_LENGTH_MAX, layer * Math.ceil(BATCH_LENGTH / layer)) || BATCH_LENGTH;
}

export class Hdf5File {
  readonly path: string;
  readonly sideFiles: SideFiles;
  readonly #size: number;

  constructor(path: string, sideFiles: SideFiles) {
    const reader = new ByteReader({ path, offset: 0, line: 0 });
    reader.close();
    this.path = path;
    this.#size = reader.size;
    this.sideFiles = sideFiles;
  }

  /** The names in a group, in the order in which they were made if the file keeps that. */
  children(group: string): string[] {
    return this.#use((id) => (this.#kind(id, group) === library.H5G_GROUP ? new h5.Group(id, group).keys() : []));
  }

  isGroup(name: string): boolean {
    return this.#use((id) => this.#kind(id, name) === library.H5G_GROUP);
  }

  /** The values of an attribute; none if it is absent. */
  attribute(object: string, name: string): unknown[] {
    return this.#use((id) => {
      if (!library.get_attribute_names(id, object).includes(name)) return [];
      return [new h5.Group(id, object).get_attribute(name, true)].flat();
    });
  }

  /** The rows of a table of characters, as netCDF stores names. */
  strings(name: string): string[] {
    return this.#use((id) => {
      if (this.#kind(id, name) !== library.H5G_DATASET) return [];
      const dataset = new h5.Dataset(id, name);
      this.#checkSize(name, dataset.metadata);
      const [rows = 0, width = 1] = dataset.shape ?? [];
      const cells = [dataset.json_value].flat().map((cell) => (typeof cell === 'string' && cell) || '\0');
      const bytes = (row: number) => Buffer.from(cells.slice(row * width, (row + 1) * width).join(''), 'latin1');
      return Array.from({ length: width && rows }, (_, row) => bytes(row).toString().split('\0')[0].trim());
    });
  }

  /** Undefined if there is no such data set, or if it holds something other than numbers. */
  array(name: string): ShapedArray | undefined {
    const metadata = this.#use((id) =>
      this.#kind(id, name) === library.H5G_DATASET ? new h5.Dataset(id, name).metadata : undefined,
    );
    const type = metadata && numberType(metadata);
    if (!metadata?.shape || !type) return undefined;
    const { shape, chunks } = metadata;
    let isChecked = false;
    const read = (start: number, count: number): NumberArray => {
      if (!isChecked) this.#checkStorage(name, metadata);
      isChecked = true;
      let result: NumberArray | undefined;
      for (let filled = 0; filled < count;) {
        const end = start + Math.min(count, filled + READ_LENGTH_MAX);
        for (const box of shape.length > 0 ? splitRange(shape, start + filled, end) : [undefined]) {
          const values = this.#readBox(name, type, box);
          if (values.length === count) return values;
          (result ??= allocateLike(values, count)).set(values, filled);
          filled += values.length;
        }
      }
      return result ?? decodeOwnedNumbers(new Uint8Array(), type, true);
    };
    const label = `${this.path}: ${quote(name)}`;
    return { label, type, shape, length: product(shape), batchLength: chooseBatchLength(shape, chunks), read };
  }

  requireArray(name: string): ShapedArray {
    const array = this.array(name);
    if (array === undefined) throw new InputError(`${this.path}: it has no array of numbers ${quote(name)}`);
    return array;
  }

  #readBox(name: string, type: NumberType, box: [number, number][] | undefined): NumberArray {
    const values = this.#use((id) => {
      const dataset = new h5.Dataset(id, name);
      return box ? dataset.slice(box) : Float64Array.of(Number(dataset.value));
    });
    const isWide = values instanceof BigInt64Array || values instanceof BigUint64Array;
    return isWide
      ? decodeOwnedNumbers(new Uint8Array(values.buffer as ArrayBuffer), type, true)
      : (values as NumberArray);
  }

  /** What an external link leads to counts as part of this file. */
  #kind(id: bigint, name: string): number {
    const kind = library.get_type(id, name);
    if (kind !== library.H5G_UDLINK) return kind;
    this.sideFiles.require(library.get_external_link(id, name).filename, 'linked file', this.path);
    return library.get_type(id, `${name}/.`) === library.H5G_GROUP ? library.H5G_GROUP : library.H5G_DATASET;
  }

  #checkSize(name: string, { size, shape, chunks }: Metadata): void {
    const bytes = size * product(shape ?? []);
    if (bytes <= Math.max(UNSTORED_BYTES_MAX, this.#size * (chunks ? DEFLATE_RATIO_MAX : 1))) return;
    throw new InputError(`${this.path}: ${quote(name)} claims ${bytes} bytes, more than the file can hold`);
  }

  /** A virtual data set whose source is missing would read as zeros. */
  #checkStorage(name: string, metadata: Metadata): void {
    if (!metadata.virtual_sources?.length) return this.#checkSize(name, metadata);
    for (const { file_name: file, dset_name: source } of metadata.virtual_sources) {
      const path = file === '.' ? this.path : this.sideFiles.require(file, 'source file', this.path);
      new Hdf5File(path, this.sideFiles).requireArray(source);
    }
  }

  #use<Result>(action: (id: bigint) => Result): Result {
    return withHdf5File(this, action);
  }
}
