import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { VideoWriter } from '../../library/index.ts';
import { runCommand, succeed } from '../support/command.ts';
import { useFakePrograms } from '../support/fake-programs.ts';
import { folderWith } from '../support/folder.ts';

const TRIANGLE = { 'a.obj': 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' };

/** Stands in for a frame of one colour. */
function plainFrame(width, height, rgba) {
  const pixels = Uint8Array.from({ length: width * height * 4 }, (_, at) => rgba[at % 4]);
  const crop = () => ({ width, height, pixels });
  return { width, height, crop, isOpaque: rgba[3] === 255, checkOutput: async () => {} };
}

const failure = (promise) =>
  promise.then(
    () => 'it succeeded',
    ({ message }) => message,
  );

describe('a video', () => {
  const fake = useFakePrograms();
  const fakeFfmpeg = (script) =>
    fake('ffmpeg', `[ "$2" = -encoders ] && exec echo libx264\nfor last; do :; done\n${script}`);

  it('is refused before anything is read, without an ffmpeg that can write it', async () => {
    const refusal = async (out, env) =>
      (await runCommand(['render', 'none.ply', '-o', out], { cwd: folderWith(), env })).stderr;
    expect(await refusal('a.mp4', { PATH: folderWith() })).to.include('needs ffmpeg, which is not on the PATH');
    fakeFfmpeg('');
    expect(await refusal('a.webm')).to.include('built without libvpx-vp9');
  });

  it('leaves the older file if it is discarded, or if ffmpeg fails', async () => {
    const folder = folderWith({ 'a.mp4': 'older' });
    const frame = plainFrame(512, 512, [0, 0, 0, 255]);
    const write = async (ending) => {
      const video = new VideoWriter(join(folder, 'a.mp4'));
      for (let count = 0; count < 8; count++) await video.add(frame);
      await video[ending]();
    };
    fakeFfmpeg('exec cat > "${last#file:}"');
    await write('discard');
    for (const reading of ['', 'cat > /dev/null;']) {
      fakeFfmpeg(`${reading} echo No space left >&2; exit 1`);
      expect(await failure(write('finish'))).to.match(/a\.mp4: cannot be written: ffmpeg failed: No space left/);
    }
    expect([readdirSync(folder), readFileSync(join(folder, 'a.mp4'), 'utf8')]).to.deep.equal([['a.mp4'], 'older']);
  });
});

describe("a video from the system's ffmpeg", () => {
  before(function () {
    if (spawnSync('ffprobe', ['-version']).error) this.skip();
  });

  const probe = (path) => {
    const entries = 'stream=codec_name,width,height,pix_fmt,r_frame_rate,nb_read_frames';
    const args = ['-v', 'error', '-count_frames', '-show_entries', entries, '-of', 'csv=p=0', `file:${path}`];
    return execFileSync('ffprobe', args, { encoding: 'utf8' }).trim();
  };

  it('has every frame, at the rate that was asked for, under any name', async () => {
    const [cwd, name] = [folderWith(TRIANGLE), '-a: $(b) "c".mp4'];
    const options = '--workers 1 --size 64x48 --frames 5 --orbit 9 --rate 12'.split(' ');
    const { stdout } = await succeed(['render', 'a.obj', ...options, `--out=${name}`], { cwd });
    expect([stdout, probe(join(cwd, name))]).to.deep.equal([`${name}\n`, 'h264,64,48,yuv420p,12/1,5']);
  });

  it('keeps colours up to the edge of an odd size, and shows a transparent picture over black', async () => {
    const path = join(folderWith(), 'a.webm');
    const video = new VideoWriter(path);
    await video.add(plainFrame(33, 17, [40, 240, 120, 128]));
    await video.finish();
    expect(probe(path)).to.equal('vp9,34,18,yuv420p,30/1,1');
    const rgb = execFileSync('ffmpeg', ['-v', 'error', '-i', path, '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-']);
    rgb.forEach((level, at) => expect(level).to.be.closeTo([20, 120, 60][at % 3], 4));
  });
});
