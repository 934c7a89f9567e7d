// A Slurm with its own munge: the controller on the site's head node, and two nodes with two GPUs each. The GPUs are
// only names for harmless devices.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../coordinator/rig.ts';
import { HEAD, HOSTS } from './site.ts';

export const NODES = ['node0', 'node1'];

const slurmConf = (folder) => `
ClusterName=test
SlurmctldHost=${hostname().split('.')[0]}(${HEAD})
SlurmUser=root
AuthInfo=socket=${folder}/munge
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/%n
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/%n.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MailProg=/bin/true
GresTypes=gpu
${NODES.map((node, index) => `NodeName=${node} NodeAddr=${HOSTS[index]} CPUs=2 Gres=gpu:2`).join('\n')}
PartitionName=all Nodes=ALL Default=YES State=UP
`;

/** Resolves to the environment that Slurm's commands need. */
export async function startSlurm(site) {
  const folder = join(site.folder, 'slurm');
  const at = (name) => join(folder, name);
  for (const name of ['state', ...NODES]) mkdirSync(at(name), { recursive: true });
  writeFileSync(at('slurm.conf'), slurmConf(folder));
  writeFileSync(at('gres.conf'), 'Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n');
  writeFileSync(at('cgroup.conf'), 'CgroupPlugin=cgroup/v1\n');
  writeFileSync(at('munge.key'), randomBytes(128), { mode: 0o600 });
  const files = { socket: 'munge', 'key-file': 'munge.key', 'pid-file': 'munge.pid', 'seed-file': 'munge.seed' };
  const munged = site.start([
    'munged',
    '-F',
    '-f',
    ...Object.entries(files).map(([key, name]) => `--${key}=${at(name)}`),
  ]);
  await until(() => existsSync(at('munge')), 'munge listens');

  const env = { SLURM_CONF: at('slurm.conf') };
  const nodes = NODES.map((node, index) => site.start(['slurmd', '-D', '-N', node], { env, on: HOSTS[index] }));
  const daemons = [munged, site.start(['slurmctld', '-D'], { env }), ...nodes];
  for (let attempt = 0; attempt < 100 && daemons.every(({ child }) => child.exitCode === null); attempt++) {
    if ((await site.run(['sinfo', '-h', '-o', '%t'], { env }).catch(() => '')).trim() === 'idle') return env;
    await delay(200);
  }
  throw new Error(`Slurm did not come up:\n${daemons.map(({ output }) => output).join('\n')}`);
}
