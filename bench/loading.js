// Load time and peak memory for a file, and for one ten times as large. Neither should grow faster than the file.
// Usage: node bench/loading.js [ply|obj|stl|nrrd|laz|exodus|vtkhdf ...] [--scale K]
// The meshes are the opaque workload. "read" only parses; "load" also builds pages or bricks into an empty cache.
// If pvpython is installed, ParaView's time to read a grid with its array and find its surface stands beside that. "read"
// does that same work on one thread, and triangulates too; "load" also starts threads, drops the walls between pieces,
// and builds and stores pages. Each clock starts once the program's code and libraries are loaded.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { peakRssMb } from '#dist/common/peak-memory.js';
import { holdsGrids, kindOfFile, readModelFile } from '#dist/formats/index.js';
import { AssetStore } from '#dist/scene/cache/index.js';
import { writeExodus, writeVtkHdf } from './grids.js';
import { writeSmoke, writeWorkload } from './workloads.js';

const GROWTH = 10;
const SMOKE_SIDE = 400;
/** About a million cells. */
const GRID_LAYERS = 64;
const [LAZ_CHUNKS, LAZ_CHUNK_POINTS] = [80, 50_000];

/** A sink that passes on positions and indices, and drops the rest. */
function sinkOf({ onPositions, onIndices } = {}) {
  const ignore = () => {};
  return {
    pool: () => ({ append: onPositions ?? ignore }),
    part: () => ({ append: onIndices ?? ignore, place: ignore }),
    volume: () => ({ append: ignore }),
    arrays: ignore,
    coverValues: ignore,
    solidCells: ignore,
    namedPart: () => 0,
    zUp: ignore,
    progress: ignore,
  };
}

function writePly(folder, scale) {
  writeWorkload(folder, 'opaque', { scale });
  return join(folder, 'opaque.ply');
}

async function writeObj(folder, scale) {
  const path = join(folder, 'opaque.obj');
  const lines = (keyword, format) => (numbers) => {
    const words = Array.from(numbers, (value, i) => `${i % 3 ? '' : `\n${keyword}`} ${format(value)}`);
    appendFileSync(path, words.join(''));
  };
  const sink = sinkOf({ onPositions: lines('v', (x) => x.toFixed(6)), onIndices: lines('f', (index) => index + 1) });
  await readModelFile(writePly(folder, scale), sink);
  return path;
}

async function writeStl(folder, scale) {
  const path = join(folder, 'opaque.stl');
  const batches = [];
  let [vertices, triangles] = [undefined, 0];
  const onIndices = (indices) => {
    vertices ??= Buffer.concat(batches);
    const facets = Buffer.alloc((50 * indices.length) / 3);
    indices.forEach((index, i) =>
      vertices.copy(facets, 50 * Math.floor(i / 3) + 12 * (1 + (i % 3)), 12 * index, 12 * index + 12),
    );
    appendFileSync(path, facets);
    triangles += indices.length / 3;
  };
  const header = Buffer.alloc(84);
  writeFileSync(path, header);
  await readModelFile(
    writePly(folder, scale),
    sinkOf({ onPositions: (xyz) => batches.push(Buffer.copyBytesFrom(xyz)), onIndices }),
  );
  header.writeUInt32LE(triangles, 80);
  writeFileSync(path, header, { flag: 'r+' });
  return path;
}

function writeNrrd(folder, scale) {
  const path = join(folder, 'smoke.nrrd');
  writeSmoke(path, Math.round(SMOKE_SIDE * Math.cbrt(scale)));
  return path;
}

