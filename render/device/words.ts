/** Fills 32-bit words in turn, with floats or integers, for a uniform or a table. */
export class Words {
  readonly all: Uint32Array<ArrayBuffer>;
  readonly #floats: Float32Array;
  #length = 0;

  constructor(capacity: number) {
    this.all = new Uint32Array(capacity);
    this.#floats = new Float32Array(this.all.buffer);
  }

  floats(...values: number[]): this {
    for (const value of values) this.#floats[this.#length++] = value;
    return this;
  }

  integers(...values: number[]): this {
    for (const value of values) this.all[this.#length++] = value;
    return this;
  }
}
