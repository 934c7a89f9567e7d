// Measures the GPU's own time with timestamp queries, where the adapter has them.

/** The most compute passes that are timed between two reads. */
const PASSES_MAX = 256;

/** It grows as the results of its passes are read. */
export interface GpuTime {
  gpuMs?: number;
}

export class GpuTimer {
  readonly #queries: { querySet: GPUQuerySet; results: GPUBuffer } | undefined;
  #passCount = 0;
  #time: GpuTime = {};

  constructor(device: GPUDevice) {
    if (!device.features.has('timestamp-query')) return;
    const usage = GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC;
    this.#queries = {
      querySet: device.createQuerySet({ type: 'timestamp', count: 2 * PASSES_MAX }),
      results: device.createBuffer({ size: 16 * PASSES_MAX, usage }),
    };
  }

  /** The passes from now on count towards `time`. */
  countInto(time: GpuTime): void {
    this.#time = time;
  }

  nextWrites(): GPUComputePassTimestampWrites | undefined {
    if (!this.#queries || this.#passCount === PASSES_MAX) return undefined;
    const first = 2 * this.#passCount++;
    return { querySet: this.#queries.querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
  }

  /** Says what to read back for the passes since the last call, and what to do with it. */
  resolve(encoder: GPUCommandEncoder): { range: [GPUBuffer, number]; add: (words: Uint32Array) => void } | undefined {
    const [count, time] = [2 * this.#passCount, this.#time];
    if (!this.#queries || count === 0) return undefined;
    encoder.resolveQuerySet(this.#queries.querySet, 0, count, this.#queries.results, 0);
    this.#passCount = 0;
    const add = ({ buffer, byteOffset }: Uint32Array): void => {
      const stamps = new BigInt64Array(buffer, byteOffset, count);
      for (let at = 0; at < count; at += 2)
        time.gpuMs = (time.gpuMs ?? 0) + Math.max(0, Number(stamps[at + 1] - stamps[at])) / 1e6;
    };
    return { range: [this.#queries.results, 2 * count], add };
  }
}
