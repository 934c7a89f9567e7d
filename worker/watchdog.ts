// Tells a GPU thread that hangs from one that is busy. The main thread answers the coordinator's pings in both cases.

const CHECK_MS = 5000;
const STILL_CHECKS_MAX = 5;
/** Answering pings costs far less than this share of a core, and a driver that draws on the CPU far more. */
const WORKING_SHARE = 0.02;

/** Calls back once the thread has had no turn, and the process has done no work, for 25 seconds. */
export function watchForStall(pulse: Int32Array, onStall: () => void, checkMs = CHECK_MS): NodeJS.Timeout {
  let [lastPulse, lastCpu, stillChecks] = [Atomics.load(pulse, 0), process.cpuUsage(), 0];
  return setInterval(() => {
    const { user, system } = process.cpuUsage(lastCpu);
    const alive = Atomics.load(pulse, 0) !== lastPulse || (user + system) / 1000 > checkMs * WORKING_SHARE;
    [lastPulse, lastCpu, stillChecks] = [Atomics.load(pulse, 0), process.cpuUsage(), alive ? 0 : stillChecks + 1];
    if (stillChecks === STILL_CHECKS_MAX) onStall();
  }, checkMs).unref();
}
