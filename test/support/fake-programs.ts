import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from './folder.ts';

/**
 * Gives each test of a suite an environment with no scheduler's variables, and restores the old one afterwards. Returns
 * a function that puts a shell script first on the PATH, and that returns the folder of the scripts.
 */
export function useFakePrograms() {
  let [saved, folder] = [];
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  beforeEach(() => {
    saved = { ...process.env };
    folder = folderWith();
    for (const name in saved) if (/^(SLURM|CUDA|ROCR)_/.test(name)) delete process.env[name];
    process.env.PATH = `${folder}:${saved.PATH}`;
  });
  afterEach(() => {
    for (const name in process.env) if (!(name in saved)) delete process.env[name];
    Object.assign(process.env, saved);
  });
  return (name, script) => {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return folder;
  };
}
