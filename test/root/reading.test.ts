// Who reads a data set in pieces, on three hosts. It needs what launchers.test.ts needs for ssh.
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import sharp from 'sharp';
import { writeTetrahedra } from '../../bench/tetrahedra.js';
import { expectSamePixels } from '../coordinator/rig.ts';
import { HOSTS, Site } from './site.ts';

const PIECES = 16;
const DATA = { side: 40 };

describe('a data set in pieces, on three hosts', () => {
  let site;
  /** Every host sees this folder, and none sees `site.home`. */
  const shared = (name) => join(site.folder, name);
  const pixelsOf = (name) =>
    sharp(join(site.home, `${name}.png`))
      .ensureAlpha()
      .raw()
      .toBuffer();
  const onHosts = ['--hosts', HOSTS.join(), '--workers', '3'];

  function render(name, path, options = onHosts) {
    const output = ['--out', `${name}.png`, '--stats', `${name}.json`];
    return ['sortlast', 'render', path, '--size', '160x100', '--opacity', '0.5', ...output, ...options];
  }

  /** Checks the picture. Returns how many pieces the coordinator has read, and each worker. */
  async function expectExact(name) {
    expectSamePixels(await pixelsOf(name), await pixelsOf('reference'), name);
    const { coordinator, workers } = JSON.parse(readFileSync(join(site.home, `${name}.json`), 'utf8'));
    const theirs = workers.map(({ piecesRead }) => piecesRead);
    return { own: coordinator.piecesRead, theirs, total: theirs.reduce((sum, count) => sum + count) };
  }

  before(async () => {
    if (process.getuid?.() !== 0) throw new Error('These tests make network namespaces, which needs root on Linux.');
    site = new Site();
    await site.build();
    await site.run(render('reference', writeTetrahedra(shared('reference'), DATA), ['--workers', '1']));
  });
  after(() => site?.destroy());

  it('is read by the workers if they share its folder, and by no one in the next run', async () => {
    const path = writeTetrahedra(shared('data'), DATA);
    await site.run(render('cold', path));
    const { own, theirs, total } = await expectExact('cold');
    expect([own, total]).to.deep.equal([0, PIECES]);
    expect(theirs.filter((count) => count > 0).length).to.be.above(1);
    await site.run(render('warm', path));
    expect(await expectExact('warm')).to.include({ own: 0, total: 0 });
  });

  it('is read by the coordinator if they do not, and a host with other files of that name is named', async () => {
    const path = writeTetrahedra(join(site.home, 'data'), DATA);
    const other = dirname(writeTetrahedra(shared('other'), { ...DATA, phase: 1 }));
    await site.run(['ssh', HOSTS[1], `cp -r ${other} ${dirname(path)}`]);
    const output = await site.run(render('private', path));
    expect(await expectExact('private')).to.include({ own: PIECES, total: 0 });
    expect(output.match(/is another file for worker \S+/g)).to.deep.equal([`is another file for worker ${HOSTS[1]}`]);
  });

  it('gives the same picture when a worker is killed while it reads', async () => {
    const path = writeTetrahedra(shared('killed'), DATA);
    // The host's cache is on its own /run, which its sshd sees.
    const entries = `/proc/${site.processesOn(HOSTS[0], 'sshd')[0]}/root/run/.cache/sortlast/assets`;
    const before = readdirSync(entries).length;
    const run = site.start(render('killed', path));
    while (readdirSync(entries).length < before + 1 && run.child.exitCode === null) await new Promise(setImmediate);
    for (const pid of site.processesOn(HOSTS[0], '--join-info')) process.kill(pid, 'SIGKILL');
    expect(await run.done, run.output).to.equal(0);
    expect(run.output).to.match(new RegExp(`Worker ${HOSTS[0]} (was lost|did not start)`));
    expect(await expectExact('killed')).to.include({ own: 0 });
  });

  it('gives exit 2 for a bad piece that a worker read', async () => {
    const path = writeTetrahedra(shared('bad'), DATA);
    truncateSync(shared('bad/pieces-7.vtu'), 100_000);
    const run = site.start(render('bad', path));
    expect(await run.done, run.output).to.equal(2);
    expect(run.output).to.match(/bad\/pieces-7\.vtu.*cut off/);
  });
});
