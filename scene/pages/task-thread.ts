import { Tinypool } from 'tinypool';
import { runPageTask, type PageTaskInputs, type PageTask } from './tasks.ts';

/** Runs a job, and hands its pages over without copying them. */
export default async function runOnThread(job: PageTask<keyof PageTaskInputs>): Promise<unknown> {
  const result = await runPageTask(job);
  const buffers = result.pages.slice(0, 1).map((page) => page.bytes.buffer);
  const parcel = { [Tinypool.transferableSymbol]: buffers, [Tinypool.valueSymbol]: result };
  return Tinypool.move(parcel as never);
}
