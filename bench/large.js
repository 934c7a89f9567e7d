// Measures large models, long films and a held frame rate, through the command and with a cache of its own.
// Usage: node bench/large.js [huge|volume|shares|fps|film ...] [--scale K] [--keep FOLDER]
// At full scale it needs about 12 GB in the temporary folder. With --keep, scenes and pictures stay in that folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { driverFolder } from '#dist/render/gpu/environment.js';
import { writeWorkload } from './workloads.js';

const COMMAND = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));
const LIMITS = ['--workers', '2', '--memory', '256'];
const [FPS, FPS_FRAMES, SETTLING_FRAMES] = [10, 240, 60];

const options = { scale: { type: 'string', default: '1' }, keep: { type: 'string' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const scale = Number(values.scale);
const folder = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), 'sortlast-large-'));
const cache = join(folder, 'cache');
// A driver that was unpacked into the user's cache must still be found.
const env = { ...process.env, XDG_CACHE_HOME: cache, SORTLAST_DRIVER: driverFolder() };

function sceneOf(workload) {
  const scenes = join(folder, `scale-${scale}`);
  const path = join(scenes, `${workload}.json`);
  return existsSync(path) ? path : writeWorkload(scenes, workload, { scale });
}

const sortlast = (args) =>
  execFileSync(process.execPath, [COMMAND, ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });

/** Returns the run's stats. */
function render(workload, picture, args) {
  const stats = join(folder, 'stats.json');
  const files = ['--out', join(folder, picture), '--stats', stats];
  sortlast(['render', sceneOf(workload), '--size', '1280x720', ...files, ...args]);
  return JSON.parse(readFileSync(stats, 'utf8'));
}

const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const percent = (share) => `${Math.round(100 * share)}%`;
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const peaksOf = ({ coordinator, workers }) =>
  [coordinator, ...workers].map(({ peakRssMb }) => Math.round(peakRssMb)).join(', ');
const rowOf = (run, figure, stats) => ({ run, figure, 'peak MB: coordinator, workers': peaksOf(stats) });

function firstPictures(workload) {
  rmSync(cache, { recursive: true, force: true });
  return ['cold', 'from the cache'].map((state) => {
    const stats = render(workload, `${workload}.png`, LIMITS);
    return rowOf(`${workload}, ${state}`, `first picture in ${seconds(stats.firstFrameMs)}`, stats);
  });
}

function shares() {
  const { triangles } = JSON.parse(sortlast(['info', sceneOf('opaque'), '--json']));
  const stats = render('opaque', 'shares.png', ['--workers', '4', '--frames', '36', '--orbit', '10']);
  const held = stats.workers.map((worker) => percent(worker.triangles / triangles));
  return [rowOf('opaque on 4 workers, a whole orbit', `held at most ${held.join(', ')} of the triangles`, stats)];
}

function heldRate() {
  const stats = render('huge', 'fps.png', [
    ...LIMITS,
    '--fps',
    `${FPS}`,
    '--frames',
    `${FPS_FRAMES}`,
    '--orbit',
    '1.5',
  ]);
  const settled = stats.frames.slice(SETTLING_FRAMES);
  const onTime = settled.filter(({ ms }) => Math.abs((ms * FPS) / 1000 - 1) <= 0.2).length / settled.length;
  const [errorPixels, resolution] = ['errorPixels', 'resolution'].map((name) =>
    median(settled.map((frame) => frame[name])),
  );
  return [
    rowOf(`huge at --fps ${FPS}, building detail`, `first picture in ${seconds(stats.firstFrameMs)}`, stats),
    rowOf(
      `huge at --fps ${FPS}, settled`,
      `${percent(onTime)} within 20%; error ${errorPixels} px, resolution ${resolution}`,
      stats,
    ),
  ];
}

/** Memory is flat if the whole film peaks no higher than its first quarter. */
function film() {
  mkdirSync(join(folder, 'film'), { recursive: true });
  const run = (...args) => render('film', join('film', '%04d.png'), [...LIMITS, ...args]);
  const whole = run();
  return [run('--frames', `${Math.ceil(whole.frames.length / 4)}`), whole].map((stats) =>
    rowOf(
      `film of ${stats.frames.length} steps`,
      `${median(stats.frames.map(({ ms }) => Math.round(ms)))} ms a step`,
      stats,
    ),
  );
}

const MEASUREMENTS = {
  huge: () => firstPictures('huge'),
  fps: heldRate,
  volume: () => firstPictures('volume'),
  shares,
  film,
};

try {
  const names = positionals.length > 0 ? positionals : Object.keys(MEASUREMENTS);
  if (scale > 0 && names.every((name) => name in MEASUREMENTS)) {
    console.table(names.flatMap((name) => MEASUREMENTS[name]()));
  } else {
    console.error(
      `Usage: node bench/large.js [${Object.keys(MEASUREMENTS).join('|')} ...] [--scale K] [--keep FOLDER]`,
    );
    process.exitCode = 2;
  }
} finally {
  if (!values.keep) rmSync(folder, { recursive: true });
}
