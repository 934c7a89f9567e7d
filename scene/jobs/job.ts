/**
 * Everything in the cache is the result of a job. A job takes plain data, which may name files and the blobs of earlier
 * jobs, and gives plain data and new blobs. It is deterministic, so any process may run it, and a result that is lost
 * or damaged is built again. `../pieces/recipes.ts` has the kinds of job.
 */
import { sideFileRule } from '../../formats/io/side-files.ts';
import type { BlobSource } from '../asset.ts';
import { stampFile, type FileStamp } from '../cache/identity.ts';
import type { JobInput, JobKind, JobOutput } from '../pieces/recipes.ts';

export interface Job<Kind extends JobKind> {
  kind: Kind;
  input: JobInput<Kind>;
  /** The files that it reads, without side files. */
  files?: string[];
  /** How much of them it reads, if not all. */
  bytes?: number;
  /** Lets any worker run it. Otherwise it goes to the one that holds the first blob in its input. */
  runsAnywhere?: boolean;
  /** It goes to a worker on the host of this name, if there is one. */
  nearHost?: string;
}

/** Runs the jobs of one source, and keeps their results for as long as the source is open. */
export interface JobRunner {
  /** Whether the source is to get levels of detail. */
  readonly detail: boolean;
  run<Kind extends JobKind>(job: Job<Kind>): Promise<JobOutput<Kind>>;
  /**
   * Work that several sources have in common. `build` is called once for each `name`, which is plain data, and its
   * value and its jobs' results are kept for as long as any of those sources is open.
   */
  share<Value>(name: unknown, build: (runner: JobRunner) => Promise<Value>): Promise<Value>;
  /** Names a file that the list of jobs was taken from. */
  dependsOn(path: string): void;
  warn(message: string): void;
}

/** A job as it is sent to the process that runs it. */
export interface JobOrder {
  /** A digest of the kind, the input and the stamps. */
  key: string;
  kind: JobKind;
  input: unknown;
  /** Of its files, as the coordinator sees them. */
  stamps: FileStamp[];
  /** The size of its files or, if it has none, of its input blobs. */
  bytes: number;
  /** The cache entries that hold its input blobs. */
  inputEntries: string[];
  /** The file that the user named, and the folders in which its side files may lie. */
  source: { path: string; allowedFolders?: string[] };
  codeDigest: string;
  /** Builds it even if the cache has it, to replace damaged blobs. */
  force?: boolean;
}

/** It is also the `index` file of the cache entry. */
export interface JobResult {
  /** The entry's: the key, and a digest of the side files if there are any. */
  id: string;
  output: unknown;
  warnings: string[];
  sideStamps: FileStamp[];
  blobBytes: number;
}

export type JobOutcome =
  | { kind: 'done'; result: JobResult; wasCached: boolean }
  /** The files are broken. */
  | { kind: 'refused'; message: string; sideStamps: FileStamp[] }
  /** The builder does not see this file as the coordinator does. */
  | { kind: 'mismatch'; file: FileStamp }
  /** The builder could not do it, as when its disk is full. Another may. */
  | { kind: 'failed'; message: string };

export interface BuildRequest {
  /** How many threads the job may keep busy. */
  threads: number;
  onProgress: (fraction: number) => void;
  /** The builder keeps the result until this aborts. If the job is still running then, it is cancelled. */
  hold: AbortSignal;
}

/** A process that runs jobs and keeps their results: the coordinator, or a worker as the coordinator sees it. */
export interface Builder extends BlobSource {
  readonly name: string;
  /** Absent if it uses the coordinator's cache folder. */
  readonly host?: string;
  /** How many threads it may run, and the greatest sum of the `bytes` of the jobs that it runs at once. */
  readonly capacity: { threads: number; bytes: number };
  /** What it has read from source files. The scheduler counts it. */
  readonly readCount: ReadCount;
  build(order: JobOrder, request: BuildRequest): Promise<JobOutcome>;
}

export interface JobPlacement {
  /** Whether it is worth a worker or a thread of its own. If not, the coordinator runs it at once. */
  isSpread: boolean;
  /** 0 if it reads no blobs, else one more than the greatest depth of the jobs that made them. */
  depth: number;
  /** The worker that holds its input. */
  home?: Builder;
  /** The host that had its result in an earlier run, and so may have it still. */
  host?: string;
}

export interface HeldResult {
  result: JobResult;
  holder: Builder;
}

export interface ReadCount {
  piecesRead: number;
  bytesRead: number;
}

/** It includes whether the file is allowed, so that a cached result cannot get around the rule for side files. */
export const stampSideFile = ({ source }: JobOrder, path: string): string =>
  `${stampFile(path)},${sideFileRule(source.path, source)(path)}`;

/** The first side file that is not as its stamp says, with that stamp. */
export const findChangedSideFile = (order: JobOrder, stamps: FileStamp[]): FileStamp | undefined =>
  stamps.find(([path, stamp]) => stampSideFile(order, path) !== stamp);

/** The first of a job's files that is not as the order says, with the stamp that it has here. */
export const findChangedFile = ({ stamps }: JobOrder): FileStamp | undefined =>
  stamps.map(([path]): FileStamp => [path, stampFile(path)]).find(([, stamp], at) => stamp !== stamps[at][1]);
