// Launchers, with shell scripts in the place of ssh and Slurm. The root suite has the real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { findSlots } from '../../coordinator/index.ts';
import { buildRemoteCommand, selectLauncher } from '../../coordinator/launch-command.ts';
import { LaunchedProcess } from '../../coordinator/launched-process.ts';
import { CARDS_PREFIX, READY_LINE, STARTED_LINE } from '../../proto/join-info.ts';
import { useFakePrograms } from '../support/fake-programs.ts';

const ANSWER = `echo ${STARTED_LINE}; echo ${CARDS_PREFIX} 2`;

describe('ssh logins', () => {
  const install = useFakePrograms();

  it('are under way at most eight at a time', async () => {
    const log = '"$(dirname "$0")/log"';
    const folder = install('ssh', `echo 1 >>${log}; sleep 0.1; echo -1 >>${log}; ${ANSWER}`);
    const hosts = Array.from({ length: 20 }, (_, index) => `host${index}`);
    expect(await findSlots({ hosts })).to.have.length(40);
    let open = 0;
    const counts = readFileSync(join(folder, 'log'), 'utf8')
      .split('\n')
      .map((change) => (open += Number(change)));
    expect(Math.max(...counts)).to.be.within(2, 8);
  });

  it('are tried again when sshd drops them', async () => {
    const drop = 'echo "kex_exchange_identification: read: Connection reset by peer" >&2; exit 255';
    install('ssh', `if mkdir "$0.tried" 2>/dev/null; then ${drop}; fi; ${ANSWER}`);
    expect(await findSlots({ hosts: ['far'] })).to.have.length(2);
  });

  it('are not tried again when refused, and the failed count of cards is reported', async () => {
    const folder = install('ssh', 'echo >>"$0.log"; echo "Permission denied (publickey)." >&2; exit 255');
    const events = [];
    expect(await findSlots({ hosts: ['far'], onEvent: (event) => events.push(event) })).to.have.length(1);
    expect(events[0].message).to.match(/cards of far could not be counted.*status 255[^]*Permission denied/);
    expect(readFileSync(join(folder, 'ssh.log'), 'utf8')).to.equal('\n');
  });

  it('leave out of the last words what a worker printed before it was ready', async () => {
    const script = `echo driver is chatty; echo ${READY_LINE}; echo Segmentation fault; exit 1`;
    const worker = new LaunchedProcess({ words: ['sh', '-c', script] }, undefined, () => false);
    await worker.ended;
    expect(worker.describe()).to.equal('  last words:\n    Segmentation fault');
  });
});

describe('a Slurm allocation', () => {
  const install = useFakePrograms();
  const JOB = `JobId=70 HetJobId=70 HetJobOffset=0 JobName=x
     Nodes=a,b CPU_IDs=0-7 Mem=0 GRES=gpu:a100:3(IDX:0-2),gpu:v100:1(IDX:3)
     Nodes=c CPU_IDs=0 Mem=0 GRES=gpu:2(IDX:1,3)
JobId=71 HetJobId=70 HetJobOffset=1 JobName=x
     Nodes=d CPU_IDs=0 Mem=0 GRES=`;

  it('gives each step the GPUs of its node, in every part of a heterogeneous job', async () => {
    install('scontrol', `if [ "$2" = hostnames ]; then echo "$3" | tr , '\\n'; else echo '${JOB}'; fi`);
    Object.assign(process.env, { SLURM_JOB_ID: '70', SLURM_JOB_NODELIST: 'a,b,c', SLURM_GPUS_PER_TASK: '1' });
    const steps = (await findSlots({ launcher: 'slurm', workers: 4 })).map((slot) => buildRemoteCommand(slot, [], {}));
    expect(steps.map(({ words }) => words.filter((word) => /^--(nodelist|gres|het)/.test(word)).join(' '))).to.eql([
      '--nodelist=a --gres=gpu:4 --het-group=0',
      '--nodelist=b --gres=gpu:4 --het-group=0',
      '--nodelist=c --gres=gpu:2 --het-group=0',
      '--nodelist=d --het-group=1',
    ]);
    expect(steps[0].env).to.deep.equal({ SLURM_GPUS_PER_TASK: undefined });
  });

  it('is not assumed from SLURM_JOB_ID alone', async () => {
    process.env.SLURM_JOB_ID = '70';
    expect(selectLauncher({})).to.equal('ssh');
    expect((await findSlots())[0]).to.deep.equal({ name: 'worker0' });
  });
});
