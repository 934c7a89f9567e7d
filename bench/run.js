// Prints the main tables of docs/performance.md. It runs ParaView too, if pvpython and xvfb-run are installed, and
// Embree, if g++ and its headers are.
// Usage: npm run bench -- [WORKLOAD ...] [--scale K]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, machine, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { writeWorkload } from './workloads.js';

const [WIDTH, HEIGHT, ORBIT_DEGREES] = [1280, 720, 3];
const FRAMES = { ours: 42, paraview: 8 };
const SCALING_SCENES = ['opaque', 'glass', 'smoke'];
const PARAVIEW_SCENES = [...SCALING_SCENES, 'slivers', 'walls'];
/** On `slivers` a ray tracer's bounding boxes all overlap, and a frame takes most of a minute. */
const EMBREE_SCENES = ['opaque', 'walls'];
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const isInstalled = (program) => !spawnSync(program, ['--help'], { stdio: 'ignore' }).error;

/** Runs a film with nothing cached, the driver's shaders included. Memory is the sum of every process's peak. */
function timeSortlast(scene, options, prefix = []) {
  const folder = mkdtempSync(join(scene, '..', 'run-'));
  const [statsPath, out] = [join(folder, 'stats.json'), join(folder, 'last.png')];
  const film = ['--size', `${WIDTH}x${HEIGHT}`, '--frames', FRAMES.ours, '--orbit', ORBIT_DEGREES, '--out', out];
  const [program, ...words] = [...prefix, process.execPath, beside('../dist/cli/main.js'), 'render', scene];
  const env = { ...process.env, XDG_CACHE_HOME: folder };
  execFileSync(program, [...words, ...film, ...options, '--stats', statsPath], { env, stdio: 'pipe' });
  const { firstFrameMs, frames, workers, coordinator } = JSON.parse(readFileSync(statsPath, 'utf8'));
  rmSync(folder, { recursive: true });
  return {
    firstMs: firstFrameMs,
    frameMs: frames.slice(2).reduce((sum, { ms }) => sum + ms, 0) / (frames.length - 2),
    memoryMb: [coordinator, ...workers].reduce((sum, { peakRssMb }) => sum + peakRssMb, 0),
    adapter: workers[0].adapter,
  };
}

function timeParaview(scene) {
  const script = [beside('peer.py'), scene, WIDTH, HEIGHT, FRAMES.paraview, ORBIT_DEGREES, Date.now()];
  const words = ['-a', 'pvpython', '--no-mpi', '--disable-registry', '--force-offscreen-rendering', ...script];
  return JSON.parse(execFileSync('xvfb-run', words, { encoding: 'utf8' }).trim().split('\n').at(-1));
}

/** Nothing, if the program does not build. */
function timeEmbree(scene) {
  const [program, [{ model }]] = [join(scene, '..', 'embree'), JSON.parse(readFileSync(scene, 'utf8')).nodes];
  if (spawnSync('g++', ['-O3', beside('embree.cc'), '-lembree3', '-pthread', '-o', program]).status !== 0) return;
  return JSON.parse(execFileSync(program, [join(scene, '..', model), WIDTH, HEIGHT, FRAMES.ours, ORBIT_DEGREES]));
}

const times = (ratio) => `${ratio.toFixed(ratio < 3 ? 2 : 1)}x`;
const cellsOf = ({ frameMs, firstMs, memoryMb }) => [
  `${frameMs.toFixed(frameMs < 20 ? 1 : 0)} ms`,
  `${(firstMs / 1000).toFixed(1)} s`,
  `${memoryMb.toFixed(0)} MB`,
];

function printTable(title, header, rows) {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n\n${lines.join('\n')}`);
}

function raceRows(name, scene, ours) {
  const peers = {
    ParaView:
      PARAVIEW_SCENES.includes(name) && isInstalled('pvpython') && isInstalled('xvfb-run') && timeParaview(scene),
    Embree: EMBREE_SCENES.includes(name) && timeEmbree(scene),
  };
  const rows = Object.entries(peers)
    .filter(([, theirs]) => theirs)
    .map(([peer, theirs]) => [name, peer, ...cellsOf(theirs), times(theirs.frameMs / ours.frameMs)]);
  return [[name, 'sortlast', ...cellsOf(ours), ''], ...rows];
}

/** A core stands for a GPU. */
function scalingRow(name, scene) {
  const [one, two] = ['0', '0,1'].map((cores, i) =>
    timeSortlast(scene, ['--workers', i + 1, '--pin'], ['taskset', '-c', cores]),
  );
  return [name, cellsOf(one)[0], cellsOf(two)[0], times(one.frameMs / two.frameMs)];
}

function growthRows(folder, scale, small) {
  const large = timeSortlast(writeWorkload(join(folder, 'large'), 'opaque', { scale: 10 * scale }), ['--workers', 1]);
  return [
    [`${4 * scale} million`, ...cellsOf(small)],
    [`${40 * scale} million`, ...cellsOf(large)],
    ['growth', ...['frameMs', 'firstMs', 'memoryMb'].map((key) => times(large[key] / small[key]))],
  ];
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { scale: { type: 'string' } } });
const scale = Number(values.scale ?? 1);
const names = positionals.length > 0 ? positionals : [...PARAVIEW_SCENES, 'bolts', 'merged', 'million'];
const folder = mkdtempSync(join(tmpdir(), 'sortlast-bench-'));
try {
  const scenes = new Map(names.map((name) => [name, writeWorkload(folder, name, { scale })]));
  const ours = new Map([...scenes].map(([name, scene]) => [name, timeSortlast(scene, ['--workers', 1])]));
  const [{ adapter }] = ours.values();
  console.log(`${adapter}; ${availableParallelism()} ${machine()} cores (${cpus()[0].model}); Node ${process.version}`);
  console.log(
    `${WIDTH}x${HEIGHT}, orbiting ${ORBIT_DEGREES} degrees a frame. A frame is the mean after the first two.`,
  );
  const figures = ['A frame', 'First picture', 'Memory'];
  const race = [...scenes].flatMap(([name, scene]) => raceRows(name, scene, ours.get(name)));
  printTable('One worker', ['Scene', 'Renderer', ...figures, 'Our frame rate'], race);
  if (/llvmpipe|swiftshader/i.test(adapter) && isInstalled('taskset') && availableParallelism() > 1) {
    const scaling = [...scenes]
      .filter(([name]) => SCALING_SCENES.includes(name))
      .map(([name, scene]) => scalingRow(name, scene));
    printTable('Scaling', ['Scene', 'One worker, one core', 'Two workers, a core each', 'Gain'], scaling);
  }
  if (ours.has('opaque'))
    printTable('Growth', ['Triangles', ...figures], growthRows(folder, scale, ours.get('opaque')));
} finally {
  rmSync(folder, { recursive: true });
}
