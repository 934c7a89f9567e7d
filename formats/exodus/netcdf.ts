// The variables of a netCDF file: classic, 64-bit offset and CDF-5 by hand, and netCDF-4 as the HDF5 file that it is.
import { ByteReader, quote, withReader } from '../io/byte-reader.ts';
import { product, rawArray, readBytes, type ShapedArray } from '../io/file-array.ts';
import { allocateLike, byteSize, numberAt, type NumberArray, type NumberType } from '../io/numbers.ts';
import type { SideFiles } from '../io/side-files.ts';

export interface NetCdfFile {
  path: string;
  array(variable: string): ShapedArray | undefined;
  /** The rows of a table of characters; none if it is absent. */
  strings(variable: string): string[];
  textAttribute(variable: string, name: string): string | undefined;
}

/** By netCDF's code. 2 is text. */
// prettier-ignore
const TYPES: (NumberType | undefined)[] =
  [undefined, 'int8', 'uint8', 'int16', 'int32', 'float32', 'float64', 'uint8', 'uint16', 'uint32', 'int64', 'uint64'];
/** The number of records of a file that was written as a stream, and so does not know it. */
const UNKNOWN_RECORDS = 2 ** 32 - 1;
const HEADER_TEXT_BYTES_MAX = 1 << 20;

interface Variable {
  type: NumberType;
  /** A first side of 0 stands for the unlimited dimension, along which such variables are interleaved as records. */
  shape: number[];
  offset: number;
  attributes: Map<string, string>;
}

const padded = (bytes: number): number => 4 * Math.ceil(bytes / 4);
const toText = (bytes: Buffer): string => bytes.toString().split('\0')[0].trim();

function readHeader(reader: ByteReader): { records: number; variables: Map<string, Variable> } {
  const version = reader.take(4)[3];
  if (![1, 2, 5].includes(version)) throw reader.error(`the netCDF version ${version} is not read`);
  const number = (type: 'uint32' | 'uint64'): number => {
    reader.need(byteSize(type));
    reader.skip(byteSize(type));
    return numberAt(reader.view, reader.at - byteSize(type), type, false);
  };
  const count = () => number(version === 5 ? 'uint64' : 'uint32');
  const repeat = <Item>(read: () => Item): Item[] => {
    const length = count();
    reader.expect(4 * length, `a list of ${length} entries`);
    return Array.from({ length }, read);
  };
  const tagged = <Item>(read: () => Item): Item[] => (number('uint32'), repeat(read));
  const text = (bytes: number): string => {
    if (bytes > HEADER_TEXT_BYTES_MAX) throw reader.error(`the header is corrupt: it claims a text of ${bytes} bytes`);
    return toText(reader.take(padded(bytes)).subarray(0, bytes));
  };
  const type = (): NumberType => {
    const found = TYPES[number('uint32')];
    if (found === undefined) throw reader.error('the header is corrupt: it names no type of number');
    return found;
  };
  const attributes = () => new Map(tagged(() => [text(count()), text(byteSize(type()) * count())] as const));

  const records = count();
  const dimensions = tagged(() => (text(count()), count()));
  attributes();
  const variables = tagged(() => {
    const name = text(count());
    const shape = repeat(() => dimensions[count()]);
    if (!shape.every(Number.isSafeInteger)) throw reader.error(`the variable ${quote(name)} has an unknown dimension`);
    const variable = { shape, attributes: attributes(), type: type() };
    // The size that the header gives overflows for large variables, so it is computed instead.
    count();
    return [name, { ...variable, offset: number(version === 1 ? 'uint32' : 'uint64') }] as const;
  });
  return { records, variables: new Map(variables) };
}

function openClassic(reader: ByteReader): NetCdfFile {
  const { path, size } = reader;
  const { variables, records: declared } = readHeader(reader);
  const isRecord = ({ shape }: Variable) => shape[0] === 0;
  const rowLength = (variable: Variable) => product(variable.shape.slice(isRecord(variable) ? 1 : 0));
  const rowBytes = (variable: Variable) => rowLength(variable) * byteSize(variable.type);
  const interleaved = [...variables.values()].filter(isRecord);
  const recordBytes = interleaved.reduce(
    (sum, each) => sum + (interleaved.length > 1 ? padded(rowBytes(each)) : rowBytes(each)),
    0,
  );
  const records =
    declared >= UNKNOWN_RECORDS ? Math.floor((size - interleaved[0]?.offset) / recordBytes) || 0 : declared;
  for (const [name, variable] of variables) {
    const end = variable.offset + rowBytes(variable) + (isRecord(variable) ? (records - 1) * recordBytes : 0);
    if (end > size && (records > 0 || !isRecord(variable))) {
      throw reader.error(`the file is cut off: ${quote(name)} ends at byte ${end} of ${size}`);
    }
  }

  const array = (name: string): ShapedArray | undefined => {
    const variable = variables.get(name);
    if (variable === undefined) return undefined;
    const [{ type, offset }, length, label] = [variable, rowLength(variable), `${path}: ${quote(name)}`];
    const record = (index: number) =>
      rawArray(label, length, { path, type, offset: offset + index * recordBytes, littleEndian: false });
    if (!isRecord(variable)) return { ...record(0), shape: variable.shape };
    const read = (start: number, count: number): NumberArray => {
      let result: NumberArray | undefined;
      for (let at = start; at < start + count;) {
        const values = record(Math.floor(at / length)).read(
          at % length,
          Math.min(start + count - at, length - (at % length)),
        );
        if (values.length === count) return values;
        (result ??= allocateLike(values, count)).set(values, at - start);
        at += values.length;
      }
      return result ?? new Float32Array();
    };
    return { label, type, length: records * length, shape: [records, ...variable.shape.slice(1)], read };
  };
  const strings = (name: string): string[] => {
    const { shape: [rows = 0, width = 0] = [], offset = 0 } = variables.get(name) ?? {};
    const bytes = readBytes(path, offset, rows * width);
    return Array.from({ length: width && rows }, (_, row) => toText(bytes.subarray(row * width, (row + 1) * width)));
  };
  return { path, array, strings, textAttribute: (variable, name) => variables.get(variable)?.attributes.get(name) };
}

export function openNetCdf(path: string, sideFiles: SideFiles): Promise<NetCdfFile> {
  return withReader(new ByteReader({ path, offset: 0, line: 0 }), async (reader) => {
    if (reader.peek(3) === 'CDF') return openClassic(reader);
    if (reader.peek(4) !== '\x89HDF') throw reader.error('this is not an Exodus II file: it is not netCDF');
    const file = new (await import('../io/hdf5.ts')).Hdf5File(path, sideFiles);
    return {
      path,
      array: (variable) => file.array(`/${variable}`),
      strings: (variable) => file.strings(`/${variable}`),
      textAttribute: (variable, name) => file.attribute(`/${variable}`, name).map(String)[0]?.trim(),
    };
  });
}
