// Models a scene that is too large to measure here, from real plans and from costs that it measures on this machine.
// Usage: node bench/scaling-model.js [--triangles 1e10] [--rate 6e10] [--cores 8] [--link 25] [--storage 20] [GPUS...]
// These are assumed, not measured: --rate, the triangles that a GPU draws in a second; --cores, the cores for each GPU;
// --link, the Gbit/s of each worker and of the coordinator; and --storage, the GB/s at which all workers together read.
// A tenth of the triangles is transparent. Tiles are counted as fully covered, and the latency of links is left out.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { sum } from '#dist/common/collections.js';
import { areaOf } from '#dist/common/geometry.js';
import { blend, mergeOpaque, opaqueTile, toPicture } from '#dist/compositor/index.js';
import { launch } from '#dist/library/index.js';
import { createAssignments, encodeAssignment } from '#dist/proto/assignment.js';
import { encodeMessage } from '#dist/proto/message.js';
import { driverFolder } from '#dist/render/gpu/environment.js';
import { bytesOfSends, orbitRequest, paperCluster, paperCostModel, seededRandom, SIZE } from './paper-cluster.js';
import { writeRings } from './workloads.js';

const TRANSPARENT_SHARE = 0.1;
const SAMPLE_TRIANGLES = 4e6;
const PLANNED_FRAMES = 40;
const INBOX = { ipc: 'ipc:///tmp/sortlast-000000/000000', tcp: 'tcp://10.100.100.100:40000', secret: '0'.repeat(64) };

const assumed = { triangles: '1e10', rate: '6e10', cores: '8', link: '25', storage: '20' };
const options = Object.fromEntries(
  Object.entries(assumed).map(([name, value]) => [name, { type: 'string', default: value }]),
);
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [triangles, rate, cores, linkGbits, storageGb] = Object.keys(assumed).map((name) => Number(values[name]));

function medianMs(action, repeats = 9) {
  const times = Array.from({ length: repeats }, (_, index) => {
    const startMs = performance.now();
    action(index);
    return performance.now() - startMs;
  });
  return times.sort((a, b) => a - b)[repeats >> 1];
}

/** Milliseconds for each pixel of an input. */
function measurePixelCosts() {
  const [rect, random] = [{ x: 0, y: 0, width: SIZE[0], height: SIZE[1] }, seededRandom(1)];
  const pixels = areaOf(rect);
  const tiles = [0, 1].map(() =>
    opaqueTile({
      rect,
      color: new Uint8Array(4 * pixels),
      depth: Float32Array.from({ length: pixels }, () => 1 + random()),
    }),
  );
  const flat = tiles.map((tile) => blend([tile], rect));
  return {
    merge: medianMs(() => mergeOpaque(tiles, rect)) / (2 * pixels),
    blend: medianMs(() => blend(flat, rect)) / (2 * pixels),
    join: medianMs(() => toPicture([tiles[0]], rect)) / pixels,
  };
}

/** CPU milliseconds for a byte at one end of an encrypted link. */
function measureLinkCost() {
  const script = fileURLToPath(new URL('links.js', import.meta.url));
  const table = execFileSync(process.execPath, [script, '--gb', '0.5'], { encoding: 'utf8' });
  return (Number(/AES-256-GCM\D+([\d.]+)/.exec(table)[1]) * 1000) / 1e9 / 2;
}

/** The seconds that any run takes to start, and the bytes and core-seconds that a triangle adds to a cold one. */
async function measureLoading(folder) {
  Object.assign(process.env, { SORTLAST_DRIVER: driverFolder(), XDG_CACHE_HOME: folder });
  const [small, large] = [join(folder, 'small.ply'), join(folder, 'large.ply')];
  writeRings(small, { rings: 1, triangles: 1000 });
  writeRings(large, { rings: 16, triangles: SAMPLE_TRIANGLES });
  const startMs = performance.now();
  const cluster = await launch(small, { workers: 1 });
  await cluster.render({ size: SIZE });
  const startSeconds = (performance.now() - startMs) / 1000;
  await cluster.close();

  const { AssetStore } = await import('#dist/scene/cache/index.js');
  const [store, startCpu] = [new AssetStore(), process.cpuUsage()];
  await store.open(large);
  const { user, system } = process.cpuUsage(startCpu);
  await store.close();
  return {
    startSeconds,
    bytes: statSync(large).size / SAMPLE_TRIANGLES,
    coreSeconds: (user + system) / 1e6 / SAMPLE_TRIANGLES,
  };
}

