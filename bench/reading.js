// Measures how the reading of a data set in 16 pieces is spread: through the command, cold, on two cores of Linux.
// Usage: node bench/reading.js [--scale K]
// At full scale it has 6 million tetrahedra, and then 60 million, for which it needs about 3 GB in the temporary folder.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { allowedCores } from '#dist/coordinator/pin.js';
import { driverFolder } from '#dist/render/gpu/environment.js';
import { writeTetrahedra } from './tetrahedra.js';

const COMMAND = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));
const REPEATS = 3;

const { values } = parseArgs({ options: { scale: { type: 'string', default: '1' } } });
const folder = mkdtempSync(join(tmpdir(), 'sortlast-reading-'));
const [cache, statsPath] = [join(folder, 'cache'), join(folder, 'stats.json')];
// A driver that was unpacked into the user's cache must still be found.
const env = { ...process.env, XDG_CACHE_HOME: cache, SORTLAST_DRIVER: driverFolder() };

const writeData = (cells) => writeTetrahedra(folder, { side: Math.round(Math.cbrt((cells * values.scale) / 6)) });

/** One cold run with a pinned worker on each of so many cores. `seconds` is from the command to its exit. */
function coldRun(path, cores) {
  rmSync(cache, { recursive: true, force: true });
  const command = [process.execPath, COMMAND, 'render', path, '--size', '1280x720', '--workers', `${cores}`, '--pin'];
  const files = ['--out', join(folder, 'picture.png'), '--stats', statsPath];
  const startMs = performance.now();
  execFileSync('taskset', ['-c', allowedCores().slice(0, cores).join(), ...command, ...files], { env, stdio: 'pipe' });
  return { seconds: (performance.now() - startMs) / 1000, ...JSON.parse(readFileSync(statsPath, 'utf8')) };
}

const bestRun = (path, cores) =>
  Array.from({ length: REPEATS }, () => coldRun(path, cores)).sort((a, b) => a.seconds - b.seconds)[0];

try {
  const path = writeData(6e6);
  const [one, two] = [bestRun(path, 1), bestRun(path, 2)];
  const largePath = writeData(6e7);
  const [largeOnOne, large] = [coldRun(largePath, 1), coldRun(largePath, 2)];
  const allBytes = [two.coordinator, ...two.workers].reduce((sum, { bytesRead }) => sum + bytesRead, 0);
  const [smallMb, largeMb] = [two, large].map(({ coordinator }) => coordinator.peakRssMb);
  const row = (measure, figure, target = '') => ({ measure, figure, target });
  const gain = (slow, fast) => `${(slow.seconds / fast.seconds).toFixed(2)} times (${slow.seconds.toFixed(2)} s)`;
  console.table([
    row(
      "The coordinator's share of the pieces' bytes",
      `${((100 * two.coordinator.bytesRead) / allBytes).toFixed(1)}%`,
      'under 5%',
    ),
    row('Cold first picture, on two cores', `${two.seconds.toFixed(2)} s`, '4 s'),
    row('Against one worker on one core', gain(one, two), '1.7 times'),
    row(
      "The coordinator's memory with ten times the data",
      `${Math.round(largeMb)} MB against ${Math.round(smallMb)}`,
      'within 20%',
    ),
    row('Cold first picture of ten times the data', `${large.seconds.toFixed(1)} s`),
    row('That against one worker on one core', gain(largeOnOne, large)),
  ]);
} finally {
  rmSync(folder, { recursive: true });
}
