// Plans an orbit for large clusters, and counts what the plans send. It starts no worker.
// Usage: node bench/planning.js [--transparency NAME] [--compositing NAME] [WORKERS...]     Default: 16 128 1024
// The planner is told noisy costs after each frame, so its equalizer keeps moving the cuts, as in a real run.
import { parseArgs } from 'node:util';
import { checkPlan } from '#dist/compounds/plan/check-plan.js';
import { createAssignments } from '#dist/proto/assignment.js';
import { bytesOfSends, orbitRequest, paperCluster, paperCostModel, seededRandom, SIZE } from './paper-cluster.js';

const [WARM_UP_FRAMES, TIMED_FRAMES] = [40, 40];
const NOISE = 0.05;
const DRAW_MS = { opaque: 10, transparent: 12, all: 22 };
const CASES = {
  opaque: { primitives: { opaque: 1e9 }, samples: 1 },
  transparent: { primitives: { opaque: 1e9, transparent: 3e8 }, samples: 1 },
  'transparent, 4 samples': { primitives: { opaque: 1e9, transparent: 3e8 }, samples: 4 },
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const rounded = (value) => Number(value.toFixed(1));

function traffic(plan) {
  const [messages, bytes, rounds] = [[], [], []];
  for (const [id, size] of bytesOfSends(plan).entries()) {
    const { to } = plan.sends[id];
    messages[to] = (messages[to] ?? 0) + 1;
    bytes[to] = (bytes[to] ?? 0) + size;
  }
  for (const { inputs } of plan.tasks)
    rounds.push(Math.max(0, ...inputs.map(({ task, send }) => rounds[task] + Number(send !== undefined))));
  const most = (values) => values.reduce((greatest, value) => Math.max(greatest, value), 0);
  return { rounds: most(rounds), messages: most(messages), megabytes: most(bytes) / 1e6 };
}

function measure(workerCount, options, { primitives, samples }) {
  const { planner, members } = paperCluster(workerCount, options);
  const [costModel, random] = [paperCostModel(primitives), seededRandom(2)];
  const frames = [];
  for (let frame = 1; frame <= WARM_UP_FRAMES + TIMED_FRAMES; frame++) {
    const request = orbitRequest(frame, samples);
    const startMs = performance.now();
    const plan = planner.plan(frame, request, costModel, members);
    createAssignments(plan, request, { frame, sceneVersion: 0, epoch: 0 }, frame);
    const planMs = performance.now() - startMs;
    const spans = plan.tasks
      .filter(({ kind }) => kind === 'draw')
      .map(({ id, content, range }) => {
        const endMs = DRAW_MS[content] * workerCount * (range[1] - range[0]) * (1 + NOISE * (2 * random() - 1));
        return { task: id, phase: 'draw', startMs: 0, endMs, bytes: 0 };
      });
    const observeStartMs = performance.now();
    planner.observe(plan, spans);
    frames.push({ planMs, observeMs: performance.now() - observeStartMs, ...traffic(plan) });
    if (frame === WARM_UP_FRAMES + TIMED_FRAMES) checkPlan(plan, request, members);
  }
  const timed = (key) => frames.slice(WARM_UP_FRAMES).map((frame) => frame[key]);
  return {
    'first ms': Math.round(frames[0].planMs),
    'plan ms': rounded(median(timed('planMs'))),
    'slowest ms': rounded(Math.max(...timed('planMs'))),
    'learn ms': rounded(median(timed('observeMs'))),
    rounds: Math.max(...timed('rounds')),
    messages: Math.max(...timed('messages')),
    MB: rounded(Math.max(...timed('megabytes'))),
  };
}

const { values: options, positionals } = parseArgs({
  options: { transparency: { type: 'string' }, compositing: { type: 'string' } },
  allowPositionals: true,
});
const counts = positionals.length > 0 ? positionals.map(Number) : [16, 128, 1024];
console.log(`${SIZE.join('x')}, a degree a frame. Messages and MB are the most that any worker gets in a frame.`);
console.table(
  counts.flatMap((workers) =>
    Object.entries(CASES).map(([scene, setting]) => ({ workers, scene, ...measure(workers, options, setting) })),
  ),
);
