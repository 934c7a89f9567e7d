// A draw of one empty meshlet, which has the driver compile the passes that nearly every scene needs.
import { mat4n } from 'wgpu-matrix';
import { groupBy } from '../common/collections.ts';
import { infiniteBox, type Box } from '../common/geometry.ts';
import type { View } from '../common/view.ts';
import type { BlobSource, Part } from '../scene/asset.ts';
import { pageSections } from '../scene/page-format.ts';
import type { SurfaceItem } from '../scene/render-list.ts';
import type { DrawJob } from './contract.ts';
import type { PassGraph } from './graph/pass-graph.ts';
import { RegionHistory } from './history.ts';
import { RegionRenderer } from './region-renderer.ts';
import { createRegion } from './region.ts';
import type { Tuning } from './tuning.ts';

const bounds: Box = { min: [-1, -1, -1], max: [1, 1, 1] };
const blob = { file: '', offset: 0, bytes: pageSections(1, false, false).end, checksum: 0 };

const EMPTY_BLOBS: BlobSource = { read: async ({ bytes }) => new Uint8Array(bytes) };

/** Drivers compile a pass when it first runs. What the passes compute does not matter here, so any order will do. */
export async function warmUp(graph: PassGraph, tuning: Tuning, isReversed: boolean): Promise<void> {
  const [job, renderer] = [
    warmUpJob(),
    new RegionRenderer(graph, { ...tuning, expectsLargePrimitives: true }, EMPTY_BLOBS, 1),
  ];
  await renderer.preload(job.renderList);
  const request = {
    region: createRegion(job, job.task.rect),
    history: new RegionHistory(graph),
    times: { readbackMs: 0 },
  };
  const draw = async () => (await renderer.draw({ ...request, isSpeculative: true, evictAfterAttempts: 0 })).tile;
  const calls = await graph.listPasses(draw);
  const groups = [...groupBy(calls, ([{ shaders, entryPoint }]) => `${shaders.at(-1)} ${entryPoint}`).values()];
  for (const group of isReversed ? groups.reverse() : groups) {
    for (const call of group) graph.run(...call);
    graph.submit();
  }
  await graph.finish();
}

function warmUpJob(): DrawJob {
  const part: Part = {
    primitive: 'triangles',
    material: { alpha: 'opaque', cutoff: 0, unlit: false },
    count: 1,
    origin: [0, 0, 0],
    bounds,
    hasColors: false,
    coords: 'none',
    pages: [{ blob, bounds, meshlets: 1, primitives: 0, error: 0, children: [] }],
    roots: [0],
  };
  const item = { node: '', part, matrix: mat4n.identity(), color: [1, 1, 1, 1], size: 1, place: 0 } as SurfaceItem;
  const rect = { x: 0, y: 0, width: 1, height: 1 };
  const view: View = {
    eye: [0, 0, 3],
    right: [1, 0, 0],
    up: [0, 1, 0],
    forward: [0, 0, -1],
    orthographic: false,
    window: { left: -1, right: 1, bottom: -1, top: 1 },
    width: 1,
    height: 1,
    density: [1, 1],
    near: 1e-9,
  };
  const camera: DrawJob['renderList']['camera'] = {
    position: view.eye,
    target: [0, 0, 0],
    up: view.up,
    fov: 90,
    orthographic: false,
  };
  const identity = { kind: 'draw', id: 0, worker: 0, channel: '' } as const;
  return {
    task: {
      ...identity,
      inputs: [],
      content: 'opaque',
      planes: 'color',
      view,
      rect,
      box: infiniteBox(),
      range: [0, 1],
      layered: false,
    },
    renderList: { surfaces: [item], volumes: [], custom: [], placeShift: 0, camera },
    errorPixels: 0,
  };
}
