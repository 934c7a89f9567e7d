// Words, numbers and lines, read straight from a file's bytes: making a string of each would take ten times as long.
import { quote, ByteReader, type FilePosition } from './byte-reader.ts';

const LF = 10;
const CR = 13;
const SPACE = 32;
const HASH = 35;
const PLUS = 43;
const MINUS = 45;
const POINT = 46;
const SLASH = 47;
const ZERO = 48;
const BACKSLASH = 92;
const LOWER_E = 101;
const LOWER_CASE_BIT = 32;
const BYTE_ORDER_MARK = '\xef\xbb\xbf';
/** Enough for any double that is printed in full with "%f". */
const WORD_BYTES_MAX = 512;
const LINE_BYTES_MAX = 1 << 16;
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Like `Number`, but it knows how C libraries print values that are not finite, and gives undefined for the rest. */
export function parseNumber(word: string): number | undefined {
  if (/^[-+]?(\d+\.?\d*|\.\d+)([ed][-+]?\d+)?$/i.test(word)) return Number(word.replace(/d/i, 'e'));
  if (/^[-+]?(nan(\(\w*\))?|1\.#(qnan|snan|ind)\d*)$/i.test(word)) return NaN;
  if (/^[-+]?(inf(inity)?|1\.#inf\d*)$/i.test(word)) return word.startsWith('-') ? -Infinity : Infinity;
  return undefined;
}

export function notANumber(word: string): string {
  const advice = /\d,/.test(word) ? ' (write decimals with a point, and separate numbers with spaces)' : '';
  return `expected a number, but found ${quote(word)}${advice}`;
}

export class TextReader extends ByteReader {
  constructor(place: FilePosition) {
    super(place);
    if (place.offset > 0 || place.line === 0) return;
    if (this.peek(3) === BYTE_ORDER_MARK) this.skip(3);
  }

  /** The next byte of this line that is not blank, which stays unread; -1 at the end of the line. */
  nextOnLine(): number {
    for (;;) {
      if (this.end - this.at < WORD_BYTES_MAX && !this.has(WORD_BYTES_MAX) && this.at >= this.end) return -1;
      const byte = this.bytes[this.at];
      if (byte === LF || byte === CR) return -1;
      if (byte === BACKSLASH && (this.bytes[this.at + 1] === LF || this.bytes[this.at + 1] === CR)) this.skipLine();
      else if (byte > SPACE) return byte;
      else this.at++;
    }
  }

  /** Whether this line has more than blanks and a `#` comment left. */
  moreOnLine(): boolean {
    const byte = this.nextOnLine();
    return byte >= 0 && byte !== HASH;
  }

  /** Moves to the next word on any line, and says whether there is one. */
  more(): boolean {
    while (!this.moreOnLine()) {
      if (this.at >= this.end) return false;
      this.skipLine();
    }
    return true;
  }

  /** Moves past the end of this line, which is LF, CRLF or CR. */
  skipLine(): void {
    const { bytes } = this;
    while (this.has(1)) {
      let { at } = this;
      const { end } = this;
      while (at < end && bytes[at] !== LF && bytes[at] !== CR) at++;
      this.at = at;
      if (at === end) continue;
      const isCrLf = bytes[at] === CR && this.has(2) && bytes[this.at + 1] === LF;
      this.at += isCrLf ? 2 : 1;
      if (this.line > 0) this.line++;
      return;
    }
  }

  /** The rest of this line, trimmed. The line's end stays unread. */
  restOfLine(): string {
    this.has(LINE_BYTES_MAX);
    const start = this.at;
    while (this.at < this.end && this.bytes[this.at] !== LF && this.bytes[this.at] !== CR) {
      if (++this.at - start >= LINE_BYTES_MAX) throw this.error(`a line is over ${LINE_BYTES_MAX} bytes long`);
    }
    return this.bytes.toString('utf8', start, this.at).trim();
  }

  /** The next word on any line; empty at the end of the file. */
  word(): string {
    if (!this.more()) return '';
    const start = this.at;
    this.#moveOverWord();
    return this.bytes.toString('utf8', start, this.at);
  }

  skipWord(): void {
    if (this.more()) this.#moveOverWord();
  }

  /** Moves past this lower-case word if it comes next, in any case, and says whether it did. Call `more` first. */
  skipKeyword(keyword: string): boolean {
    const { bytes, at } = this;
    for (let i = 0; i < keyword.length; i++)
      if ((bytes[at + i] | LOWER_CASE_BIT) !== keyword.charCodeAt(i)) return false;
    if (bytes[at + keyword.length] > SPACE) return false;
    this.at += keyword.length;
    return true;
  }

  /**
   * The next number on any line. It ends at a blank, or at a mark that OBJ or XML may put straight after it. With
   * `mayTouch`, the minus sign of the next number ends it too.
   */
  number(mayTouch = false): number {
    if (!this.more()) throw this.error('the file is cut off');
    const { bytes } = this;
    let { at } = this;
    const sign = bytes[at] === MINUS ? -1 : 1;
    if (sign < 0 || bytes[at] === PLUS) at++;
    const first = at;
    let digits = 0;
    let digit: number;
    for (; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) digits = digits * 10 + digit;
    let count = at - first;
    let power = 0;
    if (bytes[at] === POINT) {
      for (at++; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++, power--) digits = digits * 10 + digit;
      count -= power;
    }
    if ((bytes[at] | LOWER_CASE_BIT) === LOWER_E) {
      const exponentSign = bytes[++at] === MINUS ? -1 : 1;
      if (exponentSign < 0 || bytes[at] === PLUS) at++;
      const exponentStart = at;
      let exponent = 0;
      for (; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) exponent = exponent * 10 + digit;
      if (at === exponentStart) return this.#unusualNumber(mayTouch);
      power += exponentSign * exponent;
    }
    const isPlain = count > 0 && count < 25 && Math.abs(power) < POWERS_OF_TEN.length;
    const isEnded = bytes[at] <= SPACE || bytes[at] === SLASH || (mayTouch && bytes[at] === MINUS);
    if (!isPlain || !isEnded) return this.#unusualNumber(mayTouch);
    this.at = at;
    return sign * (power < 0 ? digits / POWERS_OF_TEN[-power] : digits * POWERS_OF_TEN[power]);
  }

  numberOnLine(): number {
    if (!this.moreOnLine()) throw this.error(this.has(1) ? 'the line has too few numbers' : 'the file is cut off');
    return this.number();
  }

  /** The next number, which must be a count of `what`. */
  count(what: string): number {
    const value = this.number();
    if (!Number.isSafeInteger(value) || value < 0) throw this.error(`${value} is not a number of ${what}`);
    return value;
  }

  /** The number after a slash, as in OBJ's `1/2/3` and `1//3`; 0 if either is absent. */
  indexAfterSlash(): number {
    if (this.bytes[this.at] !== SLASH) return 0;
    const next = this.bytes[++this.at];
    return next > SPACE && next !== SLASH ? this.number() : 0;
  }

  /** Refuses text that Windows saved as "Unicode", of which no keyword would be recognised. */
  refuseUtf16(): void {
    if (/^(\xff\xfe|\xfe\xff)/.test(this.peek(2))) throw this.error('the text is UTF-16; save it as UTF-8');
  }

  #moveOverWord(): void {
    const limit = this.at + WORD_BYTES_MAX;
    while (this.bytes[this.at] > SPACE && this.at < limit) this.at++;
  }

  #unusualNumber(mayTouch: boolean): number {
    const start = this.at;
    const word = this.word();
    const [text] = word.split(mayTouch ? /(?<=\d)-/ : /<|(?<!\.)#/);
    const value = parseNumber(text);
    if (value === undefined) throw this.error(notANumber(word));
    this.at = start + text.length;
    return value;
  }
}
