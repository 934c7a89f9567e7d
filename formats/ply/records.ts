// Reads the records of one PLY element, in any encoding.
import { byteSize, numberAt, type NumberType } from '../io/numbers.ts';
import { quote, WINDOW_BYTES } from '../io/byte-reader.ts';
import type { TextReader } from '../io/text-reader.ts';
import { minRecordBytes, type PlyElement, type PlyEncoding } from './header.ts';

export const BATCH_RECORDS = 1 << 14;

export class PlyRecordReader {
  readonly source: TextReader;
  readonly element: PlyElement;
  readonly isText: boolean;
  readonly littleEndian: boolean;
  /** The single values of the record last read by `next`, by property. */
  readonly values: Float64Array;
  /** Its lists, by property. Each is as long as its entry in `values` says. */
  readonly lists: number[][];
  left: number;

  constructor(source: TextReader, element: PlyElement, encoding: PlyEncoding) {
    const { name, count, properties } = element;
    this.source = source;
    this.element = element;
    this.isText = encoding === 'ascii';
    this.littleEndian = encoding === 'binary_little_endian';
    this.values = new Float64Array(properties.length);
    this.lists = properties.map(() => []);
    this.left = properties.length > 0 ? count : 0;
    const recordBytes = this.isText ? 2 * properties.length : minRecordBytes(properties);
    source.expect(count * recordBytes, `${count} ${quote(name)} elements`);
  }

  next(): void {
    const { properties } = this.element;
    for (let place = 0; place < properties.length; place++) {
      const { type, lengthType } = properties[place];
      const value = (this.values[place] = this.#value(lengthType ?? type));
      if (lengthType === undefined) continue;
      if (value >>> 0 !== value) throw this.source.error(`${value} is not the length of a list`);
      if (value > 4) this.source.expect(value * (this.isText ? 2 : byteSize(type)), `a list of ${value} values`);
      for (let i = 0; i < value; i++) this.lists[place][i] = this.#value(type);
    }
    if (this.isText && this.source.moreOnLine()) {
      throw this.source.error(`the values here do not match what the header says of ${quote(this.element.name)}`);
    }
    this.left--;
  }

  /** The rest of the element in batches, with a column for each of these properties. Batches share their memory. */
  *columns(places: number[]): Generator<{ count: number; columns: Float64Array[] }> {
    const { properties } = this.element;
    const stride = minRecordBytes(properties);
    const isUniform = !this.isText && stride <= WINDOW_BYTES && properties.every(({ lengthType }) => !lengthType);
    const most = Math.min(this.left, BATCH_RECORDS, isUniform ? Math.floor(WINDOW_BYTES / stride) : Infinity);
    const columns = places.map(() => new Float64Array(most));
    while (this.left > 0) {
      const count = Math.min(this.left, most);
      if (isUniform) this.#readUniform(count, stride, places, columns);
      else this.#readEach(count, places, columns);
      yield { count, columns };
    }
  }

  #readEach(count: number, places: number[], columns: Float64Array[]): void {
    for (let i = 0; i < count; i++) {
      this.next();
      for (let k = 0; k < places.length; k++) columns[k][i] = this.values[places[k]];
    }
  }

  #readUniform(count: number, stride: number, places: number[], columns: Float64Array[]): void {
    const { source, littleEndian } = this;
    const { view } = source;
    const { properties } = this.element;
    source.need(count * stride);
    for (const [k, column] of columns.entries()) {
      const { type } = properties[places[k]];
      const at = source.at + minRecordBytes(properties.slice(0, places[k]));
      for (let i = 0; i < count; i++) column[i] = numberAt(view, at + i * stride, type, littleEndian);
    }
    source.skip(count * stride);
    this.left -= count;
  }

  #value(type: NumberType): number {
    const { source } = this;
    if (this.isText) return source.number();
    const size = byteSize(type);
    source.need(size);
    source.at += size;
    return numberAt(source.view, source.at - size, type, this.littleEndian);
  }
}
