// What a frame costs the host: the CPU time of every thread of the coordinator and the workers, except those on which a
// software driver draws. However fast a card is, it cannot beat this. It needs Linux, and a card or Mesa's lavapipe:
// the threads of other software drivers cannot be told from ours by their names.
// Usage: node bench/host-cost.js [ROW ...]
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launch } from 'sortlast';
import { writeWorkload } from './workloads.js';

const HD = [1920, 1080];
/** From here the rings cover most of the picture. */
const camera = { position: [0, 0.3, 1.7] };

const ROWS = {
  'opaque-1080': { workload: 'opaque', workers: 1, request: { size: HD, camera } },
  'opaque-1080-two': { workload: 'opaque', workers: 2, request: { size: HD, camera } },
  'glass-1080-two': { workload: 'glass', workers: 2, request: { size: HD, camera } },
  'opaque-4k': { workload: 'opaque', workers: 1, request: { size: [3840, 2160], camera } },
  billion: { workload: 'billion', workers: 1, request: { size: HD }, frames: 8 },
  textured: { workload: 'textured', workers: 1, request: { size: HD } },
};

function hostMs(pids) {
  const threads = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`));
  return threads
    .filter((thread) => !readFileSync(`${thread}/comm`, 'utf8').startsWith('llvmpipe'))
    .reduce((sum, thread) => sum + parseInt(readFileSync(`${thread}/schedstat`, 'utf8')) / 1e6, 0);
}

/** The first half of the frames warms up. Pictures are taken as pixels, and not encoded. */
async function measure({ workload, workers, request, frames = 48 }, folder) {
  const cluster = await launch(writeWorkload(folder, workload), { workers });
  await cluster.ready();
  const [{ adapter }] = cluster.stats().workers;
  if (/llvmpipe.*OpenGL|swiftshader/i.test(adapter)) throw new Error(`This needs a card or lavapipe, not ${adapter}.`);
  const draw = async (first) => {
    for (let frame = first; frame < first + frames; frame++) {
      const { pixels } = await cluster.render({ ...request, frame, orbit: 1, samples: 1 });
      if (pixels.length === 0) throw new Error('The frame is empty.');
    }
    return hostMs([process.pid, ...cluster.stats().workers.map(({ pid }) => pid)]);
  };
  const before = await draw(0);
  const spent = (await draw(frames)) - before;
  await cluster.close();
  return spent / frames;
}

const folder = mkdtempSync(join(tmpdir(), 'sortlast-bench-'));
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ROWS)) {
    console.log(`${name}: ${(await measure(ROWS[name], folder)).toFixed(1)} CPU ms a frame`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
