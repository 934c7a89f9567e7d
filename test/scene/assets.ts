// Indexes of assets with no blobs behind them, which is all that the scene graph looks at.
import { SceneGraph, requiredSources } from '../../scene/graph/index.ts';

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const CUBE = { min: [-1, -1, -1], max: [1, 1, 1] };

export const CAMERA = { position: [0, 0, 5], target: [0, 0, 0], up: [0, 1, 0], fov: 40, orthographic: false };

/** A model with a part for each count. */
export function modelAsset({ counts = [10], material = {}, scalar, bounds = CUBE } = {}) {
  const parts = counts.map((count) => ({
    primitive: 'triangles',
    material: { alpha: 'opaque', cutoff: 0, unlit: false, ...material },
    count,
    origin: [0, 0, 0],
    bounds,
    hasColors: false,
    coords: scalar ? 'scalar' : 'none',
  }));
  const placements = parts.map((_, part) => ({ part, matrix: IDENTITY }));
  return { kind: 'model', bounds, arrays: [], parts, placements, textures: [], scalar, skipped: 0 };
}

export const volumeAsset = (range, histogram) => ({
  kind: 'volume',
  bounds: CUBE,
  matrix: IDENTITY,
  levels: [{ dims: [2, 2, 2] }],
  range,
  distribution: { range, histogram },
});

export const edited = (graph, ...edits) => graph.apply(graph.number(edits));
export const graphOf = (...edits) => edited(SceneGraph.empty(), ...edits);

export const create = (id, content, state = {}, parent = 'root') => ({ op: 'create', id, parent, content, state });
export const group = (id, state, parent) => create(id, { kind: 'group' }, state, parent);
export const model = (id, state, parent) => create(id, { kind: 'model', path: '/model' }, state, parent);

/** `assetOf` is given a path. */
export const assetsFor = (graph, assetOf, step = 0) =>
  new Map(requiredSources(graph, step).map(({ key, path }) => [key, assetOf(path)]));
