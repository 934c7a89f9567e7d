import { peakRssMb as ownPeakMb } from '../../common/peak-memory.ts';
import type { Frame, Quality, WorkerInfo } from '../../library/index.ts';

interface FrameStats extends Quality {
  /** The time since the picture before, or for the first since the command started. */
  ms: number;
  frame: number;
  bytes: number;
}

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** Collects what `--stats` writes. */
export class StatsReport {
  readonly #frames: FrameStats[] = [];
  #lastMs = 0;

  add({ index, bytes, quality }: Frame): void {
    const nowMs = performance.now();
    const [ms, errorPixels, resolution] = [nowMs - this.#lastMs, quality.errorPixels, quality.resolution].map(rounded);
    this.#frames.push({ ms, frame: index, bytes, errorPixels, resolution });
    this.#lastMs = nowMs;
  }

  /** `own` is what the coordinator has read. */
  text(all: readonly WorkerInfo[], own: WorkerInfo['reading']): string {
    const workers = all.map(({ name, host, pid, adapter, software, peakRssMb, restarts, usage, reading }) => {
      const { trianglesMax: triangles, pagesRead, bricksRead } = usage;
      return { name, host, pid, adapter, software, peakRssMb, triangles, pagesRead, bricksRead, ...reading, restarts };
    });
    const stats = {
      firstFrameMs: this.#frames[0]?.ms ?? 0,
      frames: this.#frames,
      workers,
      coordinator: { pid: process.pid, peakRssMb: rounded(ownPeakMb()), ...own },
    };
    return `${JSON.stringify(stats, null, 2)}\n`;
  }
}
