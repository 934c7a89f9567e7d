import { InputError } from '../../common/errors.ts';
import { quote, errorAt, type FilePosition } from '../io/byte-reader.ts';
import { notANumber, parseNumber, type TextReader } from '../io/text-reader.ts';

/** The fields of a NRRD header. Their names may be written with or without spaces, in any case. */
export class NrrdHeader {
  /** The names that follow `data file: LIST`. */
  readonly listedFiles: string[] = [];
  readonly #path: string;
  readonly #fields = new Map<string, { value: string; place: FilePosition }>();

  /** Leaves the source after the blank line that ends the header. */
  constructor(source: TextReader) {
    this.#path = source.path;
    source.refuseUtf16();
    if (!source.word().startsWith('NRRD')) throw source.error('this is not a NRRD file: it does not start with "NRRD"');
    source.skipLine();
    for (let line = source.restOfLine(); line !== ''; line = source.restOfLine()) {
      const [, name, isPair, value] = /^([^:]*):(=?)(.*)$/.exec(line) ?? [];
      if (/^LIST\b/.test(this.text('data file') ?? '')) this.listedFiles.push(line);
      else if (line.startsWith('#') || isPair) {
        // Comments and key/value pairs say nothing about the samples.
      } else if (name === undefined) throw source.error(`expected "field: value", but found ${quote(line)}`);
      else this.#fields.set(keyOf(name), { value: value.trim(), place: source.position });
      source.skipLine();
    }
    source.skipLine();
  }

  text(name: string): string | undefined {
    return this.#fields.get(keyOf(name))?.value;
  }

  required(name: string): string {
    const value = this.text(name);
    if (value === undefined) throw new InputError(`${this.#path}: the header is cut off, or has no "${name}" field`);
    return value;
  }

  words(name: string): string[] {
    return this.text(name)?.toLowerCase().split(/\s+/) ?? [];
  }

  numbers(name: string): number[] {
    return this.words(name).map((word) => this.#number(name, word));
  }

  /** Vectors such as `(1,0,0)`, with undefined for each `none`. */
  vectors(name: string): (number[] | undefined)[] {
    const items = this.text(name)?.match(/\([^)]*\)|\S+/g) ?? [];
    return items.map((item) => {
      if (item.toLowerCase() === 'none') return undefined;
      const parts = item.slice(1, -1).split(',');
      if (!item.startsWith('(') || parts.length > 4) throw this.refusal(name, `${quote(item)} is not a vector`);
      const vector = parts.map((part) => this.#number(name, part.trim()));
      return vector.every(Number.isNaN) ? undefined : vector;
    });
  }

  refusal(name: string, cause: string): InputError {
    const field = this.#fields.get(keyOf(name));
    return field ? errorAt(field.place, `${name}: ${cause}`) : new InputError(`${this.#path}: ${name}: ${cause}`);
  }

  #number(name: string, word: string): number {
    const value = parseNumber(word);
    if (value === undefined) throw this.refusal(name, notANumber(word));
    return value;
  }
}

const keyOf = (name: string): string => name.replaceAll(' ', '').toLowerCase();
