// Just enough of the writers of HDF5, netCDF, Exodus II and EnSight Gold to make test inputs.
import { readFileSync } from 'node:fs';
import h5 from 'h5wasm/node';
import { bytes, lines, pack, write } from './files.ts';

await h5.ready;

/** Two unit cubes side by side along x. */
export const CUBE_POINTS = [0, 1, 2].flatMap((x) => [
  [x, 0, 0],
  [x, 1, 0],
  [x, 1, 1],
  [x, 0, 1],
]);
export const CUBES = [
  [0, 1, 2, 3, 4, 5, 6, 7],
  [4, 5, 6, 7, 8, 9, 10, 11],
];
export const CUBE_FACES = [
  [0, 3, 2, 1],
  [4, 5, 6, 7],
  [0, 1, 5, 4],
  [1, 2, 6, 5],
  [2, 3, 7, 6],
  [3, 0, 4, 7],
];

export const column = (points, axis) => points.map((point) => point[axis]);
export const fromOne = (cells) => cells.map((cell) => cell.map((point) => point + 1));
const shapeOf = (values) => (Array.isArray(values) ? [values.length, ...shapeOf(values[0])] : []);

/**
 * Nested arrays are data sets, objects are groups, and keys that start with @ are attributes. A function is called with
 * the group and the name, to make anything else.
 */
export function hdf5(tree) {
  const fill = (group, members) => {
    for (const [name, value] of Object.entries(members)) {
      if (name.startsWith('@')) group.create_attribute(name.slice(1), value);
      else if (typeof value === 'function') value(group, name);
      else if (!Array.isArray(value)) fill(group.create_group(name, true), value);
      else {
        const flat = value.flat(Infinity);
        const data = flat.every(Number.isInteger) ? BigInt64Array.from(flat, BigInt) : Float64Array.from(flat);
        group.create_dataset({ name, data, shape: shapeOf(value) });
      }
    }
  };
  const path = write({ 'a.h5': '' });
  const file = new h5.File(path, 'w');
  fill(file, tree);
  file.close();
  return readFileSync(path);
}

const isTimeDependent = (name) => /^(time_whole|vals_)/.test(name);
const NAME_BYTES = 33;
const padName = (name) => name.padEnd(NAME_BYTES, '\0');

/** `variables` holds nested arrays of numbers or lists of names, and `types` the `elem_type` of some of them. */
export function netcdf(variables, types = {}, version = 1) {
  if (version === 4) {
    const entries = Object.entries(variables).map(([name, values]) => {
      const create = (group) => {
        const isText = typeof values[0] === 'string';
        const data = isText ? values.map(padName).join('').split('') : Float64Array.from(values.flat(Infinity));
        const shape = isText ? [values.length, NAME_BYTES] : shapeOf(values);
        const dataset = group.create_dataset({ name, data, shape, dtype: isText ? 'S1' : undefined });
        if (types[name]) dataset.create_attribute('elem_type', types[name]);
      };
      return [name, create];
    });
    return hdf5(Object.fromEntries(entries));
  }
  const word = (...numbers) => pack('Uint32', numbers, false);
  const wide = (number) => pack('BigUint64', [number], false);
  const count = version === 5 ? wide : word;
  const padded = (data) => bytes(data, Buffer.alloc(-data.length & 3));
  const text = (name) => bytes(count(name.length), padded(Buffer.from(name)));
  const sides = [0];
  const described = Object.entries(variables).map(([name, values]) => {
    const isText = typeof values[0] === 'string';
    const shape = isText ? [values.length, NAME_BYTES] : shapeOf(values);
    const dimensions = shape.map((side, axis) => (axis === 0 && isTimeDependent(name) ? 0 : sides.push(side) - 1));
    const [code, type] = isText ? [2] : /^(coord|vals|time)/.test(name) ? [6, 'Float64'] : [4, 'Int32'];
    const encode = (rows) =>
      padded(isText ? Buffer.from(rows.map(padName).join('')) : pack(type, [rows].flat(Infinity), false));
    return { name, dimensions, code, runs: isTimeDependent(name) ? values.map(encode) : [encode(values)] };
  });
  const [fixed, records] = [false, true].map((wanted) =>
    described.filter(({ name }) => isTimeDependent(name) === wanted),
  );
  const steps = variables.time_whole ?? [];
  const header = (start) => {
    const entries = [...fixed, ...records].map(({ name, dimensions, code, runs: [run] }) => {
      const attribute = types[name] && bytes(word(12), count(1), text('elem_type'), word(2), text(types[name]));
      const offset = (start += run.length) - run.length;
      const shape = bytes(
        count(dimensions.length),
        dimensions.map((dimension) => count(dimension)),
      );
      return bytes(
        text(name),
        shape,
        attribute ?? bytes(word(0), count(0)),
        word(code),
        count(run.length),
        (version === 1 ? word : wide)(offset),
      );
    });
    const dimensions = sides.map((side, index) => bytes(text(`d${index}`), count(side)));
    return bytes(
      'CDF',
      Buffer.of(version),
      count(steps.length),
      word(10),
      count(sides.length),
      dimensions,
      word(0),
      count(0),
      word(11),
      count(entries.length),
      entries,
    );
  };
  const data = [
    ...fixed.map(({ runs }) => runs[0]),
    ...steps.flatMap((_, step) => records.map(({ runs }) => runs[step])),
  ];
  return bytes(header(header(0).length), data);
}

