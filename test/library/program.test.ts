import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { startNode } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';

/** Runs a program that draws a mesh with a legend, on a machine with no setup for fonts, and then does `ending`. */
async function runProgram(ending) {
  const [cacheFolder, temporary] = [folderWith(), folderWith()];
  const program = `
    const { launch, Scene } = await import(${JSON.stringify(import.meta.resolve('sortlast'))});
    const scene = new Scene({ cacheFolder: ${JSON.stringify(cacheFolder)} });
    const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0);
    await scene.addMesh({ positions, scalars: { name: 'T', values: [0, 1, 2] } });
    const cluster = await launch(scene, { workers: 1 });
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 12 }, () => cluster.render({ size: [320, 200], signal })));
    ${ending}`;
  const env = { TMPDIR: temporary, FONTCONFIG_PATH: temporary, FONTCONFIG_FILE: 'absent.conf' };
  const result = await startNode(['--input-type=module', '-e', program], { env }).ended;
  const cached = readdirSync(cacheFolder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return { ...result, left: [...cached.map(({ name }) => name), ...readdirSync(temporary)] };
}

describe('a program that uses the library', () => {
  const CLEAN = { status: 0, stdout: '', stderr: '', left: [] };

  it('prints nothing, and ends by itself once its cluster is closed', async () => {
    expect(await runProgram('await cluster.close();')).to.deep.equal(CLEAN);
  });

  it('leaves no file behind if it exits without closing anything', async () => {
    expect(await runProgram('process.exit();')).to.deep.equal(CLEAN);
  });
});
