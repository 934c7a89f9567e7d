import type { SourceLocation } from './model.ts';

export interface ConfigToken extends SourceLocation {
  kind: 'header' | 'word' | 'number' | 'string' | 'char' | 'bracket' | 'end';
  /** Without its quotes. */
  text: string;
  /** For a keyword, the whole word that starts with it. */
  spelling?: string;
  /** Text just before it that starts no token. Equalizer passes over such text, and real files rely on that. */
  skipped?: SourceLocation & { text: string };
}

const BLANK = /[ \t\r\uFEFF]+|#(?!Equalizer(?![^\s\d.]))[^\n]*|\/\/[^\n]*/y;
const WORD = /(?:2D|[\p{L}_])[\p{L}\p{N}_]{0,64}/uy;
const PATTERNS: [ConfigToken['kind'], RegExp][] = [
  ['bracket', /[{}[\]()]/y],
  ['string', /"([^"\n]*)"/y],
  ['number', /(?!2D)[+-]?(?:\d+\.?\d*|\.\d+)/y],
  ['char', /'([^\n])'/y],
  ['header', /#Equalizer/y],
];

/** Splits a config into tokens, one at a time. */
export class ConfigScanner {
  readonly #text: string;
  readonly #keywords: ReadonlySet<string>;
  readonly #keywordLengthMax: number;
  #offset = 0;
  #line = 1;
  #lineStart = 0;

  constructor(text: string, keywords: ReadonlySet<string>) {
    this.#text = text.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');
    this.#keywords = keywords;
    this.#keywordLengthMax = Math.max(...[...keywords].map(({ length }) => length));
  }

  next(): ConfigToken {
    let skipped: ConfigToken['skipped'];
    for (;;) {
      this.#passBlanks();
      const [start, line, column] = [this.#offset, this.#line, this.#offset - this.#lineStart + 1];
      const token = this.#token();
      if (token) return { kind: token[0], text: token[1], spelling: token[2], line, column, skipped };
      if (!this.#match(WORD)) this.#offset++;
      skipped ??= { text: this.#text.slice(start, this.#offset), line, column };
    }
  }

  #token(): [kind: ConfigToken['kind'], text: string, spelling?: string] | undefined {
    if (this.#offset >= this.#text.length) return ['end', ''];
    for (const [kind, pattern] of PATTERNS) {
      const match = this.#match(pattern);
      if (match) return [kind, match[1] ?? match[0]];
    }
    // The longest keyword that starts here wins, so `buffers` is `buffer` and a stray letter.
    const start = this.#offset;
    const word = this.#match(WORD)?.[0] ?? '';
    let length = Math.min(word.length, this.#keywordLengthMax);
    while (length > 0 && !this.#keywords.has(word.slice(0, length))) length--;
    this.#offset = start + length;
    return length > 0 ? ['word', word.slice(0, length), word] : undefined;
  }

  #passBlanks(): void {
    do {
      while (this.#text[this.#offset] === '\n') [this.#line, this.#lineStart] = [this.#line + 1, ++this.#offset];
    } while (this.#match(BLANK));
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#offset;
    const match = pattern.exec(this.#text);
    if (match) this.#offset = pattern.lastIndex;
    return match;
  }
}
