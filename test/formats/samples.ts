// A small file of each format, with any side files. Strings are text, which a user may save in other ways.
import { deflateSync, gzipSync } from 'node:zlib';
import { bytes, L_SHAPE, lines, pack, TRIANGLE, upTo } from './files.ts';
import { dicom, encodeLosslessJpeg, encodeRle, SYNTAX } from './dicom-writer.ts';
import { extraBytesVlr, las, lasRecord, laz } from './las-writer.ts';
import { metaImage } from './metaimage-writer.ts';
import { GRID_SAMPLES } from './grid-samples.ts';
import { binaryStl, glb, gltf, legacyVtk, nifti, nrrd, ply, vti, vtkXml, vtp, vtu } from './writers.ts';

const POINTS = L_SHAPE.map(([x, y]) => [x + 0.25, y, x * y]);
const elements = {
  vertex: [
    'float x, float y, float z, uchar red, uchar green, uchar blue',
    ...POINTS.map((point) => [...point, 1, 2, 3]),
  ],
  face: ['list uchar int vertex_indices', [upTo(6)], [[0, 1, 2]]],
};
const scalars = (array) => `<PointData Scalars="v">${array('v', 'Float32', upTo(6))}</PointData>`;
const polydata = (storage) => vtp(POINTS, { Polys: [upTo(6)], Lines: [[0, 1]] }, scalars, storage);
const legacy = (encoding) =>
  legacyVtk(
    encoding,
    'UNSTRUCTURED_GRID',
    'POINTS 6 float',
    ['Float32', POINTS],
    'CELLS 2 9',
    ['Int32', [4, 0, 1, 2, 3, 3, 3, 4, 5]],
    'CELL_TYPES 2',
    ['Int32', [10, 5]],
    'CELL_DATA 2',
    'SCALARS v float',
    'LOOKUP_TABLE default',
    ['Float32', [1, 2]],
  );
const grid = {
  type: 'short',
  dimension: 3,
  sizes: '2 2 2',
  endian: 'little',
  'space directions': '(1,0,0) (0,2,0) (0,0,3)',
};
const scene = gltf(
  {
    nodes: [{ children: [1], scale: [1, 2, 3] }, { mesh: 0 }],
    materials: [{ alphaMode: 'BLEND' }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1, material: 0 }] }],
  },
  [
    ['Float32', POINTS],
    ['Uint16', upTo(6)],
  ],
);

export const SAMPLES = {
  ...GRID_SAMPLES,
  'ASCII PLY': { 'a.ply': ply('ascii', elements).toString() },
  'binary PLY': { 'a.ply': ply('binary_big_endian', elements) },
  OBJ: {
    'a.obj': lines(
      POINTS.map((point) => `v ${point.join(' ')}`),
      'mtllib a.mtl',
      'vn 0 0 1',
      'vt 0 1',
      'usemtl m',
      'f 1 2 3 4 5 6',
      'f 1/1/1 2/1/1 -1/1/1',
    ),
    'a.mtl': lines('newmtl m', 'Kd 1 0.5 0', 'd 0.5', 'map_Kd a.png'),
    'a.png': Buffer.from('image'),
  },
  'ASCII STL': {
    'a.stl': lines(
      'solid a',
      'facet normal 0 0 1',
      'outer loop',
      TRIANGLE.map((point) => `vertex ${point.join(' ')}`),
      'endloop',
      'endfacet',
      'endsolid a',
    ),
  },
  'binary STL': { 'a.stl': binaryStl('solid', [{ corners: TRIANGLE }, { corners: POINTS.slice(3) }]) },
  glTF: { 'a.gltf': lines(JSON.stringify(scene, null, 1)) },
  GLB: { 'a.glb': glb(scene) },
  'ASCII VTP': { 'a.vtp': polydata().toString() },
  'base64 VTP': { 'a.vtp': polydata({ format: 'base64', compressor: 'ZLib' }).toString() },
  'raw VTP': { 'a.vtp': polydata({ format: 'raw', header: 'UInt64' }) },
  'LZ4 VTP': { 'a.vtp': polydata({ format: 'raw', compressor: 'LZ4' }) },
  VTU: {
    'a.vtu': vtu(
      POINTS,
      [
        [13, ...upTo(6)],
        [10, 0, 1, 2, 4],
      ],
      { data: scalars },
    ).toString(),
  },
  PVTI: {
    'a.pvti': vtkXml(() => '<PImageData><Piece Source="0.vti"/><Piece Source="1.vti"/></PImageData>').toString(),
    '0.vti': vti('0 2 0 1 0 0', scalars, 'Spacing="1 2 3"', { format: 'binary' }).toString(),
    '1.vti': vti('0 2 0 1 1 1', scalars, 'Spacing="1 2 3"').toString(),
  },
  'ASCII legacy VTK': { 'a.vtk': legacy('ASCII').toString() },
  'binary legacy VTK': { 'a.vtk': legacy('BINARY') },
  'ASCII NRRD': { 'a.nrrd': nrrd({ ...grid, encoding: 'ascii' }, lines(upTo(8))).toString() },
  'gzipped NRRD': { 'a.nrrd': nrrd({ ...grid, encoding: 'gzip' }, gzipSync(pack('Int16', upTo(8)))) },
  NHDR: {
    'a.nhdr': nrrd({ ...grid, encoding: 'raw', 'data file': 'a%d.raw 0 0 1' }).toString(),
    'a0.raw': pack('Int16', upTo(8)),
  },
  NIfTI: { 'a.nii': nifti([2, 2, 2], upTo(8), [[252, 'Int16', [1]]]) },
  'NIfTI pair': {
    'a.hdr': bytes(nifti([2, 2, 2], [], [[108, 'Float32', [0]]]).subarray(0, 344), 'ni1\0'),
    'a.img': pack('Int16', upTo(8)),
  },
  MHA: { 'a.mha': metaImage({ CompressedData: 'True' }, deflateSync(pack('Int16', upTo(8)))) },
  MHD: {
    'a.mhd': metaImage({ ElementSpacing: '1 2 3', Offset: '4 5 6', ElementDataFile: 'a%d.raw 0 0 1' }),
    'a0.raw': pack('Int16', upTo(8)),
  },
  LAS: {
    'a.las': las(
      3,
      upTo(3).map((x) => lasRecord(3, [x, 1, 2], [], 2)),
      [extraBytesVlr('width', 4, 0.5)],
    ),
  },
  LAZ: {
    'a.laz': laz(
      2,
      upTo(2).map((x) => [lasRecord(2, [x, 1, 2]), 3]),
    ),
  },
  'enhanced DICOM': {
    'a.dcm': dicom({
      frames: 2,
      perFrame: upTo(2).map((z) => ({ planePosition: [{ position: [0, 0, z] }] })),
      pixels: upTo(12),
    }),
  },
  'RLE DICOM': { 'a.dcm': dicom({ pixels: { fragments: [encodeRle(upTo(6))] } }, SYNTAX.rle) },
  'lossless JPEG DICOM': {
    'a.dcm': dicom({ pixels: { fragments: [encodeLosslessJpeg([9, 1, 2, 3, 4, 5], 3)] } }, SYNTAX.losslessJpeg),
  },
  'Equalizer raw': {
    'a.raw': Buffer.from(upTo(8)),
    'a.raw.vhf': lines('w=2', 'h=2', 'd=2', 'TF:', 'size=1', 'r=1', 'g=2', 'b=3', 'a=4'),
  },
};
