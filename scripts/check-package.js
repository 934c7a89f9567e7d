// Installs the package in an empty folder as a user would, and uses it: the command, the viewer, and the types.
// Usage: node scripts/check-package.js [--git]    With --git it installs the last commit, and not a tarball.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { plyOf, torus } from '../test/support/models.ts';
import { differingPixels, readPicture } from '../test/support/pictures.ts';

const TARBALL_MB_MAX = 2;
const PROGRAM = `
import { InputError, launch, Scene, type Frame } from 'sortlast';
import { mergeOpaque } from 'sortlast/compositor';
import { SceneGraph } from 'sortlast/replica';

const scene = new Scene();
const cluster = await launch(scene, { workers: 1, transparency: 'ranged' });
try {
  await scene.open('ring.ply', { opacity: 0.5 });
  const frame: Frame = await cluster.render({ size: [160, 100] });
  await frame.save('library.png');
  mergeOpaque([], frame.pictures[0].rect);
  SceneGraph.from(scene.graph.snapshot());
  // @ts-expect-error: the types know what an opacity is.
  scene.set('root', { opacity: 'half' });
  process.exitCode = 1;
} catch (error) {
  if (!(error instanceof InputError)) throw error;
} finally {
  await cluster.close();
  await scene.close();
}
`;

const root = fileURLToPath(new URL('..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'sortlast-package-'));
const run = (program, args, options) =>
  execFileSync(program, args, { cwd: folder, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], ...options });
const npm = (args, cwd = folder) => run('npm', args, { cwd, shell: process.platform === 'win32' });
const npx = (line) => npm(['exec', '--no', '--', ...line.split(' ')]);

function pack() {
  const [{ filename, size, files }] = JSON.parse(npm(['pack', '--json', '--pack-destination', folder], root));
  const paths = files.map(({ path }) => path);
  assert(size < TARBALL_MB_MAX * 2 ** 20, `the tarball has ${size} bytes`);
  assert.deepEqual(
    paths.filter((path) => /^test|\.test\.|tsbuildinfo/.test(path)),
    [],
  );
  for (const path of ['LICENSE', 'scene/scene.schema.json']) assert(paths.includes(path), `${path} is not packed`);
  console.log(`packed ${paths.length} files into ${Math.round(size / 1024)} kB`);
  return join(folder, filename);
}

function install(source) {
  const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const tools = ['typescript', '@types/node'].map((name) => `${name}@${devDependencies[name].replace('^', '')}`);
  writeFileSync(join(folder, 'package.json'), '{ "type": "module", "private": true }');
  writeFileSync(join(folder, 'ring.ply'), plyOf(torus()));
  npm(['install', '--no-audit', '--no-fund', '--loglevel', 'error', source, ...tools]);
}

async function checkRendering() {
  npx('sortlast render ring.ply --opacity 0.5 --workers 2 --size 160x100');
  writeFileSync(join(folder, 'program.ts'), PROGRAM);
  npx('tsc --strict --module nodenext --types node --skipLibCheck program.ts');
  run(process.execPath, ['program.js']);
  const [command, library] = await Promise.all(
    ['ring.png', 'library.png'].map((name) => readPicture(join(folder, name))),
  );
  assert(new Set(command.pixels).size > 20, 'the picture is blank');
  assert.deepEqual(differingPixels(command, library), []);
  console.log('the command on two workers and a typed program on one draw the same picture');
}

async function checkViewer() {
  const args = ['node_modules/sortlast/dist/cli/main.js', 'serve', 'ring.ply', '--workers', '1', '--port', '0'];
  const server = spawn(process.execPath, args, { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(server, 'close');
  try {
    const { value: url } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    assert(url, 'serve printed no address');
    const page = await fetch(url);
    assert.equal(page.status, 200);
    assert.match(await page.text(), /<script/);
    console.log('the viewer is served');
  } finally {
    server.kill();
    await closed;
  }
}

try {
  install(process.argv.includes('--git') ? `git+${pathToFileURL(root).href}` : pack());
  await checkRendering();
  await checkViewer();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
