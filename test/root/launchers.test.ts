// Needs root, and Debian's iproute2, openssh-server, openssh-client, openmpi-bin, slurmctld, slurmd, slurm-client, munge.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import sharp from 'sharp';
import { expectSamePixels, until } from '../coordinator/rig.ts';
import { HEAD, HOSTS, Site } from './site.ts';
import { NODES, startSlurm } from './slurm.ts';

const FRAMES = 40;
const MPI_AS_ROOT = { OMPI_ALLOW_RUN_AS_ROOT: '1', OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1' };

describe('a site with three hosts', () => {
  let site;
  const at = (...names) => join(site.home, ...names);
  const framesIn = (name) => readdirSync(at(name)).filter((file) => /^\d+\.png$/.test(file));
  const workersOf = (name) => JSON.parse(readFileSync(at(name, 'stats.json'), 'utf8')).workers;
  const workersLeft = (hosts = HOSTS) => hosts.flatMap((host) => site.processesOn(host, '--join-info'));

  function film(name, frames) {
    mkdirSync(at(name));
    const output = ['--out', `${name}/%04d.png`, '--stats', `${name}/stats.json`];
    return ['scene.json', '--size', '160x100', '--frames', `${frames}`, '--orbit', '9', ...output];
  }
  const render = (name, frames, ...options) => ['sortlast', 'render', ...film(name, frames), ...options];

  async function expectExact(name, frames) {
    expect(framesIn(name)).to.have.length(frames);
    for (const file of framesIn(name)) {
      const pixels = [name, 'reference'].map((folder) => sharp(at(folder, file)).ensureAlpha().raw().toBuffer());
      expectSamePixels(...(await Promise.all(pixels)), `${name}/${file}`);
    }
  }

  before(async () => {
    if (process.getuid?.() !== 0) throw new Error('These tests make network namespaces, which needs root on Linux.');
    site = new Site();
    await site.build();
    await site.run(render('reference', FRAMES, '--workers', '1'));
  });
  after(() => site?.destroy());

  it('renders the exact picture over ssh on hosts that cannot see the model', async () => {
    expect(await site.run(['ssh', HOSTS[0], `ls -A ${site.home}`])).to.equal('');
    await site.run(render('ssh', 2, '--hosts', HOSTS.join()));
    await expectExact('ssh', 2);
    expect(workersOf('ssh').map(({ name, triangles }) => [name, triangles > 0])).to.eql(
      HOSTS.map((host) => [host, true]),
    );
    expect(workersLeft()).to.deep.equal([]);
    expect(await site.run(['ssh', HOSTS[0], 'ls /run /run/.cache']))
      .to.match(/^sortlast$/m)
      .and.not.include('sortlast-');
  });

  it('has doctor check every host', async () => {
    const report = await site.run(['sortlast', 'doctor', '--hosts', HOSTS.join()]);
    for (const [index, host] of HOSTS.entries()) expect(report).to.match(new RegExp(`^${host} +host${index} `, 'm'));
  });

  it("follows a config's launch command, with plain tiles, and reports the host that is not there", async () => {
    const hosts = [...HOSTS.slice(0, 2), HEAD];
    const nodes = hosts.map((host, index) => {
      const launch = 'attributes { launch_command "ssh -n %h %c --eq-logfile %q%d/%h.%n.log%q" }';
      return `node { host "${host}" ${launch} pipe { window { channel { name "c${index}" } } } }`;
    });
    const shares = 'compound { range [0 .3] } compound { channel "c1" range [.3 .6] outputframe { name "a" } }';
    const last = 'compound { channel "c2" range [.6 1] outputframe { name "b" } }';
    const compound = `compound { channel "c0" buffer [COLOR DEPTH] wall {} ${shares} ${last} inputframe { name "a" } inputframe { name "b" } }`;
    writeFileSync(at('site.eqc'), `#Equalizer 1.2 ascii\nserver { config { ${nodes.join('\n')}\n${compound} } }`);
    const output = await site.run(render('config', 2, '--config', 'site.eqc', '--plain-tiles'));
    await expectExact('config', 2);
    expect(output).to.match(/did not start[^]*host: 192.0.2.100[^]*command: ssh -n[^]*Connection refused/);
  });

  it('gives the same film when a link is cut in the middle of it', async () => {
    const run = site.start(render('cut', FRAMES, '--hosts', HOSTS.join(), '--workers', '3'));
    await until(() => framesIn('cut').length >= 3 || run.child.exitCode !== null, 'the film is under way');
    site.setLink(HOSTS[1], 'down');
    expect(await run.done, run.output).to.equal(0);
    await expectExact('cut', FRAMES);
    expect(run.output)
      .to.include(`Worker ${HOSTS[1]} was lost`)
      .and.not.match(/Worker 192.0.2.[13] was lost/);
    await until(() => workersLeft().length === 0, 'the worker that was cut off has exited', 10_000);
  });

  it('leaves no worker on any host when the coordinator is killed', async () => {
    site.setLink(HOSTS[1], 'up');
    const run = site.start(render('killed', 100_000, '--hosts', HOSTS[0], '--workers', '2'));
    await until(() => framesIn('killed').length > 0 || run.child.exitCode !== null, 'the film is under way');
    expect(workersLeft().length).to.be.at.least(2);
    run.child.kill('SIGKILL');
    await until(() => workersLeft([HEAD, ...HOSTS]).length === 0, 'every worker has exited', 10_000);
  });

  it('launches through mpirun', async () => {
    const hosts = [HOSTS[0], HOSTS[2]];
    await site.run(render('mpirun', 2, '--launcher', 'mpirun', '--hosts', hosts.join()), { env: MPI_AS_ROOT });
    await expectExact('mpirun', 2);
    expect(workersOf('mpirun').map(({ adapter }) => adapter !== '')).to.deep.equal([true, true]);
    expect(workersLeft()).to.deep.equal([]);
  });

  it("is joined by the ranks of a user's own mpirun", async () => {
    const joinFile = join(site.folder, 'run.join');
    const worker = [join(site.folder, 'bin/sortlast'), 'worker', '--join', joinFile, '--wait', '60'];
    await Promise.all([
      site.run(['mpirun', '-n', '2', '-host', `${HOSTS[0]},${HOSTS[2]}`, '-wdir', '/', ...worker], {
        env: MPI_AS_ROOT,
      }),
      site.run(render('joined', 2, '--launcher', 'manual', '--workers', '2', '--join-file', joinFile)),
    ]);
    await expectExact('joined', 2);
    expect(workersOf('joined')).to.have.length(2);
  });

  it('logs in to one sshd more often than it takes at once', async () => {
    site.install('count', 'echo sortlast-started; echo sortlast-cards 1');
    const aliases = Array.from({ length: 30 }, (_, index) => `alias${index}`);
    const command = ['--worker-command', join(site.folder, 'bin/count')];
    const output = await site.run(['sortlast', 'config', '--hosts', aliases.join(), ...command]);
    expect(output).to.include('alias29').and.not.include('could not be counted');
  });

  describe('under Slurm', () => {
    const EXAMPLE = fileURLToPath(new URL('../../examples/film.sbatch', import.meta.url));
    const EVERY_GPU = NODES.flatMap((node) => [`${node}/0`, `${node}/1`]);
    let env;

    const runningWorkers = (name) => workersOf(name).flatMap(({ name, adapter }) => (adapter ? [name] : []));
    const jobLog = () => readFileSync(at('job.log'), 'utf8');
    const batchJob = (name, frames) => {
      return ['sbatch', '--wait', '--nodes=1', '--gres=gpu:2', '--output=job.log', EXAMPLE, ...film(name, frames)];
    };

    async function expectWorkers(name, allocation, workers, ...options) {
      await site.run(['salloc', ...allocation.split(' '), ...render(name, 1, ...options)], { env });
      await expectExact(name, 1);
      expect(runningWorkers(name)).to.deep.equal(workers);
    }

    before(async () => {
      mkdirSync(at('scratch'));
      site.install('nvidia-smi', String.raw`printf '00000000:%s:00.0, GPU-%s, Stand-in\n' 01 a 02 b 03 c`);
      env = { ...(await startSlurm(site)), TMPDIR: at('scratch') };
    });

    it('runs the sbatch example with --gres, on the granted cards and with pages in scratch space', async () => {
      await site.run(batchJob('gres', 2), { env }).catch((error) => expect.fail(error.message + jobLog()));
      await expectExact('gres', 2);
      expect(runningWorkers('gres'), 'two of three cards were granted').to.deep.equal(EVERY_GPU.slice(0, 2));
      expect(existsSync(at('scratch/sortlast-cache-0/assets'))).to.equal(true);
    });

    it('uses every GPU of --gpus', () => expectWorkers('gpus', '--nodes=2 --gpus=4', EVERY_GPU));

    it('uses every GPU of --gpus-per-task', () =>
      expectWorkers('per-task', '--nodes=1 --ntasks=2 --gpus-per-task=1', EVERY_GPU.slice(0, 2)));

    it('uses every GPU of --gpus-per-node', () => expectWorkers('per-node', '--nodes=2 --gpus-per-node=1', NODES));

    it('uses every part of a heterogeneous job', () =>
      expectWorkers('parts', '-w node0 --gpus=1 : -w node1 --gpus=2', ['node0', 'node1/0', 'node1/1']));

    it('uses every part of a heterogeneous batch job', async () => {
      const parts = '--wait --output=job.log -w node0 --gpus-per-task=1 -n1 : -w node1 --gpus=1'.split(' ');
      site.install('job', 'exec "$@"');
      await site.run(['sbatch', ...parts, join(site.folder, 'bin/job'), ...render('batch-parts', 1)], { env });
      expect(runningWorkers('batch-parts'), jobLog()).to.deep.equal(NODES);
    });

    it('spreads more workers than the job has GPUs', () =>
      expectWorkers('spread', '-N1 --gres=gpu:1', EVERY_GPU.slice(0, 2), '--launcher', 'slurm', '--workers', '2'));

    it('stops at the time limit, with whole frames and no worker left', async () => {
      const job = site.start(batchJob('limit', 100_000), { env });
      await until(() => framesIn('limit').length > 0 || job.child.exitCode !== null, 'the film is under way');
      await site.run(['scontrol', 'update', `JobId=${/job (\d+)/.exec(job.output)[1]}`, 'EndTime=now+2'], { env });
      await job.done;
      expect(jobLog()).to.include('DUE TO TIME LIMIT').and.include('SIGTERM').and.not.include('being started again');
      const others = readdirSync(at('limit')).filter((file) => !/^(\d+\.png|stats\.json)$/.test(file));
      expect(others).to.deep.equal([]);
      await sharp(at('limit', framesIn('limit').sort().at(-1)))
        .raw()
        .toBuffer();
      await until(() => workersLeft().length === 0, 'every worker has exited', 10_000);
    });
  });
});
