// Closed surfaces and a volume, as the bytes of PLY and NRRD files.
import { vec3n as vec3 } from 'wgpu-matrix';

export const TURN = 2 * Math.PI;

/** A grid of quads. `pointAt` takes two angles, each of which goes through a whole turn. */
export function surface(pointAt, rows, columns) {
  const [count, vertexCount] = [rows * columns, (rows + 1) * (columns + 1)];
  const header =
    `ply\nformat binary_little_endian 1.0\nelement vertex ${vertexCount}\nproperty float x\nproperty float y\n` +
    `property float z\nelement face ${count}\nproperty list uint uint vertex_indices\nend_header\n`;
  const [positions, faces] = [new Float32Array(vertexCount * 3), new Uint32Array(count * 5)];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const [here, below] = [row, row + 1].map((at) => at * (columns + 1) + column);
      positions.set(pointAt((TURN * row) / rows, (TURN * column) / columns), here * 3);
      if (row < rows && column < columns)
        faces.set([4, here, below, below + 1, here + 1], (row * columns + column) * 5);
    }
  }
  return Buffer.concat([Buffer.from(header), Buffer.from(positions.buffer), Buffer.from(faces.buffer)]);
}

/** The point at a distance from a closed curve, at an angle about it. Angles start across `guide`. */
export function around(curve, t, distance, angle, guide = [0, 0, 1]) {
  const forward = vec3.normalize(vec3.subtract(curve(t + 1e-3), curve(t - 1e-3)));
  const side = vec3.normalize(vec3.cross(forward, guide));
  const onSide = vec3.addScaled(curve(t), side, distance * Math.cos(angle));
  return vec3.addScaled(onSide, vec3.cross(forward, side), distance * Math.sin(angle));
}

/** A tube around a closed curve. One that winds about a `spine` needs to be told so, or it would twist. */
export function tube(curve, radius, rows, columns, spine) {
  return surface(
    (t, angle) => around(curve, t, radius, angle, spine && vec3.subtract(curve(t), spine(t))),
    rows,
    columns,
  );
}

/** A cube of 8-bit samples from -1 to 1 on each axis, times `reach`. `valueAt` gives 0 to 1. */
export function volume(valueAt, size, reach) {
  const step = (2 * reach) / (size - 1);
  const header =
    `NRRD0004\ntype: uint8\ndimension: 3\nsizes: ${size} ${size} ${size}\nencoding: raw\nspace dimension: 3\n` +
    `space directions: (${step},0,0) (0,${step},0) (0,0,${step})\nspace origin: (${-reach},${-reach},${-reach})\n\n`;
  const place = (index) => ((Math.floor(index) % size) / (size - 1)) * 2 - 1;
  const samples = Uint8ClampedArray.from({ length: size ** 3 }, (_, index) => {
    return 255 * valueAt(place(index), place(index / size), place(index / size ** 2));
  });
  return Buffer.concat([Buffer.from(header), Buffer.from(samples.buffer)]);
}
