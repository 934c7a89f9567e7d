import { getOrInsert } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { quote, errorAt, type FilePosition } from '../io/byte-reader.ts';
import { notANumber, parseNumber, type TextReader } from '../io/text-reader.ts';

/** Comments, key/value pairs and the free text of `content` say nothing about the samples, and may be of any length. */
const IGNORED_LINE = /^(#|content:|[^\r\n]*:=)/;
/** The exception: 3D Slicer says in these pairs where each segment of a segmentation is stored. */
const SEGMENT_PAIR = /^Segment(\d+)_(?:(Layer|LabelValue):=(\d+))?/;
const KEY_BYTES_MAX = 1024;

export interface NrrdSegment {
  layer: number;
  label: number;
}

/** The fields of a NRRD header. Their names may be written with or without spaces, in any case. */
export class NrrdHeader {
  /** The names that follow `data file: LIST`. */
  readonly listedFiles: string[] = [];
  /** By their numbers. */
  readonly segments = new Map<number, NrrdSegment>();
  /** Just after the blank line that ends the header. */
  readonly end: FilePosition;
  readonly #path: string;
  readonly #fields = new Map<string, { value: string; position: FilePosition }>();

  constructor(reader: TextReader) {
    this.#path = reader.path;
    reader.refuseUtf16();
    if (!reader.word().startsWith('NRRD')) {
      throw reader.error('this is not a NRRD file: it does not start with "NRRD"');
    }
    do reader.skipLine();
    while (this.#readLine(reader));
    reader.skipLine();
    this.end = reader.position;
  }

  text(name: string): string | undefined {
    return this.#fields.get(normalizeName(name))?.value;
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
      if (!item.startsWith('(') || parts.length > 4) throw this.error(name, `${quote(item)} is not a vector`);
      const vector = parts.map((part) => this.#number(name, part.trim()));
      return vector.every(Number.isNaN) ? undefined : vector;
    });
  }

  error(name: string, cause: string): InputError {
    const field = this.#fields.get(normalizeName(name));
    return field ? errorAt(field.position, `${name}: ${cause}`) : new InputError(`${this.#path}: ${name}: ${cause}`);
  }

  /** Returns false at the blank line. */
  #readLine(reader: TextReader): boolean {
    const isListing = /^LIST\b/.test(this.text('data file') ?? '');
    const start = reader.peek(KEY_BYTES_MAX);
    if (!isListing && IGNORED_LINE.test(start)) {
      this.#noteSegment(start);
      return true;
    }
    const line = reader.restOfLine();
    if (line === '') return false;
    const [, name, value] = /^([^:]*):(.*)$/.exec(line) ?? [];
    if (isListing) this.listedFiles.push(line);
    else if (name !== undefined)
      this.#fields.set(normalizeName(name), { value: value.trim(), position: reader.position });
    else if (!line.startsWith('#')) throw reader.error(`expected "field: value", but found ${quote(line)}`);
    return true;
  }

  /** In older files, which have neither key, each segment is the ones of a layer of its own. */
  #noteSegment(line: string): void {
    const [, number, key, value] = SEGMENT_PAIR.exec(line) ?? [];
    if (number === undefined) return;
    const segment = getOrInsert(this.segments, Number(number), () => ({ layer: Number(number), label: 1 }));
    if (key) segment[key === 'Layer' ? 'layer' : 'label'] = Number(value);
  }

  #number(name: string, word: string): number {
    const value = parseNumber(word);
    if (value === undefined) throw this.error(name, notANumber(word));
    return value;
  }
}

const normalizeName = (name: string): string => name.replaceAll(' ', '').toLowerCase();
