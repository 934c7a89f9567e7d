// The arrays of a legacy VTK file. Each is stepped over and its position noted, so that only those in use are read.
import { unescape } from 'node:querystring';
import { binaryNumbers, byteSize, textNumbers, typeNames, type NumberArray, type Batches } from '../io/numbers.ts';
import { quote, errorAt, ByteReader, streamFrom } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import type { StoredField, StoredArray } from '../grid/dataset.ts';

const TYPES = typeNames({
  int8: 'char,signed_char,vtktypeint8',
  uint8: 'unsigned_char,vtktypeuint8',
  int16: 'short,vtktypeint16',
  uint16: 'unsigned_short,vtktypeuint16',
  int32: 'int,vtkidtype,vtktypeint32',
  uint32: 'unsigned_int,vtktypeuint32',
  int64: 'long,vtktypeint64',
  uint64: 'unsigned_long,vtktypeuint64',
  float32: 'float',
  float64: 'double',
});

/** The components of the attributes whose line is just a name and a type. */
const PLAIN_ATTRIBUTES = new Map([
  ['vectors', 3],
  ['normals', 3],
  ['tensors', 9],
  ['tensors6', 6],
  ['global_ids', 1],
  ['pedigree_ids', 1],
  ['edge_flags', 1],
]);

type AttributeField = Omit<StoredField, 'on'>;

async function* asBytes(fractions: Batches<NumberArray>): AsyncGenerator<NumberArray> {
  for await (const batch of fractions)
    yield new Uint8Array(Uint8ClampedArray.from(batch, (value) => 255 * value).buffer);
}

export class LegacyArrays {
  readonly #reader: TextReader;
  readonly #isBinary: boolean;

  constructor(reader: TextReader, isBinary: boolean) {
    this.#reader = reader;
    this.#isBinary = isBinary;
  }

  /** Steps over `count` numbers, which start on the next line, and any metadata after them. */
  numbers(typeName: string, count: number, components = 1): StoredArray {
    const reader = this.#reader;
    const type = TYPES.get(typeName.toLowerCase());
    if (type === undefined)
      throw reader.error(typeName ? `${quote(typeName)} is not a type of number` : 'the file is cut off');
    if (this.#isBinary) reader.skipLine();
    const { position } = reader;
    this.#skip(count, byteSize(type));
    this.#skipMetadata(components);
    const read = (wanted: number): Batches<NumberArray> => {
      if (wanted !== count)
        throw errorAt(position, `an array has ${count} values, but the data set calls for ${wanted}`);
      if (!this.#isBinary)
        return streamFrom(
          () => new TextReader(position),
          (text) => textNumbers(text, type, count),
        );
      const chunks = streamFrom(
        () => new ByteReader(position),
        (binary) => binary.chunks(count * byteSize(type)),
      );
      return binaryNumbers(chunks, { type, count, littleEndian: false }, position);
    };
    return { type, read };
  }

  /** The arrays of the attribute that `keyword` opens; undefined if it opens none. */
  attribute(keyword: string, tuples: number): AttributeField[] | undefined {
    const reader = this.#reader;
    const components = PLAIN_ATTRIBUTES.get(keyword);
    if (components !== undefined) {
      return this.#named(this.#name(), reader.word(), tuples, components, keyword === 'normals' ? keyword : undefined);
    }
    if (keyword === 'field') return this.#fieldData();
    if (keyword === 'scalars') return this.#scalars(tuples);
    if (keyword === 'color_scalars') return [this.#colors(this.#name(), tuples, reader.count('components'))];
    if (keyword === 'texture_coordinates') {
      const [name, size] = [this.#name(), reader.count('components')];
      return this.#named(name, reader.word(), tuples, size);
    }
    if (keyword !== 'lookup_table') return undefined;
    this.#colors(this.#name(), reader.count('colours'), 4);
    return [];
  }

  /** Moves past this word if it comes next. */
  skipWord(keyword: string): boolean {
    const found = this.#reader.more() && this.#reader.peek(keyword.length).toLowerCase() === keyword;
    if (found) this.#reader.skipWord();
    return found;
  }

  #name(): string {
    return unescape(this.#reader.word());
  }

  #scalars(tuples: number): AttributeField[] {
    const reader = this.#reader;
    const [name, type] = [this.#name(), reader.word()];
    const components = reader.moreOnLine() ? reader.count('components') : 1;
    const hasTable = !this.#isBinary || /^\s*lookup_table/i.test(reader.peek(32));
    if (hasTable && this.skipWord('lookup_table') && reader.moreOnLine()) reader.skipWord();
    return this.#named(name, type, tuples, components, 'scalars');
  }

  /** Colours are bytes in a binary file, and run from 0 to 1 in a text file. */
  #colors(name: string, tuples: number, components: number): AttributeField {
    const { read } = this.numbers(this.#isBinary ? 'uint8' : 'float', tuples * components, components);
    if (components === 0) throw this.#reader.error(`the array ${quote(name)} has no components`);
    return {
      name,
      components,
      role: 'scalars',
      type: 'uint8',
      read: this.#isBinary ? read : (count) => asBytes(read(count)),
    };
  }

  #fieldData(): AttributeField[] {
    const reader = this.#reader;
    const fields: AttributeField[] = [];
    reader.skipWord();
    for (let left = reader.count('arrays'); left > 0; left--) {
      const name = this.#name();
      if (name === 'NULL_ARRAY') continue;
      const [components, tuples] = [reader.count('components'), reader.count('tuples')];
      fields.push(...this.#named(name, reader.word(), tuples, components));
    }
    return fields;
  }

  #named(name: string, type: string, tuples: number, components: number, role?: StoredField['role']): AttributeField[] {
    const count = tuples * components;
    if (!/^(bit|(utf8_)?string|variant)$/i.test(type)) {
      const array = this.numbers(type, count, components);
      return components > 0 ? [{ ...array, name, components, role }] : [];
    }
    this.#reader.skipLine();
    if (type.toLowerCase() === 'bit') this.#skip(count, 1 / 8);
    else for (let i = 0; i < count; i++) this.#skipString(this.#isBinary && type.toLowerCase() !== 'variant');
    this.#skipMetadata(components);
    return [];
  }

  #skip(count: number, bytesEach: number): void {
    const reader = this.#reader;
    reader.expect(this.#isBinary ? count * bytesEach : 2 * count - 1, `${count} values`);
    if (this.#isBinary) reader.skip(Math.ceil(count * bytesEach));
    else for (let i = 0; i < count; i++) reader.number();
  }

  /** A binary string follows its length, whose two top bits say whether that has 8, 4, 2 or 1 bytes. */
  #skipString(isBinary: boolean): void {
    const reader = this.#reader;
    reader.need(1);
    if (!isBinary) return reader.skipLine();
    const [first, ...rest] = reader.take(8 >> (reader.bytes[reader.at] >> 6));
    this.#skip(
      rest.reduce((length, byte) => length * 256 + byte, first & 63),
      1,
    );
  }

  /** Metadata ends at a blank line, but a component with no name is a blank line too. */
  #skipMetadata(components: number): void {
    const reader = this.#reader;
    if (!this.skipWord('metadata')) return;
    reader.skipLine();
    for (let line; (line = reader.restOfLine()) !== ''; reader.skipLine()) {
      if (line === 'COMPONENT_NAMES') for (let i = 0; i < components && reader.has(1); i++) reader.skipLine();
    }
  }
}
