// Scale on paper: plans one frame for a large cluster with each schedule, checks the plan, and counts what it sends.
// Usage: node bench/planning.js [WORKERS...]     Default: 16 128 1024. It starts no worker.
import { areaOf } from '#dist/common/geometry.js';
import { COMPOSITINGS, createPlanner } from '#dist/compounds/index.js';
import { PLAIN_REQUEST } from '#dist/compounds/check/dry-run.js';
import { expectEachContributionOnce } from '../test/compounds/contributions.ts';
import { expectExact, planOf, slotsOf, spaceWith } from '../test/compounds/rays.ts';

const SIZE = [1920, 1080];
const REPEATS = 3;
const BYTES_A_PIXEL = { opaque: 12, flat: 8, depth: 8 };
/** From here the whole scene is in the picture. */
const camera = { ...PLAIN_REQUEST.camera, position: [2.1, 1.4, 3.5] };

/** Bytes are those of full rectangles. A real tile holds only its covered pixels. */
function trafficOf({ tasks }, workerCount) {
  const workers = Array.from({ length: workerCount }, () => ({ messages: 0, bytes: 0 }));
  const [rounds, isOpaque] = [[], []];
  for (const { id, kind, content, worker, inputs } of tasks) {
    isOpaque[id] = kind === 'merge' || content === 'opaque';
    rounds[id] = 0;
    for (const { task, rect } of inputs) {
      const isSent = tasks[task].worker !== worker;
      rounds[id] = Math.max(rounds[id], rounds[task] + Number(isSent));
      if (!isSent) continue;
      workers[worker].messages++;
      workers[worker].bytes +=
        areaOf(rect) * BYTES_A_PIXEL[kind === 'draw' ? 'depth' : isOpaque[task] ? 'opaque' : 'flat'];
    }
  }
  const spread = (key, unit) => {
    const values = workers.map((worker) => worker[key] / unit);
    const mean = values.reduce((sum, value) => sum + value) / workerCount;
    return `${mean.toFixed(1)} / ${Math.max(...values).toFixed(1)}`;
  };
  return {
    rounds: Math.max(...rounds),
    'messages in, mean / most': spread('messages', 1),
    'MB in, mean / most': spread('bytes', 1e6),
  };
}

function measure(compositing, workerCount, scene, space) {
  const planner = createPlanner({ slots: slotsOf(workerCount), compositing });
  const timed = Array.from({ length: 1 + REPEATS }, () => {
    const startMs = performance.now();
    const plan = planOf(planner, { size: SIZE, camera, space });
    return { plan, ms: performance.now() - startMs };
  });
  const [{ plan, ms: firstMs }, ...later] = timed;
  expectEachContributionOnce(plan, space);
  expectExact(plan, { space, step: 50_021 });
  const planMs = Math.min(...later.map(({ ms }) => ms));
  return {
    workers: workerCount,
    scene,
    compositing,
    'first ms': Math.round(firstMs),
    'plan ms': Number(planMs.toFixed(1)),
    tasks: plan.tasks.length,
    ...trafficOf(plan, workerCount),
  };
}

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [16, 128, 1024];
const scenes = { opaque: spaceWith(1, 0), mixed: spaceWith(1, 1) };
console.log(`One ${SIZE.join('x')} frame. Each plan gives every pixel every contribution once and in order.`);
console.table(
  counts.flatMap((count) =>
    Object.entries(scenes).flatMap(([scene, space]) =>
      COMPOSITINGS.map((compositing) => measure(compositing, count, scene, space)),
    ),
  ),
);
