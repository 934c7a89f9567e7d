// Writes two scenes and their files into a folder: scene.json, a braid in a glass knot within a glass ring of
// pearls, and storm.json, the same in a cloud. No order of whole objects would draw either correctly.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { around, surface, tube, TURN, volume } from './scene/shapes.js';

const { cos, sin, exp, hypot, atan2 } = Math;
const PEARL_COUNT = 56;
const RING_RADIUS = 2.3;
const STRAND_COLORS = ['#ffb938', '#ff5d52', '#f7f3ea'];

const knot = (t) => [(1 + 0.42 * cos(3 * t)) * sin(2 * t), (1 + 0.42 * cos(3 * t)) * cos(2 * t), 0.5 * sin(3 * t)];
const strand = (index) => (t) => around(knot, t, 0.105, 14 * t + (TURN * index) / STRAND_COLORS.length);
const ring = (t) => [RING_RADIUS * cos(t), RING_RADIUS * sin(t), 0];
const ball = (longitude, angle) => [sin(angle / 2) * cos(longitude), cos(angle / 2), sin(angle / 2) * sin(longitude)];

function spiral(x, y, z) {
  const radius = hypot(x, y);
  const arms = 0.6 + 0.4 * cos(3 * atan2(y, x) + 11 * radius + 2 * sin(9 * z + 5 * x));
  return arms * exp(-((z / 0.2) ** 2)) * Math.max(1 - radius ** 2, 0);
}

const strands = STRAND_COLORS.map((color, index) => ({
  name: `Strand ${index + 1}`,
  model: `strand-${index}.ply`,
  color,
}));
const pearls = Array.from({ length: PEARL_COUNT }, (_, index) => {
  return { name: `Pearl ${index + 1}`, model: 'ball.ply', scale: 0.085, translate: ring((TURN * index) / PEARL_COUNT) };
});

const tilt = { rotate: [1, 0.2, -0.25, -76] };
const scene = {
  background: '#11141c',
  camera: { position: [1.2, 0.8, 7.2], target: [0, 0.06, 0], fov: 27 },
  nodes: [
    { name: 'Knot', children: [{ name: 'Glass', model: 'knot.ply', color: '#4fc3ff', opacity: 0.26 }, ...strands] },
    {
      name: 'Ring',
      ...tilt,
      children: [
        { name: 'Glass', model: 'ring.ply', color: '#c77dff', opacity: 0.3 },
        { name: 'Pearls', color: '#fff6e8', children: pearls },
      ],
    },
    {
      name: 'Core',
      children: [
        { name: 'Glass', model: 'ball.ply', scale: 0.3, color: '#5dffc4', opacity: 0.3 },
        { name: 'Seed', model: 'ball.ply', scale: 0.15, color: '#ffd75e' },
      ],
    },
  ],
};

const cloud = {
  name: 'Cloud',
  volume: 'cloud.nrrd',
  ...tilt,
  unitDistance: 0.25,
  transfer: [
    { value: 40, color: '#2a2f8f', opacity: 0 },
    { value: 120, color: '#d1479b', opacity: 0.2 },
    { value: 230, color: '#ffe9a8', opacity: 0.6 },
  ],
};

const files = {
  'knot.ply': tube(knot, 0.235, 420, 48),
  'ring.ply': tube(ring, 0.135, 220, 32),
  'ball.ply': surface(ball, 48, 32),
  ...Object.fromEntries(strands.map(({ model }, index) => [model, tube(strand(index), 0.058, 1100, 14, knot)])),
  'cloud.nrrd': volume(spiral, 96, 2.5),
  'scene.json': JSON.stringify(scene, null, 2),
  'storm.json': JSON.stringify({ ...scene, nodes: [...scene.nodes, cloud] }, null, 2),
};

const folder = process.argv[2] ?? 'examples/out';
mkdirSync(folder, { recursive: true });
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
