// Just enough of each format's writer to make test inputs.
import { deflateSync } from 'node:zlib';
import { compressSync } from 'lz4-napi';
import { bytes, lines, pack, TRIANGLE } from './files.ts';

const PLY_TYPES = {
  char: 'Int8',
  uchar: 'Uint8',
  short: 'Int16',
  ushort: 'Uint16',
  int: 'Int32',
  uint: 'Uint32',
  float: 'Float32',
  double: 'Float64',
};

/** `elements` gives each element's properties, as `float x` or `list uchar int i`, and then its records. */
export function ply(encoding, elements, comments = []) {
  const header = Object.entries(elements).flatMap(([name, [properties, ...records]]) => [
    `element ${name} ${records.length}`,
    ...properties.split(', ').map((property) => `property ${property}`),
  ]);
  const body = Object.values(elements).flatMap(([properties, ...records]) =>
    records.map((record) => {
      const runs = properties.split(', ').flatMap((property, k) => {
        const [type, lengthType, itemType] = property.split(' ');
        return type === 'list'
          ? [
              [lengthType, [record[k].length]],
              [itemType, record[k]],
            ]
          : [[type, [record[k]]]];
      });
      if (encoding === 'ascii') return lines(runs.flatMap(([, values]) => values).join(' '));
      return bytes(runs.map(([type, values]) => pack(PLY_TYPES[type], values, encoding.includes('little'))));
    }),
  );
  return bytes(lines('ply', `format ${encoding} 1.0`, comments, header, 'end_header'), body);
}

export const binaryStl = (title, facets) =>
  bytes(
    Buffer.from(title.padEnd(80), 'latin1'),
    pack('Uint32', [facets.length]),
    facets.map(({ corners, word = 0 }) => bytes(pack('Float32', [0, 0, 0, ...corners.flat()]), pack('Uint16', [word]))),
  );

export const nrrd = (fields, data = '') =>
  bytes(
    lines(
      'NRRD0004',
      Object.entries(fields).map(([name, value]) => `${name}: ${String(value)}`),
      '',
    ),
    data,
  );

/** A NIfTI-1 file of 16-bit samples. `patches` are [offset, type, numbers]. */
export function nifti(dims, samples, patches = [], littleEndian = true) {
  const header = Buffer.alloc(352);
  const basics = [
    [0, 'Int32', [348]],
    [40, 'Int16', [dims.length, ...dims]],
    [70, 'Int16', [4]],
    [76, 'Float32', [1, 2, 3, 4]],
    [108, 'Float32', [352]],
  ];
  for (const [offset, type, numbers] of [...basics, ...patches]) pack(type, numbers, littleEndian).copy(header, offset);
  return bytes(header, pack('Int16', samples, littleEndian));
}

const GLTF_TYPES = { Int8: 5120, Uint8: 5121, Int16: 5122, Uint16: 5123, Uint32: 5125, Float32: 5126 };

/** One node and one mesh, unless `json` says otherwise. Each accessor is [type, elements, other keys]. */
export function gltf(json = {}, accessors = [['Float32', TRIANGLE]]) {
  const blocks = accessors.map(([type, elements]) => pack(type, elements.flat()));
  const padded = blocks.map((block) => bytes(block, Buffer.alloc(-block.length & 3)));
  const binary = bytes(padded);
  return {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: accessors.map(([type, elements, more = {}], bufferView) => {
      const shape = elements[0].length ? `VEC${elements[0].length}` : 'SCALAR';
      return Object.assign({ bufferView, componentType: GLTF_TYPES[type], count: elements.length, type: shape }, more);
    }),
    bufferViews: blocks.map(({ length }, k) => ({
      buffer: 0,
      byteOffset: bytes(padded.slice(0, k)).length,
      byteLength: length,
    })),
    buffers: [{ byteLength: binary.length, uri: `data:application/octet-stream;base64,${binary.toString('base64')}` }],
    ...json,
  };
}

export function glb({ buffers: [{ uri, byteLength }], ...json }) {
  const text = JSON.stringify({ ...json, buffers: [{ byteLength }] });
  const padded = text.padEnd(4 * Math.ceil(text.length / 4));
  const binary = Buffer.from(uri.split(',')[1], 'base64');
  const sizes = pack('Uint32', [2, 28 + padded.length + binary.length, padded.length]);
  return bytes('glTF', sizes, 'JSON', padded, pack('Uint32', [binary.length]), 'BIN\0', binary);
}

