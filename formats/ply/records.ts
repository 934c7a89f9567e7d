// Reads the records of one PLY element, in any encoding.
import { byteSize, numberAt, type NumberType } from '../io/numbers.ts';
import { quote, WINDOW_BYTES } from '../io/byte-reader.ts';
import type { TextReader } from '../io/text-reader.ts';
import { minRecordBytes, type PlyElement, type PlyEncoding } from './header.ts';

export const BATCH_RECORDS = 1 << 14;

export class PlyRecordReader {
  readonly reader: TextReader;
  readonly element: PlyElement;
  readonly isText: boolean;
  readonly littleEndian: boolean;
  /** The single values of the record last read by `next`, by property. */
  readonly values: Float64Array;
  /** Its lists, by property. Each is as long as its entry in `values` says. */
  readonly lists: number[][];
  left: number;

  constructor(reader: TextReader, element: PlyElement, encoding: PlyEncoding) {
    const { name, count, properties } = element;
    this.reader = reader;
    this.element = element;
    this.isText = encoding === 'ascii';
    this.littleEndian = encoding === 'binary_little_endian';
    this.values = new Float64Array(properties.length);
    this.lists = properties.map(() => []);
    this.left = properties.length > 0 ? count : 0;
    const recordBytes = this.isText ? 2 * properties.length : minRecordBytes(properties);
    reader.expect(count * recordBytes, `${count} ${quote(name)} elements`);
  }

  next(): void {
    const { properties } = this.element;
    for (let propertyIndex = 0; propertyIndex < properties.length; propertyIndex++) {
      const { type, lengthType } = properties[propertyIndex];
      const value = (this.values[propertyIndex] = this.#value(lengthType ?? type));
      if (lengthType === undefined) continue;
      if (value >>> 0 !== value) throw this.reader.error(`${value} is not the length of a list`);
      if (value > 4) this.reader.expect(value * (this.isText ? 2 : byteSize(type)), `a list of ${value} values`);
      for (let i = 0; i < value; i++) this.lists[propertyIndex][i] = this.#value(type);
    }
    if (this.isText && this.reader.moreOnLine()) {
      throw this.reader.error(`the values here do not match what the header says of ${quote(this.element.name)}`);
    }
    this.left--;
  }

  /** The rest of the element in batches, with a column for each of these properties. Batches share their memory. */
  *columns(propertyIndices: number[]): Generator<{ count: number; columns: Float64Array[] }> {
    const { properties } = this.element;
    const stride = minRecordBytes(properties);
    const isUniform = !this.isText && stride <= WINDOW_BYTES && properties.every(({ lengthType }) => !lengthType);
    const most = Math.min(this.left, BATCH_RECORDS, isUniform ? Math.floor(WINDOW_BYTES / stride) : Infinity);
    const columns = propertyIndices.map(() => new Float64Array(most));
    while (this.left > 0) {
      const count = Math.min(this.left, most);
      if (isUniform) this.#readUniform(count, stride, propertyIndices, columns);
      else this.#readEach(count, propertyIndices, columns);
      yield { count, columns };
    }
  }

  #readEach(count: number, propertyIndices: number[], columns: Float64Array[]): void {
    for (let i = 0; i < count; i++) {
      this.next();
      for (let k = 0; k < propertyIndices.length; k++) columns[k][i] = this.values[propertyIndices[k]];
    }
  }

  #readUniform(count: number, stride: number, propertyIndices: number[], columns: Float64Array[]): void {
    const { reader, littleEndian } = this;
    const { view } = reader;
    const { properties } = this.element;
    reader.need(count * stride);
    for (const [k, column] of columns.entries()) {
      const { type } = properties[propertyIndices[k]];
      const at = reader.at + minRecordBytes(properties.slice(0, propertyIndices[k]));
      for (let i = 0; i < count; i++) column[i] = numberAt(view, at + i * stride, type, littleEndian);
    }
    reader.skip(count * stride);
    this.left -= count;
  }

  #value(type: NumberType): number {
    const { reader } = this;
    if (this.isText) return reader.number();
    const size = byteSize(type);
    reader.need(size);
    reader.at += size;
    return numberAt(reader.view, reader.at - size, type, this.littleEndian);
  }
}
