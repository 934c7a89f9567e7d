// The work that can run on any thread: plain data in, and plain data out.
import type { Bucket } from './cells.ts';
import { paginate, type Paginated } from './paginate.ts';
import type { Group, Simplified } from './simplify.ts';

export interface Inputs {
  paginate: Bucket;
  simplify: Group;
}

export interface Outputs {
  paginate: Paginated;
  simplify: Simplified;
}

export interface Job<Kind extends keyof Inputs> {
  kind: Kind;
  input: Inputs[Kind];
}

const JOBS: { [Kind in keyof Inputs]: (input: Inputs[Kind]) => Promise<Outputs[Kind]> } = {
  paginate: async (bucket) => paginate(bucket, bucket.seamNormals),
  simplify: async (group) => (await import('./simplify.ts')).simplify(group),
};

export const runJob = <Kind extends keyof Inputs>({ kind, input }: Job<Kind>): Promise<Outputs[Kind]> =>
  JOBS[kind](input);