const VTK_TYPES = { Int64: 'BigInt64', UInt64: 'BigUint64', UInt32: 'Uint32', UInt8: 'Uint8' };
const VTK_COMPRESSORS = { ZLib: deflateSync, LZ4: (block) => compressSync(block).subarray(4) };
const VTK_BLOCK_BYTES = 20;

/** `body` is given a function that makes a <DataArray>. `format` is ascii, binary, base64 (appended) or raw. */
export function vtkXml(body, { format = 'ascii', compressor, littleEndian = true, header = 'UInt32' } = {}) {
  const appended = [];
  const packed = (type, numbers) => pack(VTK_TYPES[type] ?? type, numbers, littleEndian);
  const stored = (data) => {
    if (!compressor) return [bytes(packed(header, [data.length]), data)];
    const blocks = [];
    for (let at = 0; at < data.length; at += VTK_BLOCK_BYTES)
      blocks.push(VTK_COMPRESSORS[compressor](data.subarray(at, at + VTK_BLOCK_BYTES)));
    const sizes = [
      blocks.length,
      VTK_BLOCK_BYTES,
      data.length % VTK_BLOCK_BYTES,
      ...blocks.map(({ length }) => length),
    ];
    return [packed(header, sizes), bytes(blocks)];
  };
  const array = (name, type, tuples) => {
    const tag = `<DataArray Name="${name}" type="${type}" NumberOfComponents="${tuples[0].length ?? 1}"`;
    if (format === 'ascii') return `${tag} format="ascii">\n${tuples.flat().join(' ')}</DataArray>\n`;
    const runs = stored(packed(type, tuples.flat())).map((run) => (format === 'raw' ? run : run.toString('base64')));
    if (format === 'binary') return `${tag} format="binary">\n  ${runs.join('')}\n</DataArray>\n`;
    const offset = bytes(appended).length;
    appended.push(...runs);
    return `${tag} format="appended" offset="${offset}"/>\n`;
  };
  const order = littleEndian ? 'LittleEndian' : 'BigEndian';
  const packing = compressor ? ` compressor="vtk${compressor}DataCompressor"` : '';
  const head = `<?xml version="1.0"?>\n<VTKFile byte_order="${order}" header_type="${header}"${packing}>\n${body(array)}\n`;
  const tail =
    appended.length > 0 ? [`<AppendedData encoding="${format}">\n _`, ...appended, '\n</AppendedData>\n'] : [];
  return bytes(head, tail, '</VTKFile>\n');
}

/** The `connectivity` and `offsets` of these lists of points. */
export const cellArrays = (array, cells) =>
  array('connectivity', 'Int64', cells.flat()) +
  array(
    'offsets',
    'Int64',
    cells.map((_, i) => cells.slice(0, i + 1).flat().length),
  );

/** `sections` has the lists of Verts, Lines, Polys or Strips, and `data` makes any point or cell data. */
export const vtp = (points, sections, data = () => '', storage = {}) =>
  vtkXml((array) => {
    const counts = Object.entries(sections).map(([name, cells]) => `NumberOf${name}="${cells.length}"`);
    const lists = Object.entries(sections).map(([name, cells]) => `<${name}>${cellArrays(array, cells)}</${name}>`);
    return `<PolyData><Piece NumberOfPoints="${points.length}" ${counts.join(' ')}>${data(array)}
      <Points>${array('p', 'Float64', points)}</Points>${lists.join('')}</Piece></PolyData>`;
  }, storage);

/** Each cell is its type and then its points. */
export const vtu = (points, cells, { data = () => '', faces = () => '' } = {}) =>
  vtkXml(
    (array) => `<UnstructuredGrid><Piece NumberOfPoints="${points.length}" NumberOfCells="${cells.length}">
      ${data(array)}<Points>${array('p', 'Float32', points)}</Points>
      <Cells>${cellArrays(
        array,
        cells.map((cell) => cell.slice(1)),
      )}${array(
        'types',
        'UInt8',
        cells.map(([type]) => type),
      )}${faces(array)}</Cells>
      </Piece></UnstructuredGrid>`,
  );

export const vti = (extent, data, geometry = '', storage = {}) =>
  vtkXml((array) => `<ImageData ${geometry}><Piece Extent="${extent}">${data(array)}</Piece></ImageData>`, storage);

/** A part is a line of text, or [type, numbers]. */
export const legacyVtk = (encoding, dataset, ...parts) =>
  bytes(
    lines('# vtk DataFile Version 3.0', '', encoding, `DATASET ${dataset}`),
    parts.map((part) => {
      if (typeof part === 'string') return lines(part);
      return encoding === 'ASCII' ? lines(part[1].flat().join(' ')) : bytes(pack(part[0], part[1].flat(), false), '\n');
    }),
  );
