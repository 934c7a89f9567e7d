// No output is ever truncated, replaces an input, or gives away a path.
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { expect } from 'chai';
import sharp from 'sharp';
import { FilmLabels } from '../../cli/render/resume.ts';
import { writeFileAtomic, writeNewFile } from '../../common/write.ts';
import { encodePicture } from '../../image/formats.ts';
import { isWholePicture, Scene } from '../../library/index.ts';
import { COMMAND, runCommand } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';

const WRITE_MODULE = new URL('../../dist/common/write.js', import.meta.url).href;
const NOISE = { width: 64, height: 64, pixels: Uint8Array.from({ length: 64 * 64 * 4 }, (_, i) => (i * i) % 251) };

const failure = (promise) =>
  promise.then(
    () => 'it succeeded',
    ({ message }) => message,
  );

/** Runs Node under a limit of 512 bytes a file. With its signal ignored, that acts as a full disk does. */
function onFullDisk(cwd, args, redirection = '') {
  const script = `trap '' XFSZ; ulimit -f 1; exec "$@" ${redirection}`;
  return spawnSync('sh', ['-c', script, 'sh', process.execPath, ...args], { cwd, encoding: 'utf8' });
}

describe('writing a file', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('fails on a full disk, keeps the older file and leaves no other', () => {
    const cwd = folderWith({ 'a.txt': 'older' });
    const program = `const { writeFileAtomic, writeNewFile } = await import('${WRITE_MODULE}');
      const data = Buffer.alloc(5000);
      for (const writing of [() => writeFileAtomic('a.txt', data), () => writeNewFile((n) => n + '.txt', data)])
        await writing().catch((error) => console.log(error.message));`;
    const { stdout } = onFullDisk(cwd, ['--input-type=module', '-e', program]);
    expect(stdout).to.match(/^a\.txt: cannot be written.*\n1\.txt: cannot be written/);
    expect([readdirSync(cwd), readFileSync(join(cwd, 'a.txt'), 'utf8')]).to.deep.equal([['a.txt'], 'older']);
  });

  it('fails if a redirected result does not fit', () => {
    const { status, stderr } = onFullDisk(folderWith(), [COMMAND, 'config', '--workers', '8'], '> eight.eqc');
    expect([status, stderr]).to.deep.equal([1, 'sortlast: standard output cannot be written: file too large\n']);
  });

  it('adds to a file that standard output is appended to', () => {
    const cwd = folderWith({ log: 'older ' });
    const program = `await (await import('${WRITE_MODULE}')).writeFileAtomic('/dev/stdout', 'newer');`;
    onFullDisk(cwd, ['--input-type=module', '-e', program], '>> log');
    expect(readFileSync(join(cwd, 'log'), 'utf8')).to.equal('older newer');
  });

  it('removes what a killed write left', async () => {
    const cwd = folderWith();
    const program = `const { writeNewFile } = await import('${WRITE_MODULE}');
      let calls = 0;
      await writeNewFile(() => (calls++ ? process.kill(process.pid, 'SIGKILL') : 'a.txt'), 'text');`;
    spawnSync(process.execPath, ['--input-type=module', '-e', program], { cwd });
    expect(readdirSync(cwd).join()).to.match(/^\.sortlast-draft-/);
    await writeFileAtomic(join(cwd, 'b.txt'), 'text');
    expect(readdirSync(cwd)).to.deep.equal(['b.txt']);
  });

  it('goes through a link, keeps the permissions, and takes a free name if asked to', async () => {
    const folder = folderWith({ '1.txt': 'older' });
    const [file, link] = [join(folder, '1.txt'), join(folder, 'link')];
    chmodSync(file, 0o640);
    symlinkSync('1.txt', link);
    await writeFileAtomic(link, 'newer');
    expect(await writeNewFile((n) => join(folder, `${n}.txt`), 'other')).to.equal(join(folder, '2.txt'));
    const found = [lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777, readFileSync(file, 'utf8')];
    expect(found).to.deep.equal([true, 0o640, 'newer']);
  });
});

describe('an output', () => {
  let folder, scene;

  before(async () => {
    const texture = await sharp({ create: { width: 1, height: 1, channels: 3, background: 'red' } })
      .png()
      .toBuffer();
    const steps = [0, 1, 2, 3, 4].flatMap((step) => [
      [`${step}.obj`, `mtllib ${step}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n`],
      [`${step}.mtl`, `newmtl m\nmap_Kd ${step}.png\n`],
      [`${step}.png`, texture],
    ]);
    const nodes = [{ sequence: '%d.obj' }];
    folder = folderWith({ ...Object.fromEntries(steps), 'scene.json': { nodes }, 'other.png': texture });
    scene = new Scene({ cacheFolder: folderWith() });
    await scene.open(join(folder, 'scene.json'));
  });
  after(() => scene.close());

  it('may replace no input and no side file, not even of a step that has not been read', async () => {
    for (const name of ['scene.json', '1.obj', '0.mtl', '3.png'])
      expect(await failure(scene.checkOutput(join(folder, name))), name).to.include('already reads');
    await scene.checkOutput(join(folder, 'other.png'));
  });

  it('of a saved scene may replace its scene file, and nothing else of it', async () => {
    await scene.save(join(folder, 'scene.json'));
    expect(await failure(scene.save(join(folder, '1.mtl')))).to.include('already reads');
  });

  it('of render is refused before any frame is written', async () => {
    const args = ['render', '3.obj', '--workers', '1', '--frames', '9', '--out', '%d.png'];
    const before = readFileSync(join(folder, '0.png'));
    const { status, stderr } = await runCommand(args, { cwd: folder });
    expect([status, readFileSync(join(folder, '0.png'))]).to.deep.equal([2, before]);
    expect(stderr).to.include('3.png: this run already reads');
  });

  it('of check may not replace the config', async () => {
    const { status, stderr } = await runCommand(['check', 'a.dot', '--diagram', './a.dot'], {
      cwd: folderWith({ 'a.dot': '' }),
    });
    expect([status, stderr.includes('already reads')]).to.deep.equal([2, true]);
  });

  it('is labelled with no path, and still shows when a side file has changed', async () => {
    const labels = await FilmLabels.create(scene, {});
    const sideFile = join(folderWith({ 'private.raw': '1' }), 'private.raw');
    const label = labels.encode([sideFile]);
    const { sealedPaths } = JSON.parse(Buffer.from(label, 'base64url').toString()).sideFiles;
    expect(() => inflateSync(Buffer.from(sealedPaths, 'base64').subarray(16))).to.throw();
    expect(Buffer.from(label, 'base64url').toString()).not.to.include('private');
    expect(labels.changesSince(label)).to.deep.equal([]);
    writeFileSync(sideFile, '12');
    expect(labels.changesSince(label)).to.deep.equal(['a side file of a step']);
  });
});

describe('a picture that was cut', () => {
  for (const format of ['png', 'jpeg', 'webp', 'tiff']) {
    it(`is told from a whole ${format} file`, async () => {
      const whole = await encodePicture(NOISE, format, { opaque: true, label: 'a' });
      const files = { whole, empty: '', half: whole.subarray(0, whole.length >> 1), nearly: whole.subarray(0, -30) };
      const folder = folderWith(files);
      const found = await Promise.all(Object.keys(files).map((name) => isWholePicture(join(folder, name))));
      expect(found).to.deep.equal([true, false, false, false]);
    });
  }
});
