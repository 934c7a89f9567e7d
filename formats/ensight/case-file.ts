// An EnSight case file, which names the geometry and variable files of each time step.
import { InputError } from '../../common/errors.ts';
import { errorAt, fileStart, quote, withReader, type FilePosition } from '../io/byte-reader.ts';
import { readWholeFile, type SideFiles } from '../io/side-files.ts';
import { notANumber, parseNumber, TextReader } from '../io/text-reader.ts';
import type { DataArray } from '../types.ts';

const CASE_BYTES_MAX = 1 << 26;
const COMPONENTS = new Map([
  ['scalar', 1],
  ['vector', 3],
  ['tensor symm', 6],
  ['tensor asym', 9],
]);

/** A name in which asterisks stand for a number, and the ids of the time set and file set that give the numbers. */
export interface FileSeries {
  file: string;
  timeSet?: number;
  fileSet?: number;
}

/** A file, and which `BEGIN TIME STEP` in it is meant if it holds several steps. */
export interface StepFile {
  path: string;
  section?: number;
}

interface Statement {
  /** In lower case, with single spaces. */
  key: string;
  words: string[];
  position: FilePosition;
}

interface TimeSet {
  times: number[];
  /** The number that stands for the asterisks at each step. */
  numbers: number[];
}

const splitWords = (text: string): string[] =>
  Array.from(text.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word);

