import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { channelFileNames, OutputPattern } from '../../cli/render/names.ts';
import { runCommand, startCommand, succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, plyOf, quad, torus } from '../support/models.ts';
import { expectSamePicture, pixelAt, readPicture } from '../support/pictures.ts';

const SMALL = ['--size', '64x48', '--workers', '1'];
const RING = plyOf(torus());
const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('sortlast render', () => {
  it('names a new picture after its input, and writes stats and a trace', async () => {
    const cwd = folderWith({ 'a sheet.PLY': plyOf(quad([0, 0, 0], [1, 0, 0], [0, 1, 0])), 'a sheet.png': 'mine' });
    const options =
      '--size 64x48 --workers 2 --frames 3 --opacity 0.5 --color black --background 1,1,0 --stats s.json --trace t.json';
    const { stdout, stderr } = await succeed(['render', 'a sheet.PLY', ...options.split(' ')], { cwd });
    expect([stdout, readFileSync(join(cwd, 'a sheet.png'), 'utf8')]).to.deep.equal(['a sheet-2.png\n', 'mine']);
    const picture = await readPicture(join(cwd, 'a sheet-2.png'));
    expect(pixelAt(picture, 0, 0)).to.deep.equal([255, 255, 0, 255]);
    expect(pixelAt(picture, 32, 24)[0]).to.be.within(126, 160);

    const { firstFrameMs, frames, workers } = jsonAt(cwd, 's.json');
    expect([firstFrameMs > 0, frames.length, workers.length]).to.deep.equal([true, 3, 2]);
    expect(workers.filter(({ pid, adapter, peakRssMb }) => pid > 0 && adapter && peakRssMb > 0)).to.have.length(2);
    expect(Math.max(...workers.map(({ triangles }) => triangles))).to.equal(2);
    expect(workers.filter(({ pid }) => isRunning(pid))).to.deep.equal([]);
    expect(stderr.match(/in software/g) ?? []).to.have.length(workers[0].software ? 1 : 0);

    const slices = jsonAt(cwd, 't.json').traceEvents.filter(({ ph }) => ph === 'X');
    expect(slices.map(({ name }) => name)).to.include.members(['draw transparent', 'present', 'send']);
    expect(new Set(slices.map(({ args }) => args.frame))).to.have.all.keys(0, 1, 2);
    const ends = new Map();
    for (const { tid, ts, dur } of slices) {
      expect(ts, 'slices of one track overlap').to.be.at.least(ends.get(tid) ?? 0);
      ends.set(tid, ts + dur);
    }
  });

  for (const signal of ['SIGINT', 'SIGTERM']) {
    it(`keeps whole frames and leaves nothing else after ${signal}`, async function () {
      if (process.platform === 'win32') this.skip();
      const [cwd, temporary] = [folderWith({ 'ring.ply': RING }), folderWith()];
      const args = [
        'render',
        'ring.ply',
        ...SMALL,
        '--frames',
        '999999999',
        '--resume',
        '--orbit',
        '1',
        '--out',
        'film/%d.png',
      ];
      const running = startCommand([...args, '--stats', 's.json'], {
        cwd,
        env: { TMPDIR: temporary, XDG_RUNTIME_DIR: temporary },
      });
      while (running.stdout === '' && running.child.exitCode === null) await sleep(20);
      running.child.kill(signal);
      const { status, stderr } = await running.ended;
      const count = Number(/(\d+) of 999999999 frames are kept/.exec(stderr)?.[1]);
      expect([status, count > 0], stderr).to.deep.equal([1, true]);
      const workers = jsonAt(cwd, 's.json').workers.map(({ pid }) => pid);
      expect(readdirSync(join(cwd, 'film'))).to.have.members(
        Array.from({ length: count }, (_, frame) => `${frame}.png`),
      );
      expect(await readPicture(join(cwd, 'film', `${count - 1}.png`))).to.include({ width: 64 });
      expect([workers.length, workers.filter(isRunning), readdirSync(temporary)]).to.deep.equal([1, [], []]);
    });
  }

  it('resumes with only the missing and the cut frames, and refuses if a setting has changed', async () => {
    const cwd = folderWith({ 'ring.ply': RING });
    const film = ['render', 'ring.ply', ...SMALL, '--frames', '4', '--out', 'f%02d.png', '--orbit'];
    await succeed([...film, '20'], { cwd });
    const [lost, { mtimeMs }] = [await readPicture(join(cwd, 'f02.png')), statSync(join(cwd, 'f01.png'))];
    rmSync(join(cwd, 'f02.png'));
    const refused = await runCommand([...film, '21', '--resume'], { cwd });
    expect([refused.status, existsSync(join(cwd, 'f02.png'))]).to.deep.equal([2, false]);
    expect(refused.stderr).to.include(': --orbit changed');
    truncateSync(join(cwd, 'f03.png'), statSync(join(cwd, 'f03.png')).size - 100);
    expect((await succeed([...film, '20', '--resume'], { cwd })).stdout).to.equal('f02.png\nf03.png\n');
    expect(statSync(join(cwd, 'f01.png')).mtimeMs).to.equal(mtimeMs);
    await expectSamePicture(await readPicture(join(cwd, 'f02.png')), lost);
  });

  it('refuses to resume once a side file of a finished step has changed', async () => {
    const header = (step) =>
      `NRRD0004\ntype: uint8\ndimension: 3\nsizes: 4 4 4\nencoding: raw\ndata file: ${step}.raw\n`;
    const files = [0, 1, 2, 3, 4].flatMap((step) => [
      [`${step}.nhdr`, header(step)],
      [`${step}.raw`, ballSamples(4)],
    ]);
    const cwd = folderWith(Object.fromEntries(files));
    const film = ['render', '%d.nhdr', ...SMALL, '--out', '%d.jpg', '--resume'];
    await succeed([...film, '--frames', '2'], { cwd });
    writeFileSync(join(cwd, '1.raw'), ballSamples(4, 100));
    const { status, stderr } = await runCommand(film, { cwd });
    expect([status, existsSync(join(cwd, '2.jpg'))]).to.deep.equal([2, false]);
    expect(stderr).to.include('1.jpg: a side file of a step changed');
  });

  it('writes a file for each channel of a wall wider than one picture may be, under names that stay in the folder', async () => {
    const wall = `#Equalizer 1.2 ascii
      server { config {
        appNode { pipe { window { channel { name "../left" } } window { channel { name "right%d" } } } }
        layout { view {} }
        canvas { layout 0 wall {}
          segment { channel "../left" viewport [ 0 0 0.25 1 ] }
          segment { channel "right%d" viewport [ 0.25 0 0.75 1 ] } }
        compound { channel ( segment 0 view 0 ) }
        compound { channel ( segment 1 view 0 ) } } }`;
    const cwd = folderWith({ 'ring.ply': RING, 'wall.eqc': wall });
    await succeed(['render', 'ring.ply', '--config', 'wall.eqc', '--size', '40000x2', '--out', 'out/%c.png'], { cwd });
    const names = readdirSync(join(cwd, 'out')).sort();
    expect(names).to.deep.equal(['_._left.png', 'right%d.png']);
    const pictures = await Promise.all(names.map((name) => readPicture(join(cwd, 'out', name))));
    expect(pictures.map(({ width }) => width)).to.deep.equal([10000, 30000]);
  });

  describe('with bad input', () => {
    const files = {
      'ring.ply': RING,
      'cut.ply': RING.slice(0, 900),
      'old.png': 'old',
      'bad.eqc': '#Equalizer 1.2 ascii\nserver { confg',
      's.json': { nodes: [{ model: 'gone.ply' }] },
      'far.json': { nodes: [{ model: 'https://localhost/a.ply' }] },
      'ok.json': { nodes: [] },
    };
    const faults = {
      'cut.ply --out old.png': 'cut.ply',
      's.json': /s\.json:1:11: .*gone\.ply/,
      'far.json': 'nothing is ever fetched',
      'ring.ply --config bad.eqc': 'bad.eqc:2:10',
      'ring.ply --out no/such/a.png': 'there is no folder',
      'ring.ply --out a.bmp': '.png',
      'ok.json --stats ok.json': 'already reads',
      'ring.ply --frames 9 --out f%d.png --stats f7.png': 'already reads or writes',
      'ring.ply --out a.png --join-file a.png': 'already reads or writes',
      'ring.ply --size 99999x9': 'size',
      'ring.ply --transparency tild': 'did you mean "tiled"',
      'ring.ply --hosts localhost --launcher shh': 'did you mean "ssh"',
      'ring.ply --wokers 2': '--workers',
      'ring.ply --resume': '%d',
    };
    for (const [words, cause] of Object.entries(faults)) {
      it(`gives status 2, one line and no file for: ${words}`, async () => {
        const cwd = folderWith(files);
        const { status, stdout, stderr } = await runCommand(['render', ...words.split(' ')], { cwd });
        const lines = stderr
          .trim()
          .split('\n')
          .filter((line) => !line.includes('in software'));
        expect([status, stdout, lines.length], stderr).to.deep.equal([2, '', 1]);
        expect(lines[0]).to[typeof cause === 'string' ? 'include' : 'match'](cause);
        expect(readdirSync(cwd)).to.have.members(Object.keys(files));
        expect(readFileSync(join(cwd, 'old.png'), 'utf8')).to.equal('old');
      });
    }
  });
});

