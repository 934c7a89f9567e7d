// Load equalizers with real costs: how far the busiest worker is from the idlest, frame by frame.
// Usage: node bench/balance.js [--workers N] [--scale K]
// Nine tenths of what is in view lies in one corner, and more than all of it lies behind the camera, so neither an
// even split of the screen nor one of the data is near balance. Tasks run one at a time, as if on a GPU each.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch } from '#dist/library/index.js';
import { configText, divided } from '../test/compounds/configs.ts';
import { writeRings } from './workloads.js';

const FRAME_COUNT = 20;
const SETTLED_COUNT = 4;
const SHOWN = [1, 3, 5, 10, 15, 20];
const WORK = ['draw', 'readback', 'assemble'];

const { values } = parseArgs({
  options: { workers: { type: 'string', default: '4' }, scale: { type: 'string', default: '1' } },
});
const [workerCount, scale] = [Number(values.workers), Number(values.scale)];

function writeScene(folder) {
  const parts = [
    { model: 'corner.ply', triangles: 27e5, scale: 0.4, translate: [-1.4, -0.7, 0] },
    { model: 'rest.ply', triangles: 3e5, translate: [0.6, 0.1, 0] },
    { model: 'unseen.ply', triangles: 4e6, translate: [0, 3, 6] },
  ];
  const nodes = parts.map(({ triangles, ...node }, index) => {
    writeRings(join(folder, node.model), { first: 1 + 8 * index, rings: 8, triangles: triangles * scale });
    return { ...node, color: [0.3, 0.6, 0.9], opacity: 0.1 };
  });
  const camera = { position: [0, 0, 3.4], target: [0, 0, 0], up: [0, 1, 0], fov: 40 };
  writeFileSync(join(folder, 'scene.json'), JSON.stringify({ camera, nodes }));
  return join(folder, 'scene.json');
}

async function measure(folder, scene, mode) {
  const config = join(folder, `${mode}.eqc`);
  const compounds = divided(Array(workerCount).fill(''), `load_equalizer { mode ${mode} }`);
  writeFileSync(config, configText(compounds, { pipes: workerCount }));
  const cluster = await launch(scene, { config, local: true, cacheFolder: join(folder, 'cache') });
  const row = { mode };
  const settledMs = Array(workerCount).fill(0);
  try {
    for (let frame = 1; frame <= FRAME_COUNT; frame++) {
      const busyMs = Array(workerCount).fill(0);
      for (const { worker, phase, startMs, endMs } of (await cluster.render({ alone: true })).timeline)
        if (WORK.includes(phase)) busyMs[worker] += endMs - startMs;
      const [least, most] = [Math.min(...busyMs), Math.max(...busyMs)];
      if (SHOWN.includes(frame)) row[`frame ${frame}`] = `${Math.round(least)}-${Math.round(most)}`;
      if (frame > FRAME_COUNT - SETTLED_COUNT) busyMs.forEach((ms, worker) => (settledMs[worker] += ms));
    }
  } finally {
    await cluster.close();
  }
  const apart = Math.max(...settledMs) / Math.min(...settledMs) - 1;
  return { ...row, [`apart in the last ${SETTLED_COUNT}`]: `${Math.round(100 * apart)}%` };
}

const folder = mkdtempSync(join(tmpdir(), 'sortlast-balance-'));
try {
  const scene = writeScene(folder);
  const rows = [await measure(folder, scene, '2D'), await measure(folder, scene, 'DB')];
  console.log(`Milliseconds of work for the idlest and the busiest of ${workerCount} workers, at 1280x720`);
  console.table(rows);
} finally {
  rmSync(folder, { recursive: true });
}