/** The real planner's last plan of an orbit, and the coordinator's time to plan, encode and learn from a frame. */
function planOrbit(gpus) {
  const { planner, members } = paperCluster(gpus);
  const costModel = paperCostModel({
    opaque: triangles * (1 - TRANSPARENT_SHARE),
    transparent: triangles * TRANSPARENT_SHARE,
  });
  const drawMs = ({ content, range }) => (1000 * costModel.cost(content) * (range[1] - range[0])) / rate;
  let plan;
  const planningMs = medianMs((index) => {
    const [frame, request] = [index + 1, orbitRequest(index)];
    plan = planner.plan(frame, request, costModel, members);
    for (const assignment of createAssignments(plan, request, { frame, sceneVersion: 0, epoch: 0 }, frame).values())
      encodeMessage({ assignment: encodeAssignment(assignment, () => INBOX) });
    const draws = plan.tasks.filter(({ kind }) => kind === 'draw');
    planner.observe(
      plan,
      draws.map((task) => ({ task: task.id, phase: 'draw', startMs: 0, endMs: drawMs(task), bytes: 0 })),
    );
  }, PLANNED_FRAMES);
  return { plan, planningMs, drawMs };
}

/** The milliseconds a frame of each resource that is busiest. Frames overlap, so the largest is the time of a frame. */
function modelFrame(gpus, pixelMs, linkByteMs) {
  const { plan, planningMs, drawMs } = planOrbit(gpus);
  const [gpuMs, compositingMs, bytesIn, bytesOut] = [0, 1, 2, 3].map(() => new Float64Array(gpus));
  let pictureBytes = 0;
  for (const task of plan.tasks) {
    const pixels = sum(task.inputs.map(({ rect }) => areaOf(rect)));
    compositingMs[task.worker] +=
      pixels * (task.kind === 'merge' || task.kind === 'draw' ? pixelMs.merge : pixelMs.blend);
    if (task.kind === 'draw') gpuMs[task.worker] += drawMs(task);
    if (task.kind === 'present' && pixels > 0) pictureBytes += 4 * areaOf(task.rect);
  }
  for (const [id, bytes] of bytesOfSends(plan).entries()) {
    bytesOut[plan.sends[id].from] += bytes;
    bytesIn[plan.sends[id].to] += bytes;
  }
  const wireMs = (bytes) => (8 * bytes) / (linkGbits * 1e6);
  return {
    drawing: Math.max(...gpuMs),
    compositing: Math.max(...compositingMs),
    "a worker's encryption": Math.max(...bytesIn.map((bytes, worker) => (bytes + bytesOut[worker]) * linkByteMs)),
    "a worker's link": wireMs(Math.max(...bytesIn, ...bytesOut)),
    "the coordinator's planning": planningMs + SIZE[0] * SIZE[1] * pixelMs.join,
    "the coordinator's link": Math.max(wireMs(pictureBytes), pictureBytes * linkByteMs),
  };
}

const largest = (parts) => Object.entries(parts).reduce((most, part) => (part[1] > most[1] ? part : most));
const rounded = (parts) =>
  Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, Number(value.toPrecision(3))]));

const folder = mkdtempSync(join(tmpdir(), 'sortlast-model-'));
try {
  const [pixelMs, linkByteMs, loading] = [measurePixelCosts(), measureLinkCost(), await measureLoading(folder)];
  const rows = (positionals.length > 0 ? positionals.map(Number) : [8, 64, 512]).map((gpus) => {
    const frame = modelFrame(gpus, pixelMs, linkByteMs);
    // Reading and building overlap, and so do starting the workers and listing the pieces.
    const load = {
      reading: (triangles * loading.bytes) / (storageGb * 1e9),
      'building pages': (triangles * loading.coreSeconds) / (gpus * cores),
    };
    const seconds = loading.startSeconds + largest(load)[1] + sum(Object.values(frame)) / 1000;
    return { gpus, frame, load, seconds };
  });
  console.log('Assumed:', values);
  console.log('Measured:', {
    ...rounded({ 'merge ns a pixel': 1e6 * pixelMs.merge, 'blend ns a pixel': 1e6 * pixelMs.blend }),
    ...rounded({ 'link s a GB, one end': 1e6 * linkByteMs, 'start s': loading.startSeconds }),
    ...rounded({ 'build µs a triangle': 1e6 * loading.coreSeconds, 'file bytes a triangle': loading.bytes }),
  });
  console.table(Object.fromEntries(rows.map(({ gpus, frame }) => [`ms a frame on ${gpus}`, rounded(frame)])));
  console.log('| GPUs | First picture, cold | Bounded by | A frame | Bounded by |\n| --- | --- | --- | --- | --- |');
  for (const { gpus, frame, load, seconds } of rows) {
    const [frameBound, frameMs] = largest(frame);
    console.log(
      `| ${gpus} | ${seconds.toFixed(0)} s | ${largest(load)[0]} | ${frameMs.toFixed(0)} ms | ${frameBound} |`,
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