describe('the names of pictures', () => {
  it('have their fields filled, and keep any other percent sign', () => {
    expect(new OutputPattern('50% %c/%%d-%03d.png').format(7, '%d$&')).to.equal('50% %d$&/%d-007.png');
    expect(new OutputPattern('100%%d.png').byFrame).to.equal(false);
  });

  it('are found by listing their folder, wherever the number stands', async () => {
    const folder = folderWith({ 'f1007-a/x.png': '', 'f112-a/x.png': '', 'f10012-a/x.png': '', 'f1003-b/x.png': '' });
    expect(await new OutputPattern(join(folder, 'f1%03d-%c/x.png')).listFrames('a')).to.deep.equal([7]);
  });

  it('differ for channels that a file system could not tell apart', () => {
    expect(channelFileNames(['a/b', 'a:b', 'A_b', '..', ''])).to.deep.equal(['a_b', 'a_b-2', 'A_b-3', '__', 'channel']);
  });
});

describe('sortlast', () => {
  it('tells its version', async () => {
    const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
    expect((await succeed(['--version'])).stdout).to.equal(`${version}\n`);
  });

  it('says nothing when the reader of its output has gone', async () => {
    const running = startCommand(['render', '--help']);
    running.child.stdout.destroy();
    expect(await running.ended).to.include({ status: 0, stderr: '' });
  });

  it('has help with examples for every command', async () => {
    const commands = ['render', 'compare', 'serve', 'check', 'config', 'info', 'worker', 'doctor'];
    const helps = await Promise.all(commands.map((command) => succeed([command, '--help'])));
    for (const [index, { stdout }] of helps.entries())
      expect(stdout).to.match(new RegExp(`Examples?:[^]*sortlast ${commands[index]}`));
  });
});
