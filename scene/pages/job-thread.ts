import { Tinypool } from 'tinypool';
import { runJob, type Inputs, type Job } from './jobs.ts';

/** Runs a job, and hands its pages over without copying them. */
export default async function runOnThread(job: Job<keyof Inputs>): Promise<unknown> {
  const result = await runJob(job);
  const buffers = result.pages.slice(0, 1).map((page) => page.bytes.buffer);
  const parcel = { [Tinypool.transferableSymbol]: buffers, [Tinypool.valueSymbol]: result };
  return Tinypool.move(parcel as never);
}
