// Paging and the cache, through the command: neither a small budget nor a damaged cache changes a pixel.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { writeWorkload } from '../../bench/workloads.js';
import { succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { expectSamePicture, readPicture } from '../support/pictures.ts';

describe('a scene of opaque rings, glass and smoke', () => {
  let folder, blobFiles, unlimited;

  async function render(...options) {
    const view = ['--workers', '2', '--size', '240x150', '--frames', '2', '--orbit', '40'];
    const files = ['glass.json', 'smoke.json', '--out', 'out.png', '--stats', 'stats.json'];
    await succeed(['render', ...files, ...view, ...options], { cwd: folder, env: { XDG_CACHE_HOME: folder } });
    const { workers } = JSON.parse(readFileSync(join(folder, 'stats.json'), 'utf8'));
    return {
      ...(await readPicture(join(folder, 'out.png'))),
      held: Math.max(...workers.map(({ triangles }) => triangles)),
    };
  }

  before(async () => {
    folder = folderWith();
    writeWorkload(folder, 'glass', { scale: 0.3 });
    writeWorkload(folder, 'smoke', { scale: 0.2 });
    unlimited = await render();
    const entries = join(folder, 'sortlast', 'assets');
    blobFiles = readdirSync(entries).map((id) => join(entries, id, 'blobs'));
  });

  it('is the same with a budget of a tenth of its size', async () => {
    const megabytes = blobFiles.reduce((sum, path) => sum + statSync(path).size, 0) / 2 ** 20;
    const limited = await render('--memory', String(megabytes / 10));
    expect(new Set(new Uint32Array(Uint8Array.from(unlimited.pixels).buffer)).size).to.be.above(1000, 'colours');
    expect(limited.held).to.be.below(unlimited.held / 2);
    await expectSamePicture(limited, unlimited, { levels: 5 });
  });

  it('is the same when the workers find its pages and bricks damaged', async () => {
    for (const path of blobFiles) writeFileSync(path, Buffer.alloc(statSync(path).size, 0x3f));
    await expectSamePicture(await render(), unlimited, { levels: 5 });
  });
});
