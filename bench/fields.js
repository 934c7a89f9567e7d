// Times an isosurface and a slice of tetrahedra in 16 pieces: the cold first picture, a frame, and each kind of change.
// It first times 1 million and 10 million tetrahedra as a volume.
// Usage: node bench/fields.js [--scale K] [--workers N]
// At full scale it has 6 million tetrahedra, and then 60 million, for which it needs about 3 GB in the temporary folder.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch, Scene } from '#dist/library/index.js';
import { writeTetrahedra } from './tetrahedra.js';

const VIEW = { size: [1280, 720], camera: { position: [0, 0.6, 3.4], target: [0, 0, 0] } };
const REPEATS = 5;

const options = { scale: { type: 'string', default: '1' }, workers: { type: 'string', default: '1' } };
const { values } = parseArgs({ options });

async function timeMs(action) {
  const startMs = performance.now();
  await action();
  return Math.round(performance.now() - startMs);
}

/** `action` is given the number of the repeat, from 1. */
async function medianMs(action) {
  const times = [];
  for (let repeat = 1; repeat <= REPEATS; repeat++) times.push(await timeMs(() => action(repeat)));
  return times.sort((a, b) => a - b)[REPEATS >> 1];
}

async function measure(cells) {
  const folder = mkdtempSync(join(tmpdir(), 'sortlast-fields-'));
  const model = writeTetrahedra(folder, { side: Math.round(Math.cbrt(cells / 6)) });
  const scene = new Scene({ cacheFolder: join(folder, 'cache') });
  const sliceAt = (offset) => ({ normal: [0, 1, 0], offset });
  let cluster, surface, slice;
  try {
    const first = await timeMs(async () => {
      cluster = await launch(scene, { workers: Number(values.workers) });
      [surface, slice] = await Promise.all([
        scene.add({ model, isosurface: { values: [1.2] }, color: 'orange', opacity: 0.5 }),
        scene.add({ model, slice: sliceAt(-0.05), array: 'density' }),
      ]);
      await cluster.render(VIEW);
    });
    const afterSetting = (id, stateAt) =>
      medianMs((repeat) => {
        scene.set(id, stateAt(repeat));
        return cluster.render(VIEW);
      });
    return {
      'million cells': cells / 1e6,
      'first picture, ms': first,
      'a frame': await medianMs((frame) => cluster.render({ ...VIEW, frame, orbit: 3 })),
      'a new value': await afterSetting(surface, (repeat) => ({ isosurface: { values: [1.2 + repeat / 100] } })),
      'a new plane': await afterSetting(slice, (repeat) => ({ slice: sliceAt(repeat / 17) })),
      'largest worker, MB': Math.round(Math.max(...cluster.stats().workers.map(({ peakRssMb }) => peakRssMb))),
    };
  } finally {
    await cluster?.close();
    await scene.close();
    rmSync(folder, { recursive: true });
  }
}

async function measureVolume(cells) {
  const folder = mkdtempSync(join(tmpdir(), 'sortlast-fields-'));
  const volume = writeTetrahedra(folder, { side: Math.round(Math.cbrt(cells / 6)) });
  const scene = new Scene({ cacheFolder: join(folder, 'cache') });
  let cluster;
  try {
    const first = await timeMs(async () => {
      cluster = await launch(scene, { workers: Number(values.workers) });
      await scene.add({ volume, array: 'density', shaded: false });
      await cluster.render(VIEW);
    });
    return {
      'million cells, as a volume': cells / 1e6,
      'first picture, ms': first,
      'a frame': await medianMs((frame) => cluster.render({ ...VIEW, frame, orbit: 3 })),
      'largest worker, MB': Math.round(Math.max(...cluster.stats().workers.map(({ peakRssMb }) => peakRssMb))),
    };
  } finally {
    await cluster?.close();
    await scene.close();
    rmSync(folder, { recursive: true });
  }
}

console.table([await measureVolume(1e6 * values.scale), await measureVolume(1e7 * values.scale)]);
const rows = [];
for (const cells of [6e6, 6e7]) rows.push(await measure(cells * values.scale));
console.table(rows);
console.log(
  'Targets: a new value in under a tenth of the first picture, and ten times the cells in ten times the time.',
);
