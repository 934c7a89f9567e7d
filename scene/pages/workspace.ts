/**
 * Hands out arrays that all die together. A large model is thousands of jobs of one size, and giving each the memory
 * of the last saves both the page faults and the garbage. The arrays are not cleared.
 */
export class Workspace {
  #buffer = new ArrayBuffer(0);
  #usedBytes = 0;

  /** Takes back every array. */
  reset(): this {
    if (this.#usedBytes > this.#buffer.byteLength) this.#buffer = new ArrayBuffer(Math.ceil(this.#usedBytes * 1.25));
    this.#usedBytes = 0;
    return this;
  }

  ints(length: number): Int32Array {
    return new Int32Array(...this.#take(length * 4), length);
  }

  floats(length: number): Float32Array {
    return new Float32Array(...this.#take(length * 4), length);
  }

  bytes(length: number): Uint8Array {
    return new Uint8Array(...this.#take(length), length);
  }

  #take(bytes: number): [ArrayBuffer, number] {
    const offset = this.#usedBytes;
    this.#usedBytes += Math.ceil(bytes / 8) * 8;
    return this.#usedBytes <= this.#buffer.byteLength ? [this.#buffer, offset] : [new ArrayBuffer(bytes), 0];
  }
}
