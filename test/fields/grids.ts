// The cube from 0 to `side` on each axis as every kind of grid, and the triangles of an asset.
import { mat4n } from 'wgpu-matrix';
import { cross, length, subtract, transformPoint } from '../../common/geometry.ts';
import { fullPages } from '../../scene/asset.ts';
import { decodeNormals } from '../../scene/pages/kernel.ts';
import { asFloats, rowLayout } from '../../scene/pages/soup.ts';
import { unpackPages } from '../../scene/pages/unpack.ts';

// prettier-ignore
const CORNERS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]];
// prettier-ignore
const FACES = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
// prettier-ignore
const EDGES = [[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4], [0, 4], [1, 5], [2, 6], [3, 7]];

const cell = (type, ...corners) => ({ type, nodes: corners.map((corner) => CORNERS[corner] ?? [0.5, 0.5, 0.5]) });
const middleOf = (corners) =>
  [0, 1, 2].map((k) => corners.reduce((sum, at) => sum + CORNERS[at][k], 0) / corners.length);

/** Ways to fill the unit box at a place. */
export const FILLINGS = {
  // prettier-ignore
  tetrahedra: () => [[1, 2], [2, 3], [3, 7], [7, 4], [4, 5], [5, 1]].map(([a, b]) => cell(10, 0, a, b, 6)),
  mixed([i, j, k]) {
    if ((i + j) % 3 === 0) return [cell(13, 0, 2, 1, 4, 6, 5), cell(13, 0, 2, 3, 4, 6, 7)];
    return k % 2 ? FACES.map((face) => cell(14, ...face, 8)) : [cell(12, ...CORNERS.keys())];
  },
  polyhedra: () => [{ ...cell(42, ...CORNERS.keys()), faces: FACES }],
  quadratic: () => [{ type: 25, nodes: [...CORNERS, ...EDGES.map(middleOf)] }],
  triquadratic: () => {
    const centres = [5, 3, 2, 4, 0, 1].map((face) => middleOf(FACES[face]));
    return [{ type: 29, nodes: [...CORNERS, ...EDGES.map(middleOf), ...centres, [0.5, 0.5, 0.5]] }];
  },
};

const lattice = (count) =>
  Array.from({ length: count ** 3 }, (_, at) => [at, at / count, at / count ** 2].map((x) => Math.floor(x) % count));

function dataArray(name, values, type = Float64Array) {
  const numbers = type.from(values.flat());
  const bytes = Buffer.concat([Uint32Array.of(numbers.byteLength), numbers].map(({ buffer }) => Buffer.from(buffer)));
  const components = values[0]?.length ?? 1;
  const attributes = `Name="${name}" type="${type.name.slice(0, -5).replace('Ui', 'UI')}" format="binary"`;
  return `<DataArray ${attributes} NumberOfComponents="${components}">${bytes.toString('base64')}</DataArray>`;
}

function dataOf({ points = {}, cells = {} }, positions, middles) {
  const arrays = (functions, places) =>
    Object.entries(functions).map(([name, valueAt]) => dataArray(name, places.map(valueAt)));
  return `<PointData>${arrays(points, positions).join('')}</PointData><CellData>${arrays(cells, middles).join('')}</CellData>`;
}

const vtkFile = (type, attributes, body) =>
  `<VTKFile type="${type}" byte_order="LittleEndian"><${type} ${attributes}>${body}</${type}></VTKFile>`;

/** `arrays` has `points` and `cells`, each with functions of a position by name. */
export function structuredGrid(type, side, arrays) {
  const [points, extent] = [lattice(side + 1), `0 ${side} 0 ${side} 0 ${side}`];
  const middles = lattice(side).map((box) => box.map((x) => x + 0.5));
  const axis = dataArray('axis', [...Array(side + 1).keys()]);
  const geometry = {
    ImageData: () => '',
    RectilinearGrid: () => `<Coordinates>${axis.repeat(3)}</Coordinates>`,
    StructuredGrid: () => `<Points>${dataArray('Points', points)}</Points>`,
  };
  const piece = `<Piece Extent="${extent}">${dataOf(arrays, points, middles)}${geometry[type]()}</Piece>`;
  return vtkFile(type, `WholeExtent="${extent}" Origin="0 0 0" Spacing="1 1 1"`, piece);
}

