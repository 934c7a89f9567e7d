// Writes a block of hexahedra with a value on each point, as Exodus II and as VTKHDF, a layer at a time.
import { appendFileSync, closeSync, openSync, readSync, writeFileSync, writeSync } from 'node:fs';

/** The block is this many cells wide and deep, and as high as the benchmark's scale asks. */
const SIDE = 128;
const HDF5_STRING_TYPE = 0x13;
const LAYER_CELLS = SIDE ** 2;
const LAYER_POINTS = (SIDE + 1) ** 2;

const layerOf = (ArrayType, count, valueAt) => new ArrayType(count).map((_, at) => valueAt(at));
const coordinate = (point, axis, z) => [point % (SIDE + 1), Math.floor(point / (SIDE + 1)), z][axis];
const layerValues = (z) => layerOf(Float32Array, LAYER_POINTS, (point) => Math.sin(point / 999) + Math.cos(z / 9));

function layerCells(z, base) {
  const square = [0, 1, SIDE + 2, SIDE + 1];
  return layerOf(Int32Array, 8 * LAYER_CELLS, (at) => {
    const cell = at >> 3;
    return base + cell + Math.floor(cell / SIDE) + square[at & 3] + (z + ((at >> 2) & 1)) * LAYER_POINTS;
  });
}

const bigEndian = (array) => Buffer.from(array.buffer).swap32();
const words = (...numbers) => bigEndian(Uint32Array.from(numbers));
const padded = (text) => Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4), '\0'));
const counted = (text) => [words(text.length), padded(text)];
const NETCDF = { char: 2, int: 4, float: 5, dimensions: 10, variables: 11, attributes: 12 };

/** netCDF with 64-bit offsets. The one time step is the one record, which comes last. */
export function writeExodus(path, layers) {
  const [points, cells] = [LAYER_POINTS * (layers + 1), LAYER_CELLS * layers];
  const sizes = { time_step: 0, len_string: 32, len_name: 32, num_dim: 3, num_nodes: points, num_elem: cells };
  Object.assign(sizes, { num_el_blk: 1, num_el_in_blk1: cells, num_nod_per_el1: 8, num_nod_var: 1 });
  const text = (name, value) => [counted(name), words(NETCDF.char), counted(value)];
  const number = (name, type, ArrayType, value) => [counted(name), words(type, 1), bigEndian(ArrayType.of(value))];
  const list = (tag, entries) => [words(entries.length > 0 ? tag : 0, entries.length), entries];
  const axis = (k) => (z) => bigEndian(layerOf(Float32Array, LAYER_POINTS, (point) => coordinate(point, k, z)));
  // Each has its name, type, dimensions, the number of its runs of bytes, what makes a run, and any attributes.
  const variables = [
    ['eb_status', 'int', ['num_el_blk'], 1, () => words(1)],
    ['eb_prop1', 'int', ['num_el_blk'], 1, () => words(1), text('name', 'ID')],
    ['name_nod_var', 'char', ['num_nod_var', 'len_name'], 1, () => Buffer.from('v'.padEnd(32, '\0'))],
    ...['x', 'y', 'z'].map((name, k) => [`coord${name}`, 'float', ['num_nodes'], layers + 1, axis(k)]),
    [
      'connect1',
      'int',
      ['num_el_in_blk1', 'num_nod_per_el1'],
      layers,
      (z) => bigEndian(layerCells(z, 1)),
      text('elem_type', 'HEX8'),
    ],
    ['time_whole', 'float', ['time_step'], 1, () => words(0)],
    ['vals_nod_var1', 'float', ['time_step', 'num_nodes'], layers + 1, (z) => bigEndian(layerValues(z))],
  ];
  const globals = [
    ...['api_version', 'version'].map((name) => number(name, NETCDF.float, Float32Array, 8)),
    number('floating_point_word_size', NETCDF.int, Int32Array, 4),
    number('file_size', NETCDF.int, Int32Array, 1),
    text('title', 'block'),
  ];
  const header = (offset) => {
    const entries = variables.map(([name, type, shape, runs, make, ...attributes]) => {
      const [bytes, ids] = [runs * make(0).length, shape.map((side) => Object.keys(sizes).indexOf(side))];
      const start = (offset += bytes) - bytes;
      const place = words(NETCDF[type], bytes, start / 2 ** 32, start % 2 ** 32);
      return [counted(name), words(ids.length, ...ids), list(NETCDF.attributes, attributes), place];
    });
    const dimensions = Object.entries(sizes).map(([name, size]) => [counted(name), words(size)]);
    const lists = [
      list(NETCDF.dimensions, dimensions),
      list(NETCDF.attributes, globals),
      list(NETCDF.variables, entries),
    ];
    return Buffer.concat([Buffer.from('CDF\x02'), words(1), ...lists.flat(Infinity)]);
  };
  writeFileSync(path, header(header(0).length));
  for (const [, , , runs, make] of variables) for (let run = 0; run < runs; run++) appendFileSync(path, make(run));
}

/** h5wasm marks every string as UTF-8, which ParaView 5.11 refuses. That mark is the second byte of the string's type. */
function markTypeAsAscii(path) {
  const [file, head] = [openSync(path, 'r+'), Buffer.alloc(1 << 16)];
  readSync(file, head);
  const at = head.indexOf(HDF5_STRING_TYPE, head.indexOf('Type\0')) + 1;
  writeSync(file, Buffer.of(head[at] & 0x0f), 0, 1, at);
  closeSync(file);
}

export async function writeVtkHdf(path, layers) {
  const { default: h5 } = await import('h5wasm/node');
  await h5.ready;
  const file = new h5.File(path, 'w');
  const root = file.create_group('VTKHDF');
  root.create_attribute('Version', Int32Array.of(1, 0));
  root.create_attribute('Type', 'UnstructuredGrid', [], 'S16');
  for (const name of ['PointData', 'CellData', 'FieldData']) root.create_group(name);
  const cells = LAYER_CELLS * layers;
  const counts = {
    NumberOfPoints: LAYER_POINTS * (layers + 1),
    NumberOfCells: cells,
    NumberOfConnectivityIds: 8 * cells,
  };
  for (const [name, count] of Object.entries(counts))
    root.create_dataset({ name, data: BigInt64Array.of(BigInt(count)) });
  const append = (name, runs, make, rest = []) => {
    let [dataset, rows] = [undefined, 0];
    for (let run = 0; run < runs; run++) {
      const data = make(run);
      const shape = [data.length / (rest[0] ?? 1), ...rest];
      dataset ??= root.create_dataset({ name, data, shape, maxshape: [null, ...rest], chunks: [1 << 16, ...rest] });
      dataset.resize([rows + shape[0], ...rest]);
      dataset.write_slice([[rows, (rows += shape[0])]], data);
    }
  };
  const layerPoints = (z) => layerOf(Float32Array, 3 * LAYER_POINTS, (at) => coordinate(Math.floor(at / 3), at % 3, z));
  append('Points', layers + 1, layerPoints, [3]);
  append('PointData/v', layers + 1, layerValues);
  append('Connectivity', layers, (z) => layerCells(z, 0));
  append('Types', layers, () => new Uint8Array(LAYER_CELLS).fill(12));
  append('Offsets', layers + 1, (z) =>
    layerOf(Int32Array, z < layers ? LAYER_CELLS : 1, (at) => 8 * (z * LAYER_CELLS + at)),
  );
  file.close();
  markTypeAsAscii(path);
}
