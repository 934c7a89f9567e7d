// The adaptive arithmetic coder of LAZ, as far as a file's chunk table needs it. The library that decodes the points
// does not expose its own. Every constant here is fixed by the format.
import { sum } from '../../common/collections.ts';

const SYMBOL_PRECISION_BITS = 15;
const BIT_PRECISION_BITS = 13;
/** The decoder reads another byte whenever its interval has become shorter than this. */
const INTERVAL_MIN = 2 ** 24;
/** Of a difference, only so many leading bits are modelled. The rest are stored as they are. */
const MODELLED_BITS_MAX = 8;

/** The probabilities of some symbols, which follow how often each has been seen. */
export class SymbolModel {
  /** For each symbol, the probability of all lower symbols together, out of 2¹⁵. */
  readonly cumulative: number[] = [];
  #counts: number[];
  #period: number;
  #untilUpdate: number;

  constructor(symbols: number) {
    this.#counts = Array<number>(symbols).fill(1);
    this.#untilUpdate = this.#period = (symbols + 6) >> 1;
    this.#recompute();
  }

  record(symbol: number): void {
    this.#counts[symbol]++;
    if (--this.#untilUpdate > 0) return;
    if (sum(this.#counts) > 2 ** SYMBOL_PRECISION_BITS) this.#counts = this.#counts.map((count) => (count + 1) >> 1);
    this.#recompute();
    this.#untilUpdate = this.#period = Math.min((5 * this.#period) >> 2, 8 * (this.#counts.length + 6));
  }

  #recompute(): void {
    const scale = Math.floor(2 ** 31 / sum(this.#counts));
    let below = 0;
    for (const [symbol, count] of this.#counts.entries()) {
      this.cumulative[symbol] = (scale * below) >>> (31 - SYMBOL_PRECISION_BITS);
      below += count;
    }
  }
}

/** The same for one bit, which the format updates by other rules. */
export class BitModel {
  /** Out of 2¹³. */
  zeroProbability = 2 ** (BIT_PRECISION_BITS - 1);
  #zeros = 1;
  #total = 2;
  #period = 4;
  #untilUpdate = 4;

  record(bit: number): void {
    if (bit === 0) this.#zeros++;
    if (--this.#untilUpdate > 0) return;
    this.#total += this.#period;
    if (this.#total > 2 ** BIT_PRECISION_BITS) {
      this.#zeros = (this.#zeros + 1) >> 1;
      this.#total = Math.max((this.#total + 1) >> 1, this.#zeros + 1);
    }
    this.zeroProbability = (this.#zeros * Math.floor(2 ** 31 / this.#total)) >>> (31 - BIT_PRECISION_BITS);
    this.#untilUpdate = this.#period = Math.min((5 * this.#period) >> 2, 64);
  }
}

/** Decodes 32-bit integers, each stored as its difference from a prediction. */
export class IntegerDecoder {
  readonly #bytes: Uint8Array;
  #at = 0;
  #value = 0;
  #interval = 2 ** 32 - 1;
  /** For how many bits a difference has: one model for each of the two contexts. */
  readonly #widthModels = [new SymbolModel(33), new SymbolModel(33)];
  readonly #zeroOrOne = new BitModel();
  /** For the leading bits of a difference, by its width. */
  readonly #differenceModels = Array.from(
    { length: 32 },
    (_, width) => new SymbolModel(2 ** Math.min(width, MODELLED_BITS_MAX)),
  );

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    while (this.#at < 4) this.#shiftInByte();
  }

  next(prediction: number, context: 0 | 1): number {
    const width = this.#symbol(this.#widthModels[context]);
    if (width === 0) return prediction + this.#bit(this.#zeroOrOne);
    if (width === 32) return prediction - 2 ** 31;
    const rawBits = Math.max(width - MODELLED_BITS_MAX, 0);
    const code = this.#symbol(this.#differenceModels[width]) * 2 ** rawBits + this.#raw(rawBits);
    return prediction + (code >= 2 ** (width - 1) ? code + 1 : code + 1 - 2 ** width);
  }

  #symbol(model: SymbolModel): number {
    const unit = this.#interval >>> SYMBOL_PRECISION_BITS;
    const symbol = model.cumulative.findLastIndex((below) => below * unit <= this.#value);
    const above = model.cumulative.at(symbol + 1);
    this.#narrow(model.cumulative[symbol] * unit, above === undefined ? this.#interval : above * unit);
    model.record(symbol);
    return symbol;
  }

  #bit(model: BitModel): number {
    const split = model.zeroProbability * (this.#interval >>> BIT_PRECISION_BITS);
    const bit = this.#value < split ? 0 : 1;
    if (bit === 0) this.#narrow(0, split);
    else this.#narrow(split, this.#interval);
    model.record(bit);
    return bit;
  }

  #raw(bits: number): number {
    if (bits > 19) return this.#raw(16) + this.#raw(bits - 16) * 2 ** 16;
    const unit = this.#interval >>> bits;
    const number = Math.floor(this.#value / unit);
    this.#narrow(number * unit, (number + 1) * unit);
    return number;
  }

  #narrow(start: number, end: number): void {
    this.#value -= start;
    for (this.#interval = end - start; this.#interval < INTERVAL_MIN; this.#interval *= 256) this.#shiftInByte();
  }

  #shiftInByte(): void {
    this.#value = this.#value * 256 + (this.#bytes.at(this.#at++) ?? 0);
  }
}