/** Any bytes are valid input to the arithmetic decoder, so noise stands for chunks of scattered points. */
async function writeLaz(folder, scale) {
  const { tsImport } = await import('tsx/esm/api');
  const { lasRecord, laz } = await tsImport('../test/formats/las-writer.ts', import.meta.url);
  const chunks = Array.from({ length: Math.ceil(LAZ_CHUNKS * scale) }, (_, seed) => {
    const noise = createHash('shake128', { outputLength: 24 * LAZ_CHUNK_POINTS })
      .update(`${seed}`)
      .digest();
    return [lasRecord(0, [0, 0, 0]), LAZ_CHUNK_POINTS, noise];
  });
  const path = join(folder, 'noise.laz');
  // The header's bounds are cleared, since the reader refuses points that lie far outside them.
  writeFileSync(path, laz(0, chunks, LAZ_CHUNK_POINTS).fill(0, 179, 227));
  return path;
}

const gridWriter = (name, write) => async (folder, scale) => {
  await write(join(folder, name), Math.ceil(GRID_LAYERS * scale));
  return join(folder, name);
};

const GRID_WRITERS = { exodus: gridWriter('block.exo', writeExodus), vtkhdf: gridWriter('block.hdf', writeVtkHdf) };
const WRITERS = { ply: writePly, obj: writeObj, stl: writeStl, nrrd: writeNrrd, laz: writeLaz, ...GRID_WRITERS };

const TASKS = {
  read: (path, options) => readModelFile(path, sinkOf(), options),
  async load(path, options) {
    const store = new AssetStore();
    await store.open(path, options);
    await store.close();
  },
};

/** Each step runs in a process of its own, because a process's peak memory never falls, and its children inherit it. */
function inChild(folder, ...words) {
  const env = { ...process.env, XDG_CACHE_HOME: folder };
  const script = fileURLToPath(import.meta.url);
  return JSON.parse(execFileSync(process.execPath, [script, '--step', ...words], { env, encoding: 'utf8' }));
}

async function runStep(name, path, scale) {
  if (name in WRITERS) return WRITERS[name](path, Number(scale));
  // This loads the HDF5 library, if the file needs it.
  await kindOfFile(path);
  const start = performance.now();
  await TASKS[name](path, holdsGrids(path) ? { array: 'v' } : {});
  return { seconds: (performance.now() - start) / 1000, peakMb: peakRssMb() };
}

function timeParaView(path) {
  const script = fileURLToPath(new URL('peer-loading.py', import.meta.url));
  const { status, stdout } = spawnSync('pvpython', ['--no-mpi', '--disable-registry', script, path], {
    encoding: 'utf8',
  });
  return status === 0 ? { 'ParaView s': Number(stdout.trim().split('\n').at(-1)) } : {};
}

function measure(format, scale) {
  const folder = mkdtempSync(join(tmpdir(), 'sortlast-loading-'));
  try {
    const path = inChild(folder, format, folder, `${scale}`);
    const [read, load] = [inChild(folder, 'read', path), inChild(folder, 'load', path)];
    return {
      'file MB': statSync(path).size / 2 ** 20,
      'read s': read.seconds,
      'read peak MB': read.peakMb,
      'load s': load.seconds,
      'load peak MB': load.peakMb,
      ...(format in GRID_WRITERS && timeParaView(path)),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const rowOf = (figures, valueOf) =>
  Object.fromEntries(Object.keys(figures).map((name) => [name, Number(valueOf(name).toPrecision(3))]));

function compare(formats, scale) {
  const table = {};
  for (const format of formats) {
    const [small, large] = [measure(format, scale), measure(format, GROWTH * scale)];
    table[`${format} x${scale}`] = rowOf(small, (name) => small[name]);
    table[`${format} x${GROWTH * scale}`] = rowOf(large, (name) => large[name]);
    table[`${format} growth`] = rowOf(large, (name) => large[name] / small[name]);
  }
  console.table(table);
}

const options = { scale: { type: 'string', default: '1' }, step: { type: 'boolean' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
if (values.step) console.log(JSON.stringify(await runStep(...positionals)));
else if (Number(values.scale) > 0 && positionals.every((format) => format in WRITERS)) {
  compare(positionals.length > 0 ? positionals : Object.keys(WRITERS), Number(values.scale));
} else {
  console.error(`Usage: node bench/loading.js [${Object.keys(WRITERS).join('|')} ...] [--scale K]`);
  process.exitCode = 2;
}
