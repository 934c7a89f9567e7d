// A recursive-descent parser's toolbox: typed values and blocks, read from tokens. Every error says where it is and what was expected.
import { closest, distance } from 'fastest-levenshtein';
import { InputError } from '../../common/errors.ts';
import type { Vec3 } from '../../common/geometry.ts';
import {
  describeFinding,
  type Config,
  type Pair,
  type SourceLocation,
  type Granularity,
  type ConfigViewport,
} from './model.ts';
import { ConfigScanner, type ConfigToken } from './tokens.ts';

const NESTING_MAX = 64;
const NUMBER_MAX = 2 ** 32;
const WARNINGS_MAX = 20;

/** What each key of a block does to the thing that the block describes. */
export type BlockGrammar<Target> = Record<string, (target: Target, reader: ConfigReader) => unknown>;

/** An integer, or the name of a constant that Equalizer gives no small number, such as `ANAGLYPH`. */
export type AttributeValue = number | string;

const NUMBERED: Record<string, number> = { OFF: 0, ON: 1, FASTEST: 1, HORIZONTAL: 1, AUTO: -1 };
const NAMED = `NICEST PASSIVE ANAGLYPH anaglyph QUAD VERTICAL window FBO pbuffer ASYNC async DRAW_SYNC draw_sync
  LOCAL_SYNC local_sync RGBA16F RGBA32F fixed relative_to_origin relative_to_observer`.split(/\s+/);
export const ATTRIBUTE_WORDS = [...Object.keys(NUMBERED), ...NAMED, 'CORE', 'SOCKET'];

export const capitals = (words: readonly string[]): string[] => words.map((word) => word.toUpperCase());

/** Keys that are checked and then dropped, since they mean nothing offscreen. */
export const ignored = (names: string, read: (reader: ConfigReader) => unknown): BlockGrammar<unknown> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, (_: unknown, reader: ConfigReader) => read(reader)]));

/** A hint for a name that none of `named` has. Only its start is compared, since the search grows with its length. */
export function nearestHint(name: string, named: readonly { name: string }[]): string {
  const names = named.map((item) => item.name);
  return names.length > 0 ? `; the nearest is "${closest(name.slice(0, 100), names)}"` : '';
}

export class ConfigReader {
  readonly config: Config;
  /** What `global` blocks have set so far: each new block of that kind starts as a copy. */
  readonly defaults = { connection: {}, node: {}, window: {}, compound: {} };
  /** Where the key that is being read stands. */
  keyLocation: SourceLocation = { line: 1, column: 1 };
  readonly counts = { compounds: 0, drawingLeaves: 0 };
  readonly #scanner: ConfigScanner;
  #token: ConfigToken;
  #depth = 0;

  constructor(text: string, keywords: ReadonlySet<string>, config: Config) {
    this.config = config;
    this.#scanner = new ConfigScanner(text, keywords);
    this.#token = this.#scanner.next();
  }

