// Chrome's trace format, which Perfetto opens: a process for each worker, and tracks for each of its channels.
import type { Activity, Frame, WorkerInfo } from '../../library/index.ts';

type FrameActivity = Activity & { frame: number; isGpu?: boolean };

interface Track {
  id: number;
  worker: number;
  name: string;
  freeAtUs: number;
}

const microseconds = (ms: number): number => Math.round(ms * 1000);

export class TraceReport {
  readonly #entries: FrameActivity[] = [];

  add({ index, timeline }: Frame): void {
    for (const activity of timeline) {
      this.#entries.push({ ...activity, frame: index });
      // The GPU's clock gives only how long it worked, so its slice is made to end with the draw.
      const { gpuMs, endMs } = activity;
      if (gpuMs) this.#entries.push({ ...activity, startMs: endMs - gpuMs, frame: index, isGpu: true });
    }
  }

  text(workers: readonly WorkerInfo[]): string {
    const tracks: Track[] = [];
    const byName = new Map<string, Track[]>();
    // Slices on one track may not overlap, but sends and waits do, so each goes on the first track that is free.
    const findFreeTrack = ({ worker, channel, phase, isGpu }: FrameActivity, startUs: number): Track => {
      const name = isGpu ? 'GPU' : phase === 'send' || phase === 'wait' ? `${channel} ${phase}` : channel;
      const candidates = byName.get(`${worker} ${name}`) ?? [];
      const free = candidates.find(({ freeAtUs }) => freeAtUs <= startUs);
      if (free) return free;
      const track = { id: workers.length + tracks.length + 1, worker, name, freeAtUs: 0 };
      byName.set(`${worker} ${name}`, [...candidates, track]);
      tracks.push(track);
      return track;
    };
    const slices = this.#entries
      .toSorted((a, b) => a.startMs - b.startMs)
      .map((entry) => {
        const { phase, what, worker, frame, task, channel, bytes } = entry;
        const [ts, endUs] = [entry.startMs, entry.endMs].map(microseconds);
        const track = findFreeTrack(entry, ts);
        track.freeAtUs = endUs;
        const name = phase === 'draw' || phase === 'assemble' ? what : phase;
        return {
          ph: 'X',
          name,
          cat: entry.isGpu ? 'gpu' : phase,
          pid: worker + 1,
          tid: track.id,
          ts,
          dur: endUs - ts,
          args: { frame, task, channel, bytes },
        };
      });
    const names = [
      ...workers.map(({ number, name }) => ({ ph: 'M', name: 'process_name', pid: number + 1, args: { name } })),
      ...tracks.map(({ id, worker, name }) => ({
        ph: 'M',
        name: 'thread_name',
        pid: worker + 1,
        tid: id,
        args: { name },
      })),
    ];
    return JSON.stringify({ displayTimeUnit: 'ms', traceEvents: [...names, ...slices] });
  }
}
