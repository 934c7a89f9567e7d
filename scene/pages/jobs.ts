// The work that can run on any thread: plain data in, and plain data out.
import type { Bucket } from './cells.ts';
import { paginate, type Paginated } from './paginate.ts';
import { Workspace } from './workspace.ts';

export type Job = { kind: 'paginate'; bucket: Bucket };

const workspace = new Workspace();

export async function runJob(job: Job): Promise<Paginated> {
  return paginate(job.bucket, workspace.reset());
}
