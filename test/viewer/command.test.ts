import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { runCommand, startCommand } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { plyOf, torus } from '../support/models.ts';
import { connect } from './client.ts';

const NOT_ROBUST_CONFIG = `#Equalizer 1.2 ascii
server { config {
  attributes { robustness OFF }
  appNode { pipe { window { viewport [ 0 0 64 48 ] channel { name "only" } } } }
  compound { channel "only" }
} }`;

describe('sortlast serve', () => {
  const cwd = folderWith({ 'ring.ply': plyOf(torus()), 'brittle.eqc': NOT_ROBUST_CONFIG });
  const options = { cwd, env: { XDG_CACHE_HOME: folderWith() } };
  let server;

  async function serve(...args) {
    server = startCommand(['serve', 'ring.ply', ...args], options);
    await Promise.race([once(server.child.stdout, 'data'), server.ended]);
    expect(server.stdout, server.stderr).to.match(/^http:\S+\n$/);
    return connect(server.stdout.trim());
  }

  afterEach(() => server?.child.kill());

  it('prints only its address, starts from the view options, and exits with 0 at Ctrl-C', async () => {
    const client = await serve('--workers', '1', '--up', 'z', '--view', 'front', '--background', 'white');
    expect((await client.next('welcome')).title).to.equal('ring');
    expect((await client.next('snapshot')).snapshot.settings.background).to.deep.equal([1, 1, 1, 1]);
    const { up, position } = (await client.call('fitScene', { size: [64, 48] })).result.camera;
    expect([up, position[1] < -1]).to.deep.equal([[0, 0, 1], true]);
    server.child.kill('SIGINT');
    expect((await server.ended).status).to.equal(0);
  });

  it('ends with the cause when its cluster cannot go on, tells the browsers, and keeps their edits', async () => {
    const client = await serve('--config', 'brittle.eqc', '--local');
    client.send({ type: 'edit', edits: [{ op: 'set', id: 'n1', state: { opacity: 0.5 } }] });
    await client.next('editResult');
    process.kill((await client.next('cluster')).workers[0].pid, 'SIGKILL');
    const { status, stderr } = await server.ended;
    expect([status, stderr.includes('robustness OFF')]).to.deep.equal([1, true]);
    expect((await client.next('ended')).message)
      .to.include('robustness OFF')
      .and.include('ring-recovered-1.json');
    expect(JSON.parse(await readFile(join(cwd, 'ring-recovered-1.json'), 'utf8')).nodes[0].opacity).to.equal(0.5);
  });

  it('refuses a port out of range, and an empty address', async () => {
    for (const wrong of ['--port=70000', '--address=']) {
      expect((await runCommand(['serve', 'ring.ply', wrong], options)).status, wrong).to.equal(2);
    }
  });
});
