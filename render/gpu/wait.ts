// The one way to wait for the GPU: it notices errors, a lost device and a hang, and does not spin a core meanwhile.
import { setImmediate } from 'node:timers/promises';
import { GpuError, GpuOutOfMemoryError, messageOf } from '../../common/errors.ts';
import type { Gpu } from './open.ts';

/** The longest wait during which nothing in this process works. */
const IDLE_DEADLINE_MS = 25_000;
/** The longest wait for a card, even if its driver keeps a core busy. A software driver has no such limit. */
const CARD_DEADLINE_MS = 600_000;
/** Polling costs far less than this share of a core, and a driver that draws on the CPU costs far more. */
const WORKING_CPU_SHARE = 0.1;
const CPU_SAMPLES_PER_DEADLINE = 25;

const SLEEP_MS = { software: 0.5, hardware: 0.03, max: 20 };
/** Sleeps grow with the time waited so far, and so lengthen a wait by at most this fraction. */
const SLEEP_FRACTION = 0.02;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

/** Dawn reports a failed allocation as an error, or as a lost device if the allocation was its own. */
const OUT_OF_MEMORY = /out.of.(device.|host.)?memory/i;

/** Remembers a device's first failure. WebGPU reports failures as events, long after the call that caused them. */
export class DeviceStatus {
  error?: GpuError;

  constructor(device: GPUDevice) {
    device.onuncapturederror = ({ error }) => this.fail(error.message, error instanceof GPUOutOfMemoryError);
    void device.lost.then(({ message }) => this.fail(`the device was lost (${message})`));
  }

  /** Running out of memory takes precedence, since every later use of the missing resource is an error too. */
  fail(message: string, outOfMemory = OUT_OF_MEMORY.test(message)): void {
    if (this.error instanceof GpuOutOfMemoryError) return;
    if (outOfMemory) this.error = new GpuOutOfMemoryError('The GPU is out of memory.');
    else this.error ??= new GpuError(`The GPU failed: ${message}`);
  }

  /** This replaces the errors that follow from a bad shader, which may be reported first. */
  failToCompile(message: string): void {
    this.error = new GpuError(`A shader does not compile. ${message}`);
  }
}

/** Returns a function that says whether a wait that begins now has passed its deadline. */
function startDeadline(idleDeadlineMs: number, totalDeadlineMs: number): (waitedMs: number) => boolean {
  const sampleMs = idleDeadlineMs / CPU_SAMPLES_PER_DEADLINE;
  let sample: { atMs: number; cpu: NodeJS.CpuUsage } | undefined;
  let idleSamples = 0;
  return (waitedMs) => {
    const elapsedMs = waitedMs - (sample?.atMs ?? 0);
    if (elapsedMs < sampleMs) return false;
    const { user, system } = process.cpuUsage(sample?.cpu);
    const working = sample !== undefined && (user + system) / 1000 > elapsedMs * WORKING_CPU_SHARE;
    sample = { atMs: waitedMs, cpu: process.cpuUsage() };
    // Samples are counted instead of time, so that a job that was suspended does not look hung when it resumes.
    idleSamples = working ? 0 : idleSamples + 1;
    return idleSamples >= CPU_SAMPLES_PER_DEADLINE || waitedMs > totalDeadlineMs;
  };
}

/**
 * Waits for a promise of the device, such as that of `mapAsync`. Throws a GpuError if the device has failed at any
 * time or hangs now, and a GpuOutOfMemoryError if an allocation has failed.
 */
export async function waitForGpu<T>(
  { software, status }: Pick<Gpu, 'software' | 'status'>,
  work: Promise<T>,
  idleDeadlineMs = IDLE_DEADLINE_MS,
): Promise<T> {
  const state = { pending: true };
  void work.catch((error: unknown) => status.fail(messageOf(error))).finally(() => (state.pending = false));
  const startMs = performance.now();
  const isOverdue = startDeadline(idleDeadlineMs, software ? Infinity : CARD_DEADLINE_MS);
  const leastSleepMs = software ? SLEEP_MS.software : SLEEP_MS.hardware;
  // Dawn polls on every turn of the event loop while a promise is pending, so the loop itself is put to sleep.
  for (await setImmediate(); state.pending; await setImmediate()) {
    const waitedMs = performance.now() - startMs;
    if (isOverdue(waitedMs)) {
      status.fail(`it hangs, and has finished no work for ${Math.round(waitedMs / 1000)} s.`);
      break;
    }
    Atomics.wait(sleeper, 0, 0, Math.max(leastSleepMs, Math.min(waitedMs * SLEEP_FRACTION, SLEEP_MS.max)));
  }
  if (status.error) throw status.error;
  return work;
}
