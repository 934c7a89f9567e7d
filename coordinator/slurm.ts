// Reads the Slurm allocation that this process runs in, and builds the job step that runs one worker in it.
import { execFileSync } from 'node:child_process';
import { getOrInsert, groupBy, sum } from '../common/collections.ts';
import { ClusterError, InputError, messageOf } from '../common/errors.ts';

interface AllocatedNode {
  gpus: number;
  /** Which part of a heterogeneous job the node belongs to. */
  hetGroup?: number;
}

const SCONTROL_TIMEOUT_MS = 60_000;
/** The job's resources per task or per node. srun would apply them to each step, and show a worker too few GPUs. */
const JOB_SHARES =
  /^SLURM_(GPUS|GPU_BIND|TRES_BIND|(GPUS|NTASKS)_PER_NODE|\w+_PER_(TASK|GPU|SOCKET|CORE))(_HET_GROUP_\d+)?$/;

const allocations = new Map<string, Map<string, AllocatedNode>>();

/** In a heterogeneous job, salloc sets these variables only for each part. */
const jobVariable = (name: string) => process.env[`${name}_HET_GROUP_0`] ?? process.env[name];

/** A login by ssh to a node of one's job gets SLURM_JOB_ID alone. That is not a place to start steps from. */
export const isInAllocation = (): boolean => Boolean(jobVariable('SLURM_JOB_ID') && jobVariable('SLURM_JOB_NODELIST'));

function scontrol(...args: string[]): string {
  try {
    return execFileSync('scontrol', args, { encoding: 'utf8', stdio: 'pipe', timeout: SCONTROL_TIMEOUT_MS });
  } catch (error) {
    throw new ClusterError(
      `Slurm did not describe this allocation: ${messageOf(error).trim()}\nTo run on this node alone, give --workers.`,
    );
  }
}

/** Counts the GPUs in a text such as `gpu:2(IDX:0-1)` or `gpu:a100:1(IDX:3),gpu:v100:2(IDX:0-1)`. */
const countGpus = (gres: string): number =>
  sum([...gres.matchAll(/\bgpu(?::[^:(,]+)?:(\d+)/g)].map(([, count]) => Number(count)));

/** Slurm prints a record for each part of the job, and in it a line for each set of nodes with the same resources. */
function readAllocation(jobId: string): Map<string, AllocatedNode> {
  const nodes = new Map<string, AllocatedNode>();
  const records = scontrol('--details', 'show', 'job', jobId).split(/^(?=JobId=)/m);
  // The id of a job array's last task also names the array, so Slurm then prints the other tasks too.
  const isOurs = (record: string) => new RegExp(`^JobId=(${jobId} |\\d+ HetJobId=${jobId} )`).test(record);
  for (const record of records.filter(isOurs)) {
    const offset = /^JobId=\d+ HetJobId=\d+ HetJobOffset=(\d+)/.exec(record)?.[1];
    const hetGroup = offset === undefined ? undefined : Number(offset);
    const lines = record.matchAll(/^\s+Nodes=(\S+) CPU_IDs=.* GRES=(.*)$/gm);
    for (const [gpus, sets] of groupBy(lines, ([, , gres]) => countGpus(gres))) {
      const hosts = scontrol('show', 'hostnames', sets.map(([, set]) => set).join()).match(/\S+/g) ?? [];
      // Of two parts on one node, the one with more GPUs is used.
      for (const host of hosts) if (gpus > (nodes.get(host)?.gpus ?? -1)) nodes.set(host, { gpus, hetGroup });
    }
  }
  if (nodes.size === 0) throw new ClusterError(`Slurm lists no nodes for job ${jobId}. Has it ended?`);
  return nodes;
}

function allocatedNodes(): Map<string, AllocatedNode> {
  const jobId = jobVariable('SLURM_JOB_ID') ?? '';
  return isInAllocation() ? getOrInsert(allocations, jobId, () => readAllocation(jobId)) : new Map();
}

export function listAllocatedHosts(): string[] {
  if (isInAllocation()) return [...allocatedNodes().keys()];
  throw new InputError('This is not inside a Slurm allocation. Use sbatch or salloc, or name the hosts.');
}

/**
 * Each worker is a step of its own, so that one can die and be started again without the others. The steps of a node
 * overlap, and each asks for all the GPUs that the job has there: a step that names no count inherits the job's
 * `--gpus` or `--gpus-per-task`, and is then refused or sees one card.
 */
export function buildStepCommand(host: string, worker: string[]) {
  const { gpus = 0, hetGroup } = allocatedNodes().get(host) ?? {};
  const words = ['srun', '--nodes=1', '--ntasks=1', `--nodelist=${host}`, '--overlap', '--cpu-bind=none', '--mpi=none'];
  if (gpus > 0) words.push(`--gres=gpu:${gpus}`);
  if (hetGroup !== undefined) words.push(`--het-group=${hetGroup}`);
  const shares = Object.keys(process.env).filter((name) => JOB_SHARES.test(name));
  return {
    words: [...words, '--export=ALL', '--input=none', ...worker],
    env: Object.fromEntries(shares.map((name) => [name, undefined])),
  };
}
