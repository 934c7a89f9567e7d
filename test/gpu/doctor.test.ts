import { expect } from 'chai';
import { COMMAND, runCommand, startNode, succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';

describe('sortlast doctor', () => {
  it('lists every worker, and draws', async () => {
    const { stdout } = await succeed(['doctor', '--workers', '2'], { env: { XDG_CACHE_HOME: folderWith() } });
    expect(stdout).to.include('worker0').and.include('worker1').and.include('a test picture was drawn');
  });

  it('says why there is no GPU', async () => {
    const { status, stdout, stderr } = await runCommand(['doctor'], { env: { SORTLAST_BACKEND: 'glide' } });
    expect(status).to.equal(1);
    expect(stdout).to.include('failed');
    expect(stderr).to.include('SORTLAST_BACKEND is "glide"');
  });
});

describe('an old Node', () => {
  it('is named as the cause', async () => {
    const pretend = "data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '20.9.0' })";
    for (const program of [COMMAND, 'scripts/setup.js']) {
      const { status, stderr } = await startNode(['--import', pretend, program, 'doctor']).ended;
      expect([status, stderr]).to.deep.equal([1, 'sortlast: Node 20.9.0 is too old. Install Node 20.19 or newer.\n']);
    }
  });
});
