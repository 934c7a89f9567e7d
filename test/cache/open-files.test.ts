import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect } from 'chai';
import { builtFile } from '../../common/package-files.ts';
import { folderWith } from '../support/folder.ts';

describe('reading blobs', () => {
  it('needs few file descriptors, however many are asked for at once', function () {
    if (process.platform === 'win32') this.skip();
    const path = join(folderWith({ blobs: 'abcd' }), 'blobs');
    const program = `
      const { readIntact } = await import(${JSON.stringify(builtFile('scene/cache/blobs.js'))});
      const read = () => readIntact(${JSON.stringify(path)}, 0, { bytes: 4, checksum: ${crc32('abcd')} });
      console.log((await Promise.all(Array.from({ length: 2000 }, read))).filter(Boolean).length);`;
    const command = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', program];
    const { stdout, stderr } = spawnSync('sh', command, { encoding: 'utf8' });
    expect(stdout.trim(), stderr).to.equal('2000');
  });
});
