// The steps of building pages that can run on any thread: plain data in, and plain data out.
import type { PaginateInput } from './buckets.ts';
import { paginate, type Paginated } from './paginate.ts';
import type { PageGroup, Simplified } from './simplify.ts';

export interface PageTaskInputs {
  paginate: PaginateInput;
  simplify: PageGroup;
}

export interface PageTaskOutputs {
  paginate: Paginated;
  simplify: Simplified;
}

export interface PageTask<Kind extends keyof PageTaskInputs> {
  kind: Kind;
  input: PageTaskInputs[Kind];
}

const TASKS: { [Kind in keyof PageTaskInputs]: (input: PageTaskInputs[Kind]) => Promise<PageTaskOutputs[Kind]> } = {
  paginate: async (bucket) => paginate(bucket, bucket.seamNormals),
  simplify: async (group) => (await import('./simplify.ts')).simplify(group),
};

export const runPageTask = <Kind extends keyof PageTaskInputs>({
  kind,
  input,
}: PageTask<Kind>): Promise<PageTaskOutputs[Kind]> => TASKS[kind](input);
