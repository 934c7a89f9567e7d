import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { explainLoadFailure } from '../../render/gpu/advice.ts';
import { DRIVER_FILES } from '../../render/gpu/environment.ts';

const run = (command, args, env) => spawnSync(command, args, { env: { ...process.env, ...env }, encoding: 'utf8' });
const tryGpu = (env) => run(process.execPath, ['scripts/try-gpu.js'], env);

describe('finding the GPU', () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'sortlast-gpu-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it('opens one, and prints nothing about back ends that are absent', () => {
    const { status, stdout, stderr } = tryGpu();
    expect(status, stdout).to.equal(0);
    expect(stderr).not.to.include("Couldn't load");
  });

  it('names a back end that the system does not have', () => {
    expect(tryGpu({ SORTLAST_BACKEND: 'glide' }).stdout).to.include('SORTLAST_BACKEND is "glide"');
  });

  it('with no driver, gives a command that unpacks one into any folder', function () {
    if (process.platform !== 'linux') this.skip();
    const driver = join(folder, "it's a $folder");
    const hidden = {
      __EGL_VENDOR_LIBRARY_FILENAMES: '/dev/null',
      VK_DRIVER_FILES: '/dev/null',
      VK_ICD_FILENAMES: '/dev/null',
    };
    const { status, stdout } = tryGpu({ ...hidden, SORTLAST_DRIVER: driver, SORTLAST_BACKEND: '' });
    expect(status).to.equal(1);

    const [bin, temporary] = ['bin', 'tmp'].map((name) => join(folder, name));
    const files = Object.values(DRIVER_FILES);
    const fakes = {
      'apt-get': 'true',
      dpkg: `mkdir -p usr/lib/chromium; cd usr/lib/chromium; touch ${files.join(' ')}`,
    };
    for (const path of [bin, temporary]) mkdirSync(path);
    for (const [name, script] of Object.entries(fakes)) {
      writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`);
      chmodSync(join(bin, name), 0o755);
    }
    run('sh', ['-c', /no root: (.*)/.exec(stdout)[1]], { PATH: `${bin}:${process.env.PATH}`, TMPDIR: temporary });
    expect(files.filter((name) => existsSync(join(driver, name)))).to.deep.equal(files);
    expect(readdirSync(temporary)).to.deep.equal([]);
  });

  it('names the system library that is too old', () => {
    const advice = (library, version) => explainLoadFailure(new Error(`${library}: version \`${version}' not found`));
    expect(advice('/lib64/libc.so.6', 'GLIBC_2.34')).to.include('needs glibc 2.34');
    expect(advice('/lib64/libstdc++.so.6', 'GLIBCXX_3.4.30')).to.include('C++ library is too old');
  });
});