export function unstructuredGrid(filling, side, arrays, holds = () => true) {
  const [numbers, points, middles, items, ends, types, faces, faceEnds] = [new Map(), [], [], [], [], [], [], []];
  for (const box of lattice(side).filter(holds)) {
    for (const { type, nodes, faces: own } of FILLINGS[filling](box)) {
      const members = nodes.map((node) => {
        const point = node.map((x, k) => x + box[k]);
        if (!numbers.has(point.join())) numbers.set(point.join(), points.push(point) - 1);
        return numbers.get(point.join());
      });
      ends.push(items.push(...members));
      types.push(type);
      middles.push(box.map((x) => x + 0.5));
      faceEnds.push(own ? faces.push(own.length, ...own.flatMap((face) => [4, ...face.map((at) => members[at])])) : -1);
    }
  }
  const lists = Object.entries({ connectivity: items, offsets: ends, types, faces, faceoffsets: faceEnds });
  const cells = lists.map(([name, list]) => dataArray(name, list, Int32Array)).join('');
  const body = `${dataOf(arrays, points, middles)}<Points>${dataArray('Points', points)}</Points><Cells>${cells}</Cells>`;
  const piece = `<Piece NumberOfPoints="${points.length}" NumberOfCells="${types.length}">${body}</Piece>`;
  return vtkFile('UnstructuredGrid', '', piece);
}

/** The files of `name`.pvtu, whose three pieces interlock. With `ghosts`, each also has its neighbours' cells. */
export function piecesOfGrid(name, side, arrays, ghosts = false) {
  const ownerOf = (box) => box.reduce((sum, x) => sum + Math.floor(x / 2), 0) % 3;
  const pieces = [0, 1, 2].map((rank) => {
    const marked = { ...arrays, cells: { ...arrays.cells, vtkGhostType: (at) => Number(ownerOf(at) !== rank) } };
    const holds = (box) => ghosts || ownerOf(box) === rank;
    return [`${name}-${rank}.vtu`, unstructuredGrid('tetrahedra', side, ghosts ? marked : arrays, holds)];
  });
  const list = pieces.map(([file]) => `<Piece Source="${file}"/>`).join('');
  return Object.fromEntries([...pieces, [`${name}.pvtu`, vtkFile('PUnstructuredGrid', '', list)]]);
}

/** Each triangle as its `id` and three corners, with a `point`, a `normal`, and a `value` or a `color` if the part has them. */
export async function trianglesOf(asset, blobs) {
  const triangles = [];
  for (const placement of asset.placements) {
    const part = asset.parts[placement.part];
    const matrix = mat4n.translate(placement.matrix, part.origin);
    const layout = rowLayout('triangles', { normals: true, colors: part.hasColors, coords: part.coords !== 'none' });
    const pages = await Promise.all(
      fullPages(part).map(async (page) => ({ ...page, bytes: await blobs.read(page.blob) })),
    );
    const { rows, ids } = unpackPages(pages, layout);
    const floats = asFloats(rows);
    const normals = decodeNormals(rows.filter((_, at) => at % layout.stride === layout.normal));
    for (let corner = 0, at = 0; at < rows.length; corner++, at += layout.stride) {
      if (corner % 3 === 0) triangles.push(Object.assign([], { id: ids[corner / 3] }));
      triangles.at(-1).push({
        point: transformPoint(matrix, floats.subarray(at, at + 3)),
        normal: [...normals.subarray(3 * corner, 3 * corner + 3)],
        value: layout.coords ? floats[at + layout.coords] : undefined,
        color: layout.color ? rows[at + layout.color] & 0xffffff : undefined,
      });
    }
  }
  return triangles;
}

export const areaOf = (triangles) =>
  triangles.reduce(
    (sum, [a, b, c]) => sum + length(cross(subtract(b.point, a.point), subtract(c.point, a.point))) / 2,
    0,
  );

/** The number of edges with an odd number of triangles. A surface without cracks has none. */
export function countOpenEdges(triangles) {
  const open = new Set();
  for (const corners of triangles) {
    for (const [at, { point }] of corners.entries()) {
      const edge = [point.join(), corners[(at + 1) % 3].point.join()].sort((a, b) => a.localeCompare(b)).join(' ');
      if (!open.delete(edge)) open.add(edge);
    }
  }
  return open.size;
}
