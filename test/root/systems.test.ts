// Needs root, debootstrap, and Debian's chromium-common for its SwiftShader. It downloads from apt's and npm's mirrors.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import sharp from 'sharp';
import { explainNoDriver } from '../../render/gpu/advice.ts';
import { expectSamePixels } from '../coordinator/rig.ts';
import { succeed } from '../support/command.ts';
import { ballSamples, nrrdOf, plyOf, torus } from '../support/models.ts';
import { Chroot, fetchPortableNode } from './chroot.ts';

describe('a bare Debian system', function () {
  this.timeout(600_000);
  let [current, old] = [];
  const inCheckout = (system, name) => join(system.home, 'sortlast', name);

  before(async () => {
    [current, old] = [new Chroot(), new Chroot()];
    const advised = /apt-get install (.*)/.exec(explainNoDriver())[1].split(' ');
    const node = fetchPortableNode();
    await Promise.all([current.install('bookworm', advised, node), old.install('bullseye', [], node)]);
    for (const system of [current, old]) writeFileSync(inCheckout(system, 'model.ply'), plyOf(torus()));
    writeFileSync(inCheckout(current, 'volume.nrrd'), nrrdOf(8, ballSamples(8)));
  });

  it("runs the README's commands with only the packages that we advise", async () => {
    const [, commands] = /^```sh\n([^]*?)^```/m.exec(readFileSync(inCheckout(current, 'README.md'), 'utf8'));
    const output = await current.run(`test -z "$(find /usr/lib -name libEGL.so)"\nnpm start\n${commands}`);
    expect(output).to.include('llvmpipe');
    for (const name of ['example.png', 'frame.png']) expect(existsSync(inCheckout(current, name)), name).to.equal(true);
  });

  it('that is too old for Dawn names one command, after which workers start by themselves', async () => {
    const mounts = { 'opt/driver': '/usr/lib/chromium', 'opt/debian12': current.root };
    const sortlast = (args) => old.run(`SORTLAST_DRIVER=/opt/driver node dist/cli/main.js ${args}`, mounts);
    const render = 'render model.ply --size 160x100 --workers 2 --out';
    const failureOf = (args) => sortlast(args).then(expect.fail, ({ message }) => message);
    expect(await failureOf(`${render} old.png`))
      .to.include('too old for Dawn')
      .and.include('sortlast setup --from');
    expect(await failureOf('setup')).to.include('Dawn does not load with the libraries of this system');

    await sortlast('setup --from /opt/debian12');
    await sortlast(`${render} old.png`);
    const cwd = inCheckout(old, '');
    await succeed(`${render} new.png`.split(' '), { cwd, env: { XDG_CACHE_HOME: old.root } });
    const pixels = ['old.png', 'new.png'].map((name) => sharp(join(cwd, name)).ensureAlpha().raw().toBuffer());
    expectSamePixels(...(await Promise.all(pixels)));
  });
});
