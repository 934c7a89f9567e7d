// Runs before `npm start` and `npm test`: installs what is missing, builds, and sees that there is a GPU driver.
// It imports nothing that has to be installed or built first.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const manifest = readJson('package.json');

function stop(message) {
  console.error(`sortlast: ${message}`);
  process.exit(1);
}

const runNode = (args, stdio = 'inherit') => spawnSync(process.execPath, args, { stdio, encoding: 'utf8' });

function checkNode() {
  const least = manifest.engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(least, 'en', { numeric: true }) >= 0) return;
  stop(`Node ${process.versions.node} is too old. Install Node ${least} or newer.`);
}

function install() {
  const { packages } = readJson('package-lock.json');
  const folders = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).map(
    (name) => `node_modules/${name}`,
  );
  const isCurrent = (folder) =>
    existsSync(`${folder}/package.json`) && readJson(`${folder}/package.json`).version === packages[folder].version;
  if (folders.every(isCurrent)) return;
  console.error('sortlast: Installing packages.');
  const options = ['--include=dev', '--no-save', '--no-audit', '--no-fund'];
  if (runNode([process.env.npm_execpath, 'install', ...options]).status !== 0) stop('"npm install" failed.');
}

async function provideDriver() {
  const tryGpu = () => runNode(['scripts/try-gpu.js'], 'pipe');
  let trial = tryGpu();
  const { explainNoDriver, unpackCommand } = await import('../dist/render/gpu/advice.js');
  if (trial.stdout === explainNoDriver() && existsSync('/etc/debian_version')) {
    console.error("sortlast: No GPU driver was found. Unpacking SwiftShader from Debian's packages into the cache.");
    spawnSync('sh', ['-c', unpackCommand()], { stdio: 'inherit' });
    trial = tryGpu();
  }
  if (trial.status !== 0) stop(trial.stdout || `The GPU driver crashed.\n${trial.stderr}`);
}

checkNode();
install();
if (runNode(['scripts/build.js']).status !== 0) stop('The build failed.');
await provideDriver();
