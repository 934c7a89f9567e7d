import { addSends } from '../../compounds/plan/sends.ts';

export const RECT = { x: 0, y: 0, width: 4, height: 2 };
export const STAMP = { frame: 1, sceneVersion: 0, epoch: 0 };
export const CAMERA = { position: [0, 0, 3], target: [0, 0, 0], up: [0, 1, 0], fov: 40, orthographic: false };
export const REQUEST = {
  camera: CAMERA,
  background: [0, 0, 0, 1],
  samples: 1,
  resolution: 1,
  errorPixels: 0,
  step: 0,
  tint: false,
  keepTiles: false,
};

export const VIEW = {
  eye: [1e9 + 0.1, 0, 3],
  right: [1, 0, 0],
  up: [0, 1, 0],
  forward: [0, 0, -1],
  orthographic: false,
  window: { left: -1 / 3, right: 0, bottom: -0.25, top: 0.25 },
  width: 4,
  height: 2,
  density: [1, 0.5],
  pixelRatio: 2,
  near: 1e-4,
};

const FIELDS = {
  draw: {
    content: 'opaque',
    view: VIEW,
    box: { min: [-Infinity, 0, -Infinity], max: [0.1, Infinity, Infinity] },
    range: [0, 1 / 3],
    layered: false,
    planes: 'all',
  },
  merge: { planes: 'all' },
  spread: { offset: [-1, 0], stride: [2, 1] },
  resize: { from: RECT, to: { ...RECT, x: -2 } },
  average: { weights: [1] },
  anaglyph: { masks: [6], background: [0, 0.5, 0, 1] },
  present: { background: [0, 0, 0, 1], picture: 0, at: [0, 0] },
  probe: { view: VIEW },
};

/** A plan from rows of kind, worker, inputs (ids, or ids with rectangles) and further fields. */
export function planOf(...rows) {
  const tasks = rows.map(([kind, worker, inputs = [], more], id) => ({
    kind,
    id,
    worker,
    channel: `chännel ${id}`,
    rect: RECT,
    inputs: inputs.map((input) => (typeof input === 'number' ? { task: input, rect: RECT } : { ...input })),
    ...FIELDS[kind],
    ...more,
  }));
  return { width: RECT.width, height: RECT.height, pictures: [], tasks, sends: addSends(tasks) };
}

/** Covers `RECT` in one colour at one depth. */
export const sheet = (color, depth) => ({
  kind: 'opaque',
  rect: RECT,
  runs: Uint32Array.of(0, 0, 4, 1, 0, 4),
  color: new Uint32Array(8).fill(color),
  depth: new Float32Array(8).fill(depth),
  place: new Uint32Array(8),
});