/** A line without a colon continues a list of numbers, or else is a section's title. */
function readStatements(reader: TextReader): Statement[] {
  reader.refuseUtf16();
  if (reader.size > CASE_BYTES_MAX) throw reader.error(`a case file may have at most ${CASE_BYTES_MAX >> 20} MB`);
  const statements: Statement[] = [];
  for (const [index, raw] of reader
    .take(reader.remaining)
    .toString()
    .split(/\r\n?|\n/)
    .entries()) {
    const line = raw.replace(/(^|\s)#.*/, '').trim();
    const colon = line.indexOf(':');
    const key = splitWords(line.slice(0, colon).toLowerCase()).join(' ');
    const position = { path: reader.path, offset: 0, line: index + 1 };
    if (colon >= 0) statements.push({ key, words: splitWords(line.slice(colon + 1)), position });
    else if (/^[-+.\d]/.test(line)) for (const word of splitWords(line)) statements.at(-1)?.words.push(word);
  }
  return statements;
}

function parseNumbers({ words, position }: Statement): number[] {
  return words.map((word) => {
    const value = parseNumber(word);
    if (value === undefined || !Number.isFinite(value)) throw errorAt(position, notANumber(word));
    return value;
  });
}

/** `[time set] [file set]`, and then `count` words, of which the last names the files. */
function parseSeries({ words, position }: Statement, count: number): FileSeries & { name: string } {
  let ids = 0;
  while (ids < 2 && ids < words.length - count && /^\d+$/.test(words[ids])) ids++;
  if (words.length < count) throw errorAt(position, 'the line names no file');
  const [timeSet, fileSet] = words.slice(0, ids).map(Number);
  return { timeSet, fileSet, name: words[ids], file: words.slice(ids + count - 1).join(' ') };
}

export class CaseFile {
  readonly geometry: FileSeries;
  /** Set if only this step's geometry file has the elements, and the others have just coordinates. */
  readonly connectivityStep?: number;
  readonly variables: (DataArray & FileSeries)[] = [];
  /** The kinds of content that it has and that are not read. */
  readonly unread = new Set<string>();
  readonly times: number[];
  readonly #path: string;
  readonly #sideFiles: SideFiles;
  readonly #timeSets = new Map<number, TimeSet>();
  readonly #fileSets = new Map<number, { number?: number; steps: number }[]>();

  static async read(path: string, sideFiles: SideFiles): Promise<CaseFile> {
    return new CaseFile(path, await withReader(new TextReader(fileStart(path)), readStatements), sideFiles);
  }

  private constructor(path: string, statements: Statement[], sideFiles: SideFiles) {
    this.#path = path;
    this.#sideFiles = sideFiles;
    const type = statements.find(({ key }) => key === 'type')?.words.join(' ') ?? '';
    if (type.toLowerCase() !== 'ensight gold') {
      throw new InputError(`${path}: its type is ${quote(type)}, and only "ensight gold" is read`);
    }
    const model = statements.find(({ key }) => key === 'model');
    if (model === undefined) throw new InputError(`${path}: it is cut off, or has no "model:" line`);
    const flag = model.words.findIndex((word) => /^change_coords_only$/i.test(word));
    this.geometry = parseSeries({ ...model, words: flag < 0 ? model.words : model.words.slice(0, flag) }, 1);
    if (flag >= 0) this.connectivityStep = Number(model.words[flag + 1] ?? 0);

    const isSetStart = ({ key }: Statement) => key === 'time set' || key === 'file set';
    for (const [at, statement] of statements.entries()) {
      if (/ per .*(node|element)$|^measured$/.test(statement.key)) this.#addVariable(statement);
      if (!isSetStart(statement)) continue;
      const end = statements.findIndex((later, index) => index > at && isSetStart(later));
      const [id, members] = [Number(statement.words[0]), statements.slice(at, end < 0 ? undefined : end)];
      if (statement.key === 'time set') this.#timeSets.set(id, this.#parseTimeSet(members));
      else this.#addFileSet(id, members);
    }
    const used = new Set([this.geometry, ...this.variables].flatMap((series) => this.#findTimeSet(series) ?? []));
    const times = [...used].flatMap((set) => set.times);
    this.times = used.size > 1 ? [...new Set(times)].sort((a, b) => a - b) : times;
  }

  /** A series with other times than the film's shows its last step that is not later, or else its first. */
  findStep(series: FileSeries, step: number): number {
    const [times, now] = [this.#findTimeSet(series)?.times ?? [], this.times[step]];
    return times[step] === now
      ? step
      : Math.max(
          0,
          times.findLastIndex((time) => time <= now),
        );
  }

  /** `step` counts the series' own steps. */
  findFile(series: FileSeries, step: number, what: string): StepFile {
    let number = this.#findTimeSet(series)?.numbers[step];
    let section: number | undefined;
    for (const file of this.#fileSets.get(series.fileSet ?? NaN) ?? []) {
      [number, section] = [file.number, section ?? step];
      if (section < file.steps) break;
      section -= file.steps;
    }
    if (number === undefined && series.file.includes('*')) {
      throw new InputError(`${this.#path}: it gives no file number for ${quote(series.file)} at step ${step}`);
    }
    const name = series.file.replace(/\*+/g, (stars) => `${number}`.padStart(stars.length, '0'));
    return { path: this.#sideFiles.require(name, what), section };
  }

  #findTimeSet({ file, timeSet }: FileSeries): TimeSet | undefined {
    if (timeSet !== undefined) return this.#timeSets.get(timeSet);
    return file.includes('*') ? [...this.#timeSets.values()][0] : undefined;
  }

  #addVariable(statement: Statement): void {
    const [kind, place] = statement.key.split(' per ');
    const components = COMPONENTS.get(kind);
    if (components === undefined || place.startsWith('measured')) {
      this.unread.add(kind.startsWith('complex') ? 'complex variables' : 'measured particles');
    } else this.variables.push({ ...parseSeries(statement, 2), on: place === 'node' ? 'points' : 'cells', components });
  }

  #parseTimeSet(members: Statement[]): TimeSet {
    const numbers = (wanted: string): number[] | undefined => {
      const [given, inFile] = [wanted, `${wanted} file`].map((name) => members.find(({ key }) => key === name));
      if (inFile === undefined) return given && parseNumbers(given);
      const text = readWholeFile(this.#sideFiles.require(inFile.words.join(' '), `${wanted} file`)).toString();
      return parseNumbers({ ...inFile, words: splitWords(text) });
    };
    const values = numbers('time values') ?? [];
    const [count = values.length] = numbers('number of steps') ?? [];
    if (count < 1 || values.length < count) {
      throw errorAt(members[0].position, `the time set is cut off: it has ${values.length} times for ${count} steps`);
    }
    const [[start] = [], [increment = 1] = []] = [numbers('filename start number'), numbers('filename increment')];
    const times = values.slice(0, count);
    const counted = start === undefined ? [] : times.map((_, step) => start + step * increment);
    return { times, numbers: numbers('filename numbers') ?? counted };
  }

  #addFileSet(id: number, members: Statement[]): void {
    const files = members.flatMap((statement, at) => {
      if (statement.key !== 'number of steps') return [];
      const number = members[at - 1].key === 'filename index' ? parseNumbers(members[at - 1])[0] : undefined;
      return { number, steps: parseNumbers(statement)[0] };
    });
    this.#fileSets.set(id, files);
  }
}
