// Writes a cube of tetrahedra as a parallel VTK file, a piece at a time, as the ranks of a simulation would.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const TETRAHEDRON = 10;
/** Kuhn's split of a box into six tetrahedra around its diagonal. A corner's bits are its x, y and z. */
const BOX_TETRAHEDRA = [1, 3, 2, 6, 4, 5].map((corner, at, ring) => [0, corner, ring[(at + 1) % 6], 7]);

function dataArray(name, values, components = 1) {
  const type = values.constructor.name.replace('Array', '').replace('Uint', 'UInt');
  const bytes = [Uint32Array.of(values.byteLength), values].map(({ buffer }) => Buffer.from(buffer));
  const attributes = `Name="${name}" type="${type}" NumberOfComponents="${components}" format="binary"`;
  return `<DataArray ${attributes}>${Buffer.concat(bytes).toString('base64')}</DataArray>`;
}

/** The boxes from `low` up to `high`, of a lattice with `side` boxes along each axis of the cube from -1 to 1. */
function pieceText(low, high, side, phase) {
  const [nx, ny, nz] = high.map((end, axis) => end - low[axis] + 1);
  const [points, density] = [new Float32Array(3 * nx * ny * nz), new Float32Array(nx * ny * nz)];
  const cellCount = 6 * (nx - 1) * (ny - 1) * (nz - 1);
  const corners = new Int32Array(4 * cellCount);
  for (let point = 0, filled = 0; point < density.length; point++) {
    const index = [point % nx, Math.floor(point / nx) % ny, Math.floor(point / (nx * ny))];
    const [x, y, z] = index.map((at, axis) => (2 * (low[axis] + at)) / side - 1);
    points.set([x, y, z], 3 * point);
    density[point] = Math.sin(3 * x + phase) + Math.cos(4 * y) * Math.sin(2 * z);
    if (index[0] === nx - 1 || index[1] === ny - 1 || index[2] === nz - 1) continue;
    for (const tetrahedron of BOX_TETRAHEDRA) {
      for (const bits of tetrahedron)
        corners[filled++] = point + (bits & 1) + nx * ((bits >> 1) & 1) + nx * ny * (bits >> 2);
    }
  }
  return `<VTKFile type="UnstructuredGrid" version="0.1" byte_order="LittleEndian"><UnstructuredGrid>
<Piece NumberOfPoints="${density.length}" NumberOfCells="${cellCount}">
<PointData Scalars="density">${dataArray('density', density)}</PointData>
<Points>${dataArray('Points', points, 3)}</Points>
<Cells>${dataArray('connectivity', corners)}
${dataArray(
  'offsets',
  new Int32Array(cellCount).map((_, cell) => 4 * cell + 4),
)}
${dataArray('types', new Uint8Array(cellCount).fill(TETRAHEDRON))}</Cells>
</Piece></UnstructuredGrid></VTKFile>\n`;
}

/** Writes 6 × side³ tetrahedra in split × split pieces, with no ghost cells. Returns the path of the `.pvtu` file. */
export function writeTetrahedra(folder, { side, split = 4, name = 'pieces', phase = 0 }) {
  mkdirSync(folder, { recursive: true });
  const cut = (at) => Math.round((at * side) / split);
  const pieces = Array.from({ length: split * split }, (_, piece) => {
    const [j, k, file] = [piece % split, Math.floor(piece / split), `${name}-${piece}.vtu`];
    writeFileSync(join(folder, file), pieceText([0, cut(j), cut(k)], [side, cut(j + 1), cut(k + 1)], side, phase));
    return `<Piece Source="${file}"/>`;
  });
  const path = join(folder, `${name}.pvtu`);
  writeFileSync(
    path,
    `<VTKFile type="PUnstructuredGrid"><PUnstructuredGrid>${pieces.join('')}</PUnstructuredGrid></VTKFile>\n`,
  );
  return path;
}
