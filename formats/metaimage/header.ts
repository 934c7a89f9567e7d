import { InputError } from '../../common/errors.ts';
import { errorAt, quote, type FilePosition } from '../io/byte-reader.ts';
import { notANumber, parseNumber, type TextReader } from '../io/text-reader.ts';

const LINES_MAX = 100_000;

/** The `Key = value` lines of a MetaImage header. Where a method takes several keys, they are synonyms. */
export class MetaImageHeader {
  readonly path: string;
  /** What follows the last line: the samples, or a list of their files. */
  readonly end: FilePosition;
  readonly #fields = new Map<string, { value: string; position: FilePosition }>();

  constructor(reader: TextReader) {
    this.path = reader.path;
    reader.refuseUtf16();
    while (!this.#fields.has('elementdatafile')) {
      if (!reader.more()) throw reader.error('the header is cut off, or has no "ElementDataFile"');
      const { position } = reader;
      const line = reader.restOfLine();
      const equals = line.indexOf('=');
      // The line is not quoted, since a header may hold a patient's details.
      if (equals < 0 || position.line > LINES_MAX) throw reader.error('expected a line of the form "Key = value"');
      this.#fields.set(line.slice(0, equals).trim().toLowerCase(), { value: line.slice(equals + 1).trim(), position });
      reader.skipLine();
    }
    this.end = reader.position;
  }

  text(key: string): string | undefined {
    return this.#fields.get(key.toLowerCase())?.value || undefined;
  }

  required(key: string): string {
    const value = this.text(key);
    if (value === undefined) throw new InputError(`${this.path}: the header has no "${key}"`);
    return value;
  }

  flag(...keys: string[]): boolean | undefined {
    const key = keys.find((each) => this.text(each) !== undefined);
    if (key === undefined) return undefined;
    const value = this.required(key);
    if (!/^(t(rue)?|f(alse)?|[01])$/i.test(value)) throw this.error(key, `expected True or False, not ${quote(value)}`);
    return /^[t1]/i.test(value);
  }

  /** The first `count` numbers of a value, which must have that many. */
  numbers(count: number, ...keys: string[]): number[] | undefined {
    const key = keys.find((each) => this.text(each) !== undefined);
    if (key === undefined) return undefined;
    const words = this.required(key).split(/\s+/);
    if (words.length < count) throw this.error(key, `expected ${count} numbers, but found ${words.length}`);
    return words.slice(0, count).map((word) => {
      const value = parseNumber(word);
      if (value === undefined) throw this.error(key, notANumber(word));
      return value;
    });
  }

  /** Whole numbers of at least `min`. */
  integers(count: number, key: string, min: number): number[] | undefined {
    const values = this.numbers(count, key);
    if (values?.some((value) => !Number.isSafeInteger(value) || value < min))
      throw this.error(key, `expected whole numbers of ${min} or more`);
    return values;
  }

  error(key: string, cause: string): InputError {
    const field = this.#fields.get(key.toLowerCase());
    return field ? errorAt(field.position, `${key}: ${cause}`) : new InputError(`${this.path}: ${key}: ${cause}`);
  }
}
