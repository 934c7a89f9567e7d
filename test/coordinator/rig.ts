// Real clusters around a small scene: opaque triangles among transparent ones.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { createPlanner } from '../../compounds/index.ts';
import { startCluster } from '../../coordinator/index.ts';
import { AssetStore } from '../../scene/cache/index.ts';
import { ROOT, SceneGraph, requiredSources } from '../../scene/graph/index.ts';
import { REQUEST } from '../proto/samples.ts';
import { differingPixels } from '../support/pictures.ts';

const SIZE = [96, 64];

/** The triangles of a twisted band, three corners each. */
export function bandOf(radius, count = 300) {
  const corner = (index) => {
    const angle = (index / count) * 2 * Math.PI;
    return [radius * Math.cos(angle), 0.3 * Math.sin(3 * angle) + (index % 2 ? 0.25 : -0.25), radius * Math.sin(angle)];
  };
  return Array.from({ length: count }, (_, index) => [index, index + 1, index + 2].map(corner));
}

function fillWithBand(sink) {
  const positions = Float32Array.from(bandOf(1).flat(2));
  const pool = sink.pool();
  pool.append(positions);
  const material = { alpha: 'opaque', cutoff: 0.5, unlit: false };
  const part = sink.part({ pool, primitive: 'triangles', material, coords: 'none' });
  part.append(Uint32Array.from({ length: positions.length / 3 }, (_, index) => index));
  part.place();
}

export const pictureOf = ({ canvas, plan }) => canvas.pixelsFor(plan);

export function requestAt(frame, more) {
  const camera = { ...REQUEST.camera, position: [3 * Math.sin(frame / 5), 1.5, 3 * Math.cos(frame / 5)] };
  return { ...REQUEST, camera, size: SIZE, ...more };
}

/** One stray pixel is allowed, for where surfaces cross. */
export function expectSamePixels(actual, expected, what = 'the picture') {
  expect(actual.length, what).to.equal(expected.length);
  expect(new Set(expected).size, 'levels in the expected picture').to.be.above(10);
  expect(differingPixels({ pixels: actual }, { pixels: expected }).length, `wrong pixels in ${what}`).to.be.at.most(1);
}

export const slotsOf = (count, more) => Array.from({ length: count }, (_, index) => ({ name: `w${index}`, ...more }));

export async function until(isSo, what, limitMs = 60_000) {
  for (const deadlineMs = performance.now() + limitMs; !isSo(); await delay(20)) {
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting until ${what}.`);
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function startRig({ slots = slotsOf(1), ...options } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'rig-'));
  const store = new AssetStore(join(folder, 'cache'));
  const events = [];
  const cluster = await startCluster({
    planner: createPlanner({ slots }),
    jobs: store.jobs,
    onEvent: (event) => events.push(event),
    ...options,
  });
  const node = (id, state) => ({ op: 'create', id, parent: ROOT, content: { kind: 'model', path: 'band' }, state });
  const empty = SceneGraph.empty();
  const solid = node('solid', { color: [0.9, 0.3, 0.1], scale: 0.7, rotate: [1, 0, 0, -20] });
  let graph = empty.apply(empty.number([solid, node('glass', { color: [0.2, 0.5, 1], opacity: 0.5 })]));
  const asset = await store.build(fillWithBand);
  const assets = new Map([[requiredSources(graph, 0)[0].key, asset]]);
  const draw = (request) => cluster.draw(request, { graph, assets });

  return {
    cluster,
    draw,
    store,
    asset,
    folder,
    events,
    losses: () => events.filter(({ kind }) => kind === 'lost'),
    picture: async (frame, more) => pictureOf(await draw(requestAt(frame, more))),
    edit(...edits) {
      graph = graph.apply(graph.number(edits));
    },
    async close() {
      await cluster.close();
      await store.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

let references;

/** What one undisturbed worker draws for the first frames. */
export function referencePictures() {
  return (references ??= startRig().then((rig) =>
    Promise.all(Array.from({ length: 12 }, (_, frame) => rig.picture(frame))).finally(() => rig.close()),
  ));
}
