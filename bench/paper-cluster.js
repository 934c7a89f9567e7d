// A cluster on paper, for the benchmarks that start no worker: the real planner and cost model on a made-up scene.
import { areaOf } from '#dist/common/geometry.js';
import { costModelFor } from '#dist/compounds/cost-model/index.js';
import { createPlanner } from '#dist/compounds/index.js';

export const SIZE = [1920, 1080];
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const PAGES_OF_EACH_KIND = 16_000;
const PAGE_SIDE = 0.04;

export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Pages strewn evenly through the cube from -1 to 1. `primitives` has the number of each kind. */
export function paperCostModel(primitives) {
  const random = seededRandom(1);
  const surfaces = Object.entries(primitives)
    .filter(([, count]) => count > 0)
    .map(([kind, count]) => {
      const pages = Array.from({ length: PAGES_OF_EACH_KIND }, () => {
        const min = [0, 1, 2].map(() => (2 - PAGE_SIDE) * random() - 1);
        const bounds = { min, max: min.map((low) => low + PAGE_SIDE) };
        return { bounds, primitives: count / PAGES_OF_EACH_KIND, error: 0, children: [] };
      });
      return {
        part: { primitive: 'triangles', pages },
        matrix: IDENTITY,
        transparent: kind === 'transparent',
        size: 1,
      };
    });
  return costModelFor({ surfaces, volumes: [], custom: [], camera: { up: [0, 1, 0] } });
}

export function paperCluster(workerCount, options) {
  const members = Array.from({ length: workerCount }, (_, worker) => worker);
  return {
    members,
    planner: createPlanner({ slots: members.map((worker) => ({ name: `gpu${worker}` })), ...options }),
  };
}

/** A frame of an orbit of one degree a frame, from where the whole cube is in the picture. */
export function orbitRequest(frame, samples = 1) {
  const angle = (frame * Math.PI) / 180;
  const position = [4.1 * Math.sin(angle), 1.4, 4.1 * Math.cos(angle)];
  const camera = { position, target: [0, 0, 0], up: [0, 1, 0], fov: 50, orthographic: false };
  return { camera, size: SIZE, background: [0, 0, 0, 1], samples, resolution: 1, errorPixels: 0, step: 0, tint: false };
}

/** For each task, the bytes in a pixel of its tile. A layered one is counted with a single layer. */
function bytesAPixel({ tasks }) {
  const bytes = [];
  for (const { kind, content, layered, inputs } of tasks) {
    if (kind === 'draw') bytes.push(layered ? 20 : content === 'opaque' ? 12 : 8);
    else bytes.push(kind === 'merge' ? Math.max(...inputs.map(({ task }) => bytes[task])) : 8);
  }
  return bytes;
}

/** The bytes of each send, if every pixel of its rectangle is covered. A real tile holds only those that are. */
export function bytesOfSends(plan) {
  const whole = bytesAPixel(plan);
  return plan.sends.map(({ task, tileCount, rect, planes }) => {
    const bytes = whole[task] === 12 ? { all: 12, depth: 8, color: 4 }[planes] : whole[task];
    return bytes * tileCount * areaOf(rect);
  });
}