  get location(): SourceLocation {
    return { line: this.#token.line, column: this.#token.column };
  }

  fail(message: string, location: SourceLocation = this.keyLocation): never {
    throw new InputError(describeFinding(this.config.fileName, { message, location }));
  }

  peek(kind: ConfigToken['kind'], text?: string): boolean {
    return this.#token.kind === kind && (text === undefined || this.#token.text === text);
  }

  /** Takes the next token if it is this one. */
  accept(kind: ConfigToken['kind'], text?: string): boolean {
    const seen = this.peek(kind, text);
    if (seen) this.#advance();
    return seen;
  }

  block<Target>(target: Target, keys: BlockGrammar<Target>, brackets = '{}'): Target {
    const { line } = this.location;
    this.#bracket(brackets[0]);
    if (++this.#depth > NESTING_MAX) this.fail(`blocks are nested more than ${NESTING_MAX} deep`);
    while (!this.accept('bracket', brackets[1])) {
      if (this.peek('end')) this.#expected(`"${brackets[1]}" to close the block that opens on line ${line}`);
      this.keyLocation = this.location;
      keys[this.word(Object.keys(keys))](target, this);
    }
    this.#depth--;
    return target;
  }

  word<Word extends string>(choices: readonly Word[]): Word {
    const word = choices.find((choice) => this.peek('word', choice));
    if (word === undefined) this.#expected(choices.length > 0 ? `one of ${choices.join(', ')}` : '"}"', choices);
    this.#advance();
    return word;
  }

  /** One of `choices`, which the file writes in capitals. */
  choice<Word extends string>(choices: readonly Word[]): Word {
    const words = capitals(choices);
    return choices[words.indexOf(this.word(words))];
  }

  set<Word extends string>(choices: readonly Word[]): Word[] {
    const chosen = new Set<Word>();
    this.#bracket('[');
    while (!this.accept('bracket', ']')) chosen.add(this.choice(choices));
    return choices.filter((choice) => chosen.has(choice));
  }

  string(): string {
    return this.#take('string', 'a string in double quotes, on one line');
  }

  char(): string {
    return this.#take('char', 'one character in single quotes');
  }

  float(): number {
    if (this.peek('number') && Math.abs(Number(this.#token.text)) > NUMBER_MAX)
      this.#expected(`a number no larger than ${NUMBER_MAX}`);
    return Number(this.#take('number', 'a number'));
  }

  uint(): number {
    if (!this.peek('number') || /[.-]/.test(this.#token.text)) this.#expected('a whole number, 0 or more');
    return this.float();
  }

  attribute(): AttributeValue {
    if (this.accept('word', 'CORE') || this.accept('word', 'SOCKET')) return this.uint();
    if (this.peek('number') && !this.#token.text.includes('.')) return this.float();
    if (!this.peek('word')) this.#expected('a whole number or a constant such as ON, OFF or AUTO', ATTRIBUTE_WORDS);
    const word = this.word(ATTRIBUTE_WORDS);
    return NUMBERED[word] ?? word.toUpperCase();
  }

  pair(kind: 'float' | 'uint' = 'float'): Pair {
    return this.#vector(() => [this[kind](), this[kind]()]);
  }

  vec3(): Vec3 {
    return this.#vector(() => [this.float(), this.float(), this.float()]);
  }

  viewport(kind: 'float' | 'uint' = 'float'): ConfigViewport {
    return this.#vector(() => [this[kind](), this[kind](), this[kind](), this[kind]()]);
  }

  step(): Granularity {
    return this.peek('bracket', '[') ? this.pair('uint') : this.float();
  }

  /** Reads a reference: a name, which is looked up in `named`, or an index into `counted`. */
  lookUp<Item extends { name: string }>(what: string, named: readonly Item[], counted?: readonly Item[]): Item {
    const { location } = this;
    if (counted && this.peek('number')) {
      const index = this.uint();
      return counted[index] ?? this.fail(`there is no ${what} ${index}: ${counted.length} declared so far`, location);
    }
    const name = this.#take('string', `the ${what}'s name in double quotes${counted ? ', or its index' : ''}`);
    const found = named.find((item) => item.name === name);
    if (found) return found;
    const hint = nearestHint(name, named);
    return this.fail(`no ${what} named "${name}" has been declared${hint}`, location);
  }

  end(): void {
    this.#take('end', 'the end of the file');
  }

  #vector<Vector>(read: () => Vector): Vector {
    this.#bracket('[');
    const vector = read();
    this.#bracket(']');
    return vector;
  }

  #bracket(text: string): void {
    if (!this.accept('bracket', text)) this.#expected(`"${text}"`);
  }

  #take(kind: ConfigToken['kind'], expectation: string): string {
    if (!this.peek(kind)) this.#expected(expectation);
    return this.#advance();
  }

  #advance(): string {
    const { text, skipped } = this.#token;
    if (skipped && this.config.warnings.length < WARNINGS_MAX) {
      const message = `${quoted(skipped.text)} means nothing here and is skipped`;
      this.config.warnings.push({ severity: 'warning', message, location: skipped });
    }
    this.#token = this.#scanner.next();
    return text;
  }

  /** If text was skipped just before the unexpected token, that is the likelier mistake, so the error names it. */
  #expected(expectation: string, words: readonly string[] = []): never {
    const { skipped, spelling, text } = this.#token;
    const found = skipped ?? { ...this.location, text: spelling ?? text };
    const near = words.find((word) => distance(word.toLowerCase(), found.text.toLowerCase()) <= word.length / 3);
    const what = !skipped && this.peek('end') ? 'the end of the file' : quoted(found.text);
    if (near) this.fail(`found ${what}, expected a keyword; did you mean "${near}"?`, found);
    return this.fail(`found ${what}, expected ${expectation}`, found);
  }
}

const quoted = (text: string): string => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);
