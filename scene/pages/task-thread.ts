// The entry point of the threads of `PageThreads`.
import { Tinypool } from 'tinypool';
import { runPageTask, type PageTaskInputs, type PageTask } from './tasks.ts';

/** Runs a task, and hands its pages over without copying them. */
export default async function runOnThread(task: PageTask<keyof PageTaskInputs>): Promise<unknown> {
  const result = await runPageTask(task);
  // All the pages share one buffer.
  const buffers = result.pages.slice(0, 1).map((page) => page.bytes.buffer);
  const transfer = { [Tinypool.transferableSymbol]: buffers, [Tinypool.valueSymbol]: result };
  return Tinypool.move(transfer as never);
}