/** Each block is its element type and its cells, counted from 0. */
export function exodus(points, blocks, more = {}, version = 1) {
  const axes = points[0].map((_, axis) => [`coord${'xyz'[axis]}`, column(points, axis)]);
  const connect = blocks.flatMap(([, cells], block) =>
    cells.length > 0 ? [[`connect${block + 1}`, fromOne(cells)]] : [],
  );
  const types = Object.fromEntries(blocks.map(([type], block) => [`connect${block + 1}`, type]));
  const ids = blocks.map((_, block) => 10 * (block + 1));
  return netcdf({ ...Object.fromEntries([...axes, ...connect]), eb_prop1: ids, ...more }, types, version);
}

/** Strings are lines, `{ ints }` and `{ floats }` are numbers. `encoding` is text, or c or fortran with le or be. */
export function gold(encoding, isGeometry, ...records) {
  if (encoding === 'text') {
    const format = (value) =>
      value
        .toExponential(5)
        .replace(/e([-+])(\d)$/, 'e$10$2')
        .padStart(12);
    const toLine = (record) => record.ints?.join(' ') ?? record.floats?.map(format).join('') ?? record;
    return lines(records.flat().map(toLine));
  }
  const [isFortran, littleEndian] = [encoding.startsWith('fortran'), encoding.endsWith('le')];
  const title = isGeometry ? [isFortran ? 'Fortran Binary' : 'C Binary'] : [];
  const encoded = [...title, ...records.flat()].map((record) => {
    const { ints, floats } = record;
    const data =
      ints || floats
        ? pack(ints ? 'Int32' : 'Float32', ints ?? floats, littleEndian)
        : Buffer.from(record.padEnd(80, '\0'));
    const marker = isFortran ? pack('Int32', [data.length], littleEndian) : '';
    return bytes(marker, data, marker);
  });
  return bytes(encoded);
}

export const ints = (...values) => ({ ints: values.flat(2) });
export const floats = (...values) => ({ floats: values.flat(2) });
export const goldHeader = (ids = 'off') => ['a title', '', `node id ${ids}`, `element id ${ids}`];
export const goldCoordinates = (points) => [0, 1, 2].map((axis) => floats(column(points, axis)));
export const goldCase = (...statements) => lines('FORMAT', 'type:  ensight gold', 'GEOMETRY', statements.flat());

export const composite = (kind, body, attributes = '') =>
  `<VTKFile type="${kind}">\n<${kind} ${attributes}>\n${body}\n</${kind}>\n</VTKFile>\n`;

export const xdmf = (...grids) =>
  `<?xml version="1.0"?>\n<Xdmf xmlns:xi="x">\n<Domain>\n${grids.join('\n')}\n</Domain>\n</Xdmf>\n`;
export const xmlItem = (values, type = 'Float') =>
  `<DataItem DataType="${type}" Dimensions="${shapeOf(values).join(' ')}">\n${values.flat(Infinity).join(' ')}\n</DataItem>`;
export const hdfItem = (path) => `<DataItem Format="HDF">\n  ${path}\n</DataItem>`;

/** The group of a VTKHDF unstructured grid with one part for each list of hexahedra. */
export const vtkHdfCubes = (parts, more = {}) => ({
  '@Type': 'UnstructuredGrid',
  NumberOfPoints: parts.map(() => CUBE_POINTS.length),
  NumberOfCells: parts.map((cells) => cells.length),
  NumberOfConnectivityIds: parts.map((cells) => 8 * cells.length),
  Points: parts.flatMap(() => CUBE_POINTS),
  Types: parts.flat().map(() => 12),
  Connectivity: parts.flat(2),
  Offsets: parts.flatMap((cells) => [0, ...cells.map((_, cell) => 8 * (cell + 1))]),
  ...more,
});
