/** Milliseconds on a monotonic clock that is the same in every thread and process of one host. */
export const hostClockMs = (): number => Number(process.hrtime.bigint()) / 1e6;
