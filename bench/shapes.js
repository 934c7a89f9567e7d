// Writes models whose triangles are hard in other ways than by their number: slivers, walls, instances and textures.
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { mat4n, quatn, vec3n } from 'wgpu-matrix';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Poses are strewn evenly over places and directions by multiples of square roots, so every run has the same. */
export function poseOf(number, spread = [1.3, 0.9, 1.3]) {
  const [x, y, z, ...turn] = [2, 3, 5, 7, 11, 13, 17].map((prime) => ((number * Math.sqrt(prime)) % 1) - 0.5);
  return mat4n.setTranslation(mat4n.fromQuat(quatn.normalize(turn)), vec3n.multiply([x, y, z], spread));
}

/** A mesh is `{ points, triangles }`, as lists of triples. It is written once for each matrix, as binary PLY. */
export function writeCopies(path, { points, triangles }, matrices) {
  const positions = new Float32Array(3 * points.length * matrices.length);
  const faces = Buffer.alloc(13 * triangles.length * matrices.length, 3);
  matrices.forEach((matrix, copy) => {
    points.forEach((point, i) => positions.set(vec3n.transformMat4(point, matrix), 3 * (copy * points.length + i)));
    triangles.forEach((corners, i) => {
      const at = 13 * (copy * triangles.length + i) + 1;
      corners.forEach((corner, k) => faces.writeInt32LE(copy * points.length + corner, at + 4 * k));
    });
  });
  const header = [
    'ply\nformat binary_little_endian 1.0',
    `element vertex ${positions.length / 3}\nproperty float x\nproperty float y\nproperty float z`,
    `element face ${faces.length / 13}\nproperty list uchar int vertex_indices\nend_header\n`,
  ];
  writeFileSync(path, Buffer.concat([Buffer.from(header.join('\n')), Buffer.from(positions.buffer), faces]));
}

/** Quads between `rows` circles of `sides` points each. `pointAt` takes a row and an angle. */
function lathe(rows, sides, isClosed, pointAt) {
  const at = (row, side) => (row % rows) * sides + (side % sides);
  const quadAt = (row, side) => [
    [at(row, side), at(row, side + 1), at(row + 1, side)],
    [at(row, side + 1), at(row + 1, side + 1), at(row + 1, side)],
  ];
  return {
    points: times(rows * sides, (i) => pointAt(Math.floor(i / sides), (2 * Math.PI * i) / sides)),
    triangles: times((isClosed ? rows : rows - 1) * sides, (i) => quadAt(Math.floor(i / sides), i % sides)).flat(),
  };
}

/** A pipe as a CAD exporter cuts it: every triangle runs its whole length. */
export const pipe = (sides) =>
  lathe(2, sides, false, (end, angle) => [0.2 * Math.cos(angle), 0.2 * Math.sin(angle), end ? 1.1 : -1.1]);

export const WALL = {
  points: times(4, (i) => [i & 1 ? 1.2 : -1.2, i & 2 ? 1.2 : -1.2, 0]),
  triangles: [
    [0, 1, 3],
    [0, 3, 2],
  ],
};

/** A ring of 64 triangles. */
export const BOLT = lathe(8, 4, true, (row, angle) => {
  const [turn, reach] = [(Math.PI * row) / 4, 0.5 + 0.2 * Math.cos(angle)];
  return vec3n.rotateX([reach * Math.cos(turn), reach * Math.sin(turn), 0.2 * Math.sin(angle)], [0, 0, 0], 0.7);
});

/** The `translate` and `scale` of copies on a lattice that fills the view. */
export function lattice(count, size) {
  const side = Math.ceil(Math.cbrt(count));
  const centreOf = (i) =>
    [1, side, side * side].map((step) => (1.6 * ((Math.floor(i / step) % side) + 0.5)) / side - 0.8);
  return times(count, (i) => ({ translate: centreOf(i), scale: size / side }));
}

/** A glTF file with EXT_mesh_gpu_instancing. */
export function writeInstances(path, { points, triangles }, copies) {
  const { scale } = copies[0];
  const arrays = [
    Float32Array.from(points.flat(), (value) => value * scale),
    Uint32Array.from(triangles.flat()),
    Float32Array.from(copies.flatMap(({ translate }) => translate)),
  ];
  let end = 0;
  const vectors = (bufferView) => ({
    bufferView,
    type: 'VEC3',
    componentType: 5126,
    count: arrays[bufferView].length / 3,
  });
  const gltf = {
    asset: { version: '2.0' },
    extensionsUsed: ['EXT_mesh_gpu_instancing'],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 2 } } } }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      vectors(0),
      { bufferView: 1, type: 'SCALAR', componentType: 5125, count: arrays[1].length },
      vectors(2),
    ],
    bufferViews: arrays.map(({ byteLength }) => ({
      buffer: 0,
      byteLength,
      byteOffset: (end += byteLength) - byteLength,
    })),
    buffers: [{ uri: `${basename(path)}.bin`, byteLength: end }],
  };
  writeFileSync(`${path}.bin`, Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer))));
  writeFileSync(path, JSON.stringify(gltf));
}

/** A square PNG of grey stripes. It is written by hand, since the scenes are written synchronously and sharp is not. */
function stripesPng(side, period) {
  const chunk = (type, data) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length, 0);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const header = Buffer.from([0, 0, side >> 8, side & 255, 0, 0, side >> 8, side & 255, 8, 0, 0, 0, 0]);
  const rows = Buffer.alloc(side * (side + 1)).map((_, i) =>
    i % (side + 1) === 0 ? 0 : (255 * (i % period)) / period,
  );
  const chunks = [chunk('IHDR', header), chunk('IDAT', deflateSync(rows)), chunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

/** An OBJ wall of square tiles, each with a texture of its own, as photogrammetry gives. */
export function writeTexturedTiles(path, count) {
  const [side, name] = [Math.ceil(Math.sqrt(count)), basename(path)];
  const corner = (i, right, up) =>
    `v ${(2.4 * ((i % side) + right)) / side - 1.2} ${(2.4 * (Math.floor(i / side) + up)) / side - 1.2} 0\n`;
  const tile = (i) => `${times(4, (k) => corner(i, k & 1, k >> 1)).join('')}usemtl m${i}\nf -4/1 -3/2 -1/4 -2/3\n`;
  times(count, (i) => writeFileSync(`${path}.${i}.png`, stripesPng(64 << (i % 3), 7 + i)));
  writeFileSync(`${path}.mtl`, times(count, (i) => `newmtl m${i}\nmap_Kd ${name}.${i}.png\n`).join(''));
  writeFileSync(path, `mtllib ${name}.mtl\nvt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\n${times(count, tile).join('')}`);
}
