// Writes the scenes that the benchmarks draw, and prints the path of each.
// Usage: node bench/workloads.js FOLDER [NAME ...] [--scale K]
// The scale multiplies the number of triangles, samples or steps, and leaves the shapes as they are.
import { closeSync, mkdirSync, openSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { mat4n } from 'wgpu-matrix';
import { BOLT, lattice, pipe, poseOf, WALL, writeCopies, writeInstances, writeTexturedTiles } from './shapes.js';

const RING = { radius: 0.42, tube: 0.1, ripple: 0.12, ripplesAround: 24, ripplesAcross: 7 };
const FACE_BYTES = 13;

/** Writes what a generator yields, so that no file is ever in memory whole. */
function writeChunks(path, chunks) {
  const file = openSync(path, 'w');
  for (const chunk of chunks) writeFileSync(file, chunk);
  closeSync(file);
}

function ringVertices(pose, around, across) {
  const positions = new Float32Array(3 * around * across);
  for (let vertex = 0; vertex < around * across; vertex++) {
    const longitude = (2 * Math.PI * Math.floor(vertex / across)) / around;
    const latitude = (2 * Math.PI * vertex) / across;
    const bump = Math.sin(RING.ripplesAround * longitude) * Math.sin(RING.ripplesAcross * latitude);
    const tube = RING.tube * (1 + RING.ripple * bump);
    const reach = RING.radius + tube * Math.cos(latitude);
    const [x, y, z] = [reach * Math.cos(longitude), reach * Math.sin(longitude), tube * Math.sin(latitude)];
    for (let k = 0; k < 3; k++)
      positions[3 * vertex + k] = pose[k] * x + pose[4 + k] * y + pose[8 + k] * z + pose[12 + k];
  }
  return positions;
}

function ringFaces(firstVertex, around, across) {
  const count = around * across;
  const faces = new DataView(new ArrayBuffer(2 * count * FACE_BYTES));
  let end = 0;
  const addFace = (...corners) => {
    faces.setUint8(end, 3);
    corners.forEach((corner, k) => faces.setInt32(end + 1 + 4 * k, firstVertex + (corner % count), true));
    end += FACE_BYTES;
  };
  for (let vertex = 0; vertex < count; vertex++) {
    const beside = (vertex + 1) % across === 0 ? vertex + 1 - across : vertex + 1;
    addFace(vertex, vertex + across, beside + across);
    addFace(vertex, beside + across, beside);
  }
  return faces;
}

/** A binary PLY file of interlocked, rippled rings. Files with different values of `first` have different rings. */
export function writeRings(path, { first = 1, rings, triangles }) {
  const across = Math.max(3, Math.round(Math.sqrt(triangles / rings / 8)));
  const [around, vertices] = [4 * across, 4 * across * across];
  function* chunks() {
    yield `ply\nformat binary_little_endian 1.0\nelement vertex ${rings * vertices}\n`;
    yield ['x', 'y', 'z'].map((axis) => `property float ${axis}\n`).join('');
    yield `element face ${2 * rings * vertices}\nproperty list uchar int vertex_indices\nend_header\n`;
    for (let ring = 0; ring < rings; ring++) yield ringVertices(poseOf(first + ring), around, across);
    for (let ring = 0; ring < rings; ring++) yield ringFaces(ring * vertices, around, across);
  }
  writeChunks(path, chunks());
}

/** An 8-bit NRRD file of a ball of billowing smoke that fills the cube from -1 to 1. `time` moves the billows. */
export function writeSmoke(path, side, time = 0) {
  const places = Array.from({ length: side }, (_, index) => (2 * index) / (side - 1) - 1);
  const wave = (along, beside) => Math.sin(6.5 * along + 2.5 * Math.sin(4.5 * beside + time));
  const flat = places.map((y) => Float32Array.from(places, (x) => wave(x, y)));
  function* chunks() {
    const step = 2 / (side - 1);
    yield `NRRD0004\ntype: uint8\ndimension: 3\nsizes: ${side} ${side} ${side}\nencoding: raw\nspace dimension: 3\n`;
    yield `space origin: (-1,-1,-1)\nspace directions: (${step},0,0) (0,${step},0) (0,0,${step})\n\n`;
    const slice = new Uint8ClampedArray(side * side);
    for (const z of places) {
      const upright = Float32Array.from(places, (x) => wave(z, x));
      places.forEach((y, row) => {
        for (let column = 0; column < side; column++) {
          const depth = 1.1 - Math.sqrt(places[column] * places[column] + y * y + z * z);
          slice[row * side + column] = 255 * depth * (0.9 + 0.5 * flat[row][column] * upright[column]);
        }
      });
      yield slice;
    }
  }
  writeChunks(path, chunks());
}

const GREY = { color: [0.8, 0.8, 0.8] };

const SMOKE_STYLE = {
  unitDistance: 0.1,
  transfer: [
    { value: 60, color: [0.15, 0.3, 0.85], opacity: 0 },
    { value: 140, color: [0.95, 0.55, 0.15], opacity: 0.15 },
    { value: 255, color: [1, 1, 0.95], opacity: 0.5 },
  ],
};

/** Functions that each write a file into a folder, and return a node that shows it. */
function nodeMakers(folder, scale) {
  return {
    rings(model, first, rings, triangles, style = GREY) {
      writeRings(join(folder, model), { first, rings, triangles: triangles * scale });
      return { model, ...style };
    },
    /** `write` gets the file's path and `count`, scaled. */
    shape(model, count, write, style = GREY) {
      write(join(folder, model), Math.max(1, Math.round(count * scale)));
      return { model, ...style };
    },
    smoke(volume, side) {
      writeSmoke(join(folder, volume), Math.max(2, Math.round(side * Math.cbrt(scale))));
      return { volume, ...SMOKE_STYLE };
    },
    steps(name, count, side) {
      for (let step = 0; step < Math.max(2, count * scale); step++) {
        writeSmoke(join(folder, `${name}_${String(step).padStart(4, '0')}.nrrd`), side, step / 10);
      }
      return { sequence: `${name}_%04d.nrrd`, ...SMOKE_STYLE };
    },
  };
}

const poses = (count, spread) => Array.from({ length: count }, (_, i) => poseOf(i + 1, [spread, spread, spread]));
const matrixOf = ({ translate, scale }) => mat4n.uniformScale(mat4n.translation(translate), scale);

const NODES = {
  opaque: ({ rings }) => [rings('opaque.ply', 1, 16, 4e6)],
  glass: ({ rings }) => [
    rings('glass-solid.ply', 101, 8, 1e6),
    rings('glass-red.ply', 109, 6, 5e5, { color: [0.9, 0.25, 0.2], opacity: 0.35 }),
    rings('glass-blue.ply', 115, 6, 5e5, { color: [0.2, 0.45, 0.9], opacity: 0.35 }),
  ],
  smoke: ({ rings, smoke }) => [rings('smoke-solid.ply', 201, 4, 25e4), smoke('smoke.nrrd', 256)],
  slivers: ({ shape }) => [shape('slivers.ply', 12_500, (path, sides) => writeCopies(path, pipe(sides), poses(8, 0)))],
  walls: ({ shape }) => [shape('walls.ply', 300, (path, count) => writeCopies(path, WALL, poses(count, 1.6)))],
  bolts({ shape }) {
    let copies;
    const node = shape('bolt.ply', 1e5, (path, count) => {
      writeCopies(path, BOLT, [mat4n.identity()]);
      copies = lattice(count, 0.8);
    });
    return copies.map((copy) => ({ ...node, ...copy }));
  },
  merged: ({ shape }) => [
    shape('merged.ply', 1e5, (path, count) => writeCopies(path, BOLT, lattice(count, 0.8).map(matrixOf))),
  ],
  million: ({ shape }) => [
    shape('million.gltf', 1e6, (path, count) => writeInstances(path, BOLT, lattice(count, 0.8))),
  ],
  billion({ rings }) {
    const node = rings('opaque.ply', 1, 16, 4e6);
    return lattice(250, 0.7).map((copy) => ({ ...node, ...copy }));
  },
  textured: ({ shape }) => [shape('textured.obj', 200, writeTexturedTiles, {})],
  huge: ({ rings }) => [rings('huge.ply', 301, 64, 1e8)],
  volume: ({ smoke }) => [smoke('volume.nrrd', 1024)],
  film: ({ steps }) => [steps('film', 200, 128)],
};

export const WORKLOADS = Object.keys(NODES);

/** Writes one of WORKLOADS into a folder, and returns the path of its scene file. */
export function writeWorkload(folder, name, { scale = 1 } = {}) {
  mkdirSync(folder, { recursive: true });
  const scene = {
    background: [0.1, 0.1, 0.12],
    camera: { position: [0, 0.6, 3.4], target: [0, 0, 0], up: [0, 1, 0], fov: 40 },
    nodes: NODES[name](nodeMakers(folder, scale)),
  };
  const path = join(folder, `${name}.json`);
  writeFileSync(path, JSON.stringify(scene, null, 2));
  return path;
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { scale: { type: 'string' } } });
  const [folder, ...asked] = positionals;
  const scale = Number(values.scale ?? 1);
  if (!folder || !(scale > 0) || !asked.every((name) => WORKLOADS.includes(name))) {
    console.error(`Usage: node bench/workloads.js FOLDER [${WORKLOADS.join('|')} ...] [--scale K]`);
    process.exit(2);
  }
  for (const name of asked.length > 0 ? asked : ['opaque', 'glass', 'smoke']) {
    console.log(writeWorkload(folder, name, { scale }));
  }
}
