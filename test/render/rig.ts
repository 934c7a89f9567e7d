// Drives a renderer directly, with no cluster. The eye is at the origin and looks down -z.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mat4n } from 'wgpu-matrix';
import { infiniteBox } from '../../common/geometry.ts';
import { writeMeshData, writeVolumeData } from '../../scene/loading/from-arrays.ts';
import { AssetStore } from '../../scene/cache/index.ts';
import { openGpu } from '../../render/gpu/open.ts';
import { createRenderer } from '../../render/renderer.ts';

let opening;

/** One pixel spans 1/32 at depth 1, or at any depth if the view is orthographic. */
export function viewOf({ width = 64, height = 48, eye = [0, 0, 0], orthographic = false, near = 0.001 } = {}) {
  const window = { left: -width / 64, right: width / 64, bottom: -height / 64, top: height / 64 };
  const axes = { right: [1, 0, 0], up: [0, 1, 0], forward: [0, 0, -1] };
  return { eye, ...axes, orthographic, window, width, height, density: [1, 1], near };
}

/** The direction through a pixel's centre, reaching depth 1. */
export const rayOf = (view, x, y) => [(x + 0.5 - view.width / 2) / 32, (view.height / 2 - y - 0.5) / 32, -1];

/** A grid of quads over `corner` + s × `u` + t × `v`. */
export function sheet(corner, u, v, cells = 1) {
  const positions = [];
  const indices = [];
  for (let j = 0; j <= cells; j++) {
    for (let i = 0; i <= cells; i++) {
      positions.push(...corner.map((c, k) => c + (u[k] * i + v[k] * j) / cells));
      const at = j * (cells + 1) + i;
      if (i < cells && j < cells) indices.push(at, at + 1, at + cells + 2, at, at + cells + 2, at + cells + 1);
    }
  }
  return { positions: Float64Array.from(positions), indices: Uint32Array.from(indices) };
}

/** A sheet that fills the default view. */
export const wall = (depth, cells) =>
  sheet([-2 * depth, -2 * depth, -depth], [4 * depth, 0, 0], [0, 4 * depth, 0], cells);

export function joined(meshes) {
  let first = 0;
  const indices = meshes.flatMap((mesh) => {
    const shifted = [...mesh.indices].map((index) => index + first);
    first += mesh.positions.length / 3;
    return shifted;
  });
  return {
    positions: Float64Array.from(meshes.flatMap((mesh) => [...mesh.positions])),
    indices: Uint32Array.from(indices),
  };
}

/** A flat tile's premultiplied RGBA, from 0 to 1, by pixel. */
export function pixelsOf({ rect, runs, color }) {
  const dense = new Float32Array(rect.width * rect.height * 4);
  for (let run = 0, at = 0; run < runs.length; run += 3) {
    const start = ((runs[run] - rect.y) * rect.width + runs[run + 1] - rect.x) * 4;
    for (let i = 0; i < runs[run + 2] * 4; i++) dense[start + i] = color[at++] / 65535;
  }
  const at = (x, y) => Array.from(dense.subarray((y * rect.width + x) * 4, (y * rect.width + x + 1) * 4));
  const every = (visit) => {
    for (let y = 0; y < rect.height; y++) for (let x = 0; x < rect.width; x++) visit(at(x, y), x, y);
  };
  /** The greatest difference from what `expected(x, y)` gives, in levels of 255; it may leave pixels out. */
  const levelsFrom = (expected) => {
    let worst = 0;
    every((pixel, x, y) =>
      expected(x, y)?.forEach((value, k) => (worst = Math.max(worst, 255 * Math.abs(value - pixel[k])))),
    );
    return worst;
  };
  return { at, levelsFrom, covered: color.length / 4 };
}

/** Call it inside `describe`. */
export function useRig() {
  let folder, store, gpu;
  let place = 0;
  const rig = {
    rendererWith: ({ software = gpu.software, ...options }) =>
      createRenderer({ ...gpu, software }, { blobs: store, ...options }),

    async surface(mesh, { color = [1, 1, 1, 1], matrix = mat4n.identity(), ...rest } = {}) {
      const asset = await store.build(typeof mesh === 'function' ? mesh : (sink) => writeMeshData(sink, mesh));
      const [part] = asset.parts;
      const [{ matrix: own, instances }] = asset.placements;
      const toWorld = mat4n.translate(mat4n.multiply(matrix, own), instances ? [0, 0, 0] : part.origin);
      const placed = { part, instances, texture: asset.textures[0], matrix: toWorld, place };
      place += part.count * (instances?.count ?? 1);
      return { node: 'surface', ...placed, color, transparent: color[3] < 1, unlit: true, size: 1, ...rest };
    },

    async volume(data, style) {
      const asset = await store.build(typeof data === 'function' ? data : (sink) => writeVolumeData(sink, data));
      return {
        node: 'volume',
        asset,
        matrix: asset.matrix,
        unitDistance: 1,
        shaded: false,
        interpolation: 'linear',
        ...style,
      };
    },

    job(items, { view = viewOf(), renderList, ...task } = {}) {
      const camera = { position: view.eye, target: [view.eye[0], view.eye[1], view.eye[2] - 1], up: [0, 1, 0] };
      const [volumes, surfaces] = [items.filter((item) => item.asset), items.filter((item) => item.part)];
      const rect = { x: 0, y: 0, width: view.width, height: view.height };
      const defaults = { channel: 'test', content: 'all', box: infiniteBox(), range: [0, 1], layered: false };
      return {
        task: { ...defaults, view, rect, ...task },
        renderList: { surfaces, volumes, custom: [], placeShift: 0, camera, ...renderList },
        errorPixels: 0,
      };
    },

    async draw(items, { renderer = rig.renderer, occluder, ...options } = {}) {
      return (await renderer.draw(rig.job(items, options), occluder)).tile;
    },

    picture: async (items, options) => pixelsOf(await rig.draw(items, options)),
  };
  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'sortlast-render-'));
    rig.blobs = store = new AssetStore(folder);
    gpu = await (opening ??= openGpu());
    rig.renderer = rig.rendererWith({});
  });
  after(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  return rig;
}

/** Numbers from 0 to 1, by a linear congruential generator. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
