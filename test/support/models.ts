// Small models, as arrays for the library and as the text of files.

/** A rectangle from its centre and two half sides. */
export function quad(centre, u, v) {
  const corner = (a, b) => centre.map((value, axis) => value + a * u[axis] + b * v[axis]);
  const positions = Float32Array.from([corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)].flat());
  return { positions, indices: Uint32Array.of(0, 1, 2, 0, 2, 3) };
}

/** A ring of radius 1 about the y axis. */
export function torus(thickness = 0.3, rows = 48, columns = 16) {
  const [positions, indices] = [[], []];
  const at = (row, column) => (row % rows) * columns + (column % columns);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const [u, v] = [(2 * Math.PI * row) / rows, (2 * Math.PI * column) / columns];
      const radius = 1 + thickness * Math.cos(v);
      positions.push(radius * Math.cos(u), thickness * Math.sin(v), radius * Math.sin(u));
      const [a, b, c, d] = [at(row, column), at(row + 1, column), at(row + 1, column + 1), at(row, column + 1)];
      indices.push(a, b, c, a, c, d);
    }
  }
  return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
}

const triplesOf = (values) =>
  Array.from({ length: values.length / 3 }, (_, at) => values.slice(at * 3, at * 3 + 3).join(' '));

export function plyOf({ positions, indices }) {
  const [vertices, faces] = [triplesOf(positions), triplesOf(indices).map((face) => `3 ${face}`)];
  const properties = ['x', 'y', 'z'].map((name) => `property float ${name}`);
  const header = ['ply', 'format ascii 1.0', `element vertex ${vertices.length}`, ...properties];
  return [
    ...header,
    `element face ${faces.length}`,
    'property list uchar int vertex_indices',
    'end_header',
    ...vertices,
    ...faces,
    '',
  ].join('\n');
}

/** A cube of samples that fall from `peak` at the centre to 0 at the faces. */
export function ballSamples(size, peak = 255) {
  const place = (index) => ((Math.floor(index) % size) / (size - 1)) * 2 - 1;
  const valueAt = (index) =>
    peak * Math.max(1 - Math.hypot(place(index), place(index / size), place(index / size ** 2)), 0);
  return Uint8Array.from({ length: size ** 3 }, (_, index) => valueAt(index));
}

export const nrrdOf = (size, samples) =>
  Buffer.concat([
    Buffer.from(`NRRD0004\ntype: uint8\ndimension: 3\nsizes: ${size} ${size} ${size}\nencoding: raw\n\n`),
    samples,
  ]);
