// Needs a C compiler, and in MOCK_GPU a program that runs a command on mock NVIDIA cards: see CONTRIBUTING.md.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import sharp from 'sharp';
import { expectSamePixels } from '../coordinator/rig.ts';
import { COMMAND } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf } from '../support/models.ts';

const { MOCK_GPU } = process.env;
/** Each test has a cache of its own, but they share the driver's compiled shaders. */
const MESA_SHADER_CACHE_DIR = folderWith();
const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n';
const RENDER = ['render', 'triangle.obj', '--size', '64x64', '--out', 'out.png'];

/** Runs sortlast on three cards with no device-select layer. `processes` says what each process did on its card. */
async function onCards(args, { mock = {}, env = {}, cwd = folderWith({ 'triangle.obj': TRIANGLE }) } = {}) {
  const state = folderWith();
  const settings = { MOCK_CARDS: '3', MOCK_NO_LAYER: '1', MOCK_STATE: state, XDG_CACHE_HOME: folderWith(), ...mock };
  const variables = Object.entries(env).map(([name, value]) => `${name}=${String(value)}`);
  const words = ['env', ...variables, process.execPath, COMMAND, ...args];
  const result = await new Promise((resolve) => {
    execFile(
      MOCK_GPU,
      words,
      { cwd, env: { ...process.env, MESA_SHADER_CACHE_DIR, ...settings } },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
  const processes = readdirSync(state).map((pid) => {
    const counters = readFileSync(join(state, pid));
    const [card, , dispatches, , peakBytes] = [0, 1, 2, 3, 4].map((index) =>
      Number(counters.readBigInt64LE(8 * index)),
    );
    return { card, dispatches, peakBytes };
  });
  const cardsDrawnOn = processes.filter(({ dispatches }) => dispatches > 0).map(({ card }) => card);
  return { ...result, cwd, processes, cardsDrawnOn };
}

function withoutCompiler() {
  const folder = folderWith(Object.fromEntries(['cc', 'gcc', 'clang'].map((name) => [name, '#!/bin/sh\nexit 127\n'])));
  for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o755);
  return { PATH: `${folder}:${process.env.PATH}` };
}

describe('on mock cards', () => {
  before(() => {
    if (!MOCK_GPU) throw new Error('Set MOCK_GPU to the program that provides the mock cards.');
  });

  describe('the choice of card', () => {
    it("puts each worker on a card of its own without Mesa's layer", async () => {
      const { status, stderr, processes } = await onCards(RENDER);
      expect([status, stderr]).to.deep.equal([0, '']);
      expect(processes.map(({ card }) => card)).to.have.members([0, 1, 2]);
    });

    it('keeps to CUDA_VISIBLE_DEVICES, in its order', async () => {
      const { stdout, processes } = await onCards(['doctor'], { env: { CUDA_VISIBLE_DEVICES: '2,1' } });
      expect(stdout).to.match(/^worker0 .* 0000:12:00.0 [^]*^worker1 .* 0000:11:00.0 /m);
      expect(processes.map(({ card }) => card)).to.have.members([1, 2]);
    });

    it('opens no card when none was granted, with or without a compiler', async () => {
      for (const mock of [{}, withoutCompiler()]) {
        const { status, stderr, processes } = await onCards(RENDER, { mock, env: { CUDA_VISIBLE_DEVICES: '' } });
        expect([status, processes], stderr).to.deep.equal([0, []]);
      }
    });

    it("uses Mesa's layer on a host with no compiler", async () => {
      const mock = { ...withoutCompiler(), MOCK_NO_LAYER: '' };
      expect((await onCards(RENDER, { mock, env: { CUDA_VISIBLE_DEVICES: '2' } })).cardsDrawnOn).to.deep.equal([2]);
    });

    it('does not draw on the wrong card with neither, and gives a remedy that works', async () => {
      const mock = { XDG_CACHE_HOME: folderWith() };
      const options = { mock: { ...mock, ...withoutCompiler() }, env: { CUDA_VISIBLE_DEVICES: '2' } };
      const { status, stderr, cardsDrawnOn } = await onCards(RENDER, options);
      expect([status, cardsDrawnOn]).to.deep.equal([1, []]);
      expect(stderr).to.match(/given the card at 0000:12:00.0, but .* 0000:10:00.0.*C compiler.*sortlast setup/);
      await onCards(['setup'], { mock });
      expect((await onCards(RENDER, options)).cardsDrawnOn).to.deep.equal([2]);
    });
  });

  describe('doctor', () => {
    async function expectDiagnosis(env, diagnosis) {
      const { status, stderr } = await onCards(['doctor'], { mock: { MOCK_CARDS: '1' }, env });
      expect(stderr).to.include(diagnosis);
      expect(status).to.equal(1);
    }

    it('fails for a missing driver file', () => expectDiagnosis({ VK_DRIVER_FILES: '/dev/null' }, 'nvidia_icd.json'));

    it('fails for a MIG slice', () => expectDiagnosis({ CUDA_VISIBLE_DEVICES: 'MIG-4e2f' }, 'is a MIG slice'));

    it('fails for a card with no graphics queue', async () => {
      const manifest = execFileSync(MOCK_GPU, ['sh', '-c', 'cat "$VK_DRIVER_FILES"'], { encoding: 'utf8' });
      const driver = JSON.parse(manifest).ICD.library_path;
      const [library, changed] = ['driver.so', 'driver.json'].map((name) => join(folderWith(), name));
      const source = fileURLToPath(new URL('compute-only.c', import.meta.url));
      execFileSync('cc', ['-shared', '-fPIC', `-DDRIVER="${driver}"`, source, '-o', library]);
      writeFileSync(changed, manifest.replace(driver, library));
      await expectDiagnosis({ VK_DRIVER_FILES: changed }, 'has no graphics queue');
    });
  });

  describe('memory', () => {
    it("budgets three quarters of the card's free memory, shared among its workers", async () => {
      const { stdout } = await onCards(['doctor', '--workers', '2'], { mock: { MOCK_CARDS: '1', MOCK_MB: '81920' } });
      expect(stdout.match(/ 30720 MB /g)).to.have.length(2);
    });

    it('takes no more of a large card, or of the host, than of a small one', async () => {
      const cwd = folderWith({ 'triangle.obj': TRIANGLE, 'ball.nrrd': nrrdOf(32, ballSamples(32)) });
      async function peaksOn(MOCK_MB) {
        const args = [...RENDER, 'ball.nrrd', '--stats', 'stats.json'];
        const { processes } = await onCards(args, { cwd, mock: { MOCK_CARDS: '1', MOCK_MB } });
        const [{ peakRssMb }] = JSON.parse(readFileSync(join(cwd, 'stats.json'), 'utf8')).workers;
        return { cardMb: processes[0].peakBytes / 2 ** 20, hostMb: peakRssMb };
      }
      const [small, large] = [await peaksOn('2048'), await peaksOn('81920')];
      expect(large.cardMb).to.be.within(1, Math.min(500, small.cardMb + 64));
      expect(large.hostMb).to.be.within(20, small.hostMb + 100);
    });

    it('lowers the budget and finishes the frame when memory has been taken', async () => {
      const side = 320;
      const samples = new Uint16Array(side ** 3).map((_, index) => 1000 + (index % side) + index / side ** 2);
      const header = `NRRD0004\ntype: ushort\ndimension: 3\nsizes: ${side} ${side} ${side}\nendian: little\nencoding: raw\n\n`;
      const cwd = folderWith({ 'volume.nrrd': Buffer.concat([Buffer.from(header), Buffer.from(samples.buffer)]) });
      const render = (out, taken) => {
        const mock = { MOCK_CARDS: '1', MOCK_MB: '2048', MOCK_TAKEN_MB: taken, XDG_CACHE_HOME: cwd };
        return onCards(['render', 'volume.nrrd', '--size', '96x64', '--out', out], { cwd, mock });
      };
      await render('roomy.png', '0');
      const { status, stderr, processes } = await render('tight.png', '1938');
      expect(stderr)
        .to.match(/ran out of GPU memory.*--memory \d+/)
        .and.not.include('was lost');
      expect([status, processes.length]).to.deep.equal([0, 1]);
      const pixels = ['tight.png', 'roomy.png'].map((name) => sharp(join(cwd, name)).ensureAlpha().raw().toBuffer());
      expectSamePixels(...(await Promise.all(pixels)));
    });

    it('says in a line that no budget is small enough, and does not start again', async () => {
      const mock = { MOCK_CARDS: '1', MOCK_MB: '128', MOCK_TAKEN_MB: '108' };
      const { status, stderr, processes } = await onCards([...RENDER, '--size', '4000x3000', '--opacity', '.5'], {
        mock,
      });
      expect(stderr).to.match(/^sortlast: .*out of memory even with --memory 16\..*\n$/);
      expect([status, processes.length]).to.deep.equal([1, 1]);
    });
  });

  describe('a faulty card', () => {
    async function filmWith(fault) {
      const film = ['render', 'triangle.obj', '--size', '64x64', '--frames', '40', '--orbit', '1', '--out', 'f/%d.png'];
      const { status, stderr, cwd } = await onCards(film, {
        mock: { MOCK_CARDS: '2', MOCK_FAULTY_CARD: '0', ...fault },
      });
      expect([status, readdirSync(join(cwd, 'f')).length], stderr).to.deep.equal([0, 40]);
      expect(stderr).not.to.include('last words');
      return stderr;
    }

    it('is noticed within 30 s when it hangs, and the film is finished', async () => {
      expect(await filmWith({ MOCK_HANG_AFTER: '20' })).to.match(/worker0 was lost: .*hangs.* for 2\d s/);
    });

    it('is named as the cause when it is lost, with no warning from its start', async () => {
      expect(await filmWith({ MOCK_LOSE_AFTER: '20' })).to.match(/worker0 was lost: The GPU failed/);
    });
  });
});
