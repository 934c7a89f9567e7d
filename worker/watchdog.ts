// Notices a GPU thread that is blocked in its driver for good. The coordinator cannot: the main thread still answers it.

const CHECK_MS = 5000;
const IDLE_CHECKS_MAX = 5;
/** Answering pings costs far less than this share of a core, and a driver that draws on the CPU far more. */
const WORKING_CPU_SHARE = 0.02;

/** Calls back once the thread's heartbeat has stood still, and the process has done no work, for 25 seconds. */
export function watchForStall(heartbeat: Int32Array, onStall: () => void, checkMs = CHECK_MS): NodeJS.Timeout {
  let lastBeat = Atomics.load(heartbeat, 0);
  let lastCpu = process.cpuUsage();
  let idleChecks = 0;
  return setInterval(() => {
    const beat = Atomics.load(heartbeat, 0);
    const { user, system } = process.cpuUsage(lastCpu);
    const alive = beat !== lastBeat || (user + system) / 1000 > checkMs * WORKING_CPU_SHARE;
    lastBeat = beat;
    lastCpu = process.cpuUsage();
    idleChecks = alive ? 0 : idleChecks + 1;
    if (idleChecks === IDLE_CHECKS_MAX) onStall();
  }, checkMs).unref();
}
