import { expect } from 'chai';
import { runCommand, succeed } from '../support/command.js';
import { folderWith } from '../support/folder.js';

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
