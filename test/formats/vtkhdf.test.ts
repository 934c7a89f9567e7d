import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { kindOfFile } from '../../formats/index.ts';
import { expectRefusal, read, upTo, write } from './files.ts';
import { partPaths, shownValues, timesOf, totalArea } from './grid-checks.ts';
import { CUBE_FACES, CUBE_POINTS, CUBES, hdf5, vtkHdfCubes } from './grid-writers.ts';
import { countOuterTriangles, record } from './recording-sink.ts';

const file = (root) => ({ 'a.vtkhdf': hdf5({ VTKHDF: root }) });
const linkTo = (target) => (group, name) => group.create_soft_link(`/VTKHDF/${target}`, name);

describe('VTKHDF', () => {
  it('reads parts that lie end to end, with no wall between them', async () => {
    const result = await read(file(vtkHdfCubes([[CUBES[0]], [CUBES[1]]], { CellData: { c: [5, 6] } })), { array: 'c' });
    expect([countOuterTriangles(result), shownValues(result)]).to.deep.equal([20, [[5], [6]]]);
  });

  it('reads steps whose geometry, or only some of whose arrays, change', async () => {
    const moving = {
      Values: [0.5, 2.5],
      NumberOfParts: [1, 1],
      PartOffsets: [0, 1],
      PointOffsets: [0, 12],
      CellOffsets: [[0], [1]],
      ConnectivityIdOffsets: [[0], [8]],
    };
    const growing = file(vtkHdfCubes([[CUBES[0]], CUBES], { Steps: moving, CellData: { c: [1, 2, 3] } }));
    expect(await timesOf(growing)).to.deep.equal([0.5, 2.5]);
    const second = await read(growing, { step: 1, array: 'c' });
    expect([totalArea(second), shownValues(second)]).to.deep.equal([10, [[2, 3]]]);

    const Steps = { Values: [0, 1], NumberOfParts: [1, 1], PartOffsets: [0, 0], CellDataOffsets: { changing: [0, 2] } };
    const still = file(vtkHdfCubes([CUBES], { Steps, CellData: { changing: [1, 2, 3, 4], constant: [8, 9] } }));
    expect(shownValues(await read(still, { step: 1, array: 'changing' }))).to.deep.equal([[3, 4]]);
    expect(shownValues(await read(still, { step: 1, array: 'constant' }))).to.deep.equal([[8, 9]]);
  });

  it('counts the cell data of polygonal data through vertices, lines and polygons', async () => {
    const topology = (cell) => ({
      NumberOfCells: [1],
      NumberOfConnectivityIds: [cell.length],
      Connectivity: cell,
      Offsets: [0, cell.length],
    });
    const root = { '@Type': 'PolyData', NumberOfPoints: [12], Points: CUBE_POINTS, CellData: { c: [1, 2, 3] } };
    const result = await read(
      file({ ...root, Polygons: topology(upTo(4)), Lines: topology([0, 4]), Vertices: topology([8]) }),
      { array: 'c' },
    );
    expect(result.parts.map(({ primitive }) => primitive)).to.deep.equal(['points', 'lines', 'triangles']);
    expect(shownValues(result)).to.deep.equal([[1], [2], [3]]);
  });

  it('reads polyhedra', async () => {
    const faces = {
      NumberOfFaces: [6],
      NumberOfFaceConnectivityIds: [24],
      NumberOfPolyhedronToFaceIds: [6],
      FaceConnectivity: CUBE_FACES.flat(),
      FaceOffsets: upTo(7).map((face) => 4 * face),
      PolyhedronToFaces: upTo(6),
      PolyhedronOffsets: [0, 6, 6],
    };
    expect(totalArea(await read(file(vtkHdfCubes([CUBES], { ...faces, Types: [42, 12] }))))).to.equal(10);
  });

  it('takes an image for a volume, whose arrays are shaped step, z, y, x', async () => {
    const layers = (first) => [[[first, first + 1, first + 2]], [[first + 3, first + 4, first + 5]]];
    const root = {
      '@Type': 'ImageData',
      '@WholeExtent': [1, 3, 0, 0, 0, 1],
      '@Origin': [10, 0, 0],
      '@Spacing': [2, 1, 3],
    };
    const files = file({ ...root, Steps: { Values: [0, 1] }, PointData: { v: [layers(0), layers(10)] } });
    const { volume } = await read(files, { step: 1 });
    expect([await kindOfFile(write(files)), volume.dims, volume.samples]).to.deep.equal([
      'volume',
      [3, 1, 2],
      [10, 11, 12, 13, 14, 15],
    ]);
    expect(transformPoint(volume.matrix, [0, 0, 1])).to.deep.equal([12, 0, 3]);
  });

  it('draws each block once, under its name in the assembly', async () => {
    const blocks = { A: vtkHdfCubes([[CUBES[0]]]), B: vtkHdfCubes([[CUBES[1]]]) };
    const Assembly = { inner: { left: linkTo('A'), nothing: {} }, right: linkTo('B') };
    expect(partPaths(await read(file({ '@Type': 'MultiBlockDataSet', ...blocks, Assembly })))).to.deep.equal([
      'inner/left',
      'right',
    ]);
  });

  it('leaves out the covered cells of overlapping AMR', async () => {
    const Level0 = { '@Spacing': [2, 2, 2], AMRBox: [[0, 1, 0, 0, 0, 0]], CellData: { c: [20, 21] } };
    const Level1 = {
      '@Spacing': [1, 1, 1],
      AMRBox: [
        [2, 2, 0, 1, 0, 1],
        [3, 3, 0, 1, 0, 1],
      ],
      CellData: { c: upTo(8) },
    };
    const result = await read(file({ '@Type': 'OverlappingAMR', '@Origin': [0, 0, 0], Level0, Level1 }), {
      array: 'c',
    });
    expect(result.covered).to.deep.equal([20, ...upTo(8)]);
    expect(totalArea(result)).to.equal(40);
  });

  it('holds a file that an external link names to the side-file rule', async () => {
    const Points = (group, name) => group.create_external_link('../private/points.h5', '/p', name);
    const path = write({
      'model/a.vtkhdf': hdf5({ VTKHDF: vtkHdfCubes([CUBES], { Points }) }),
      'private/points.h5': hdf5({ p: CUBE_POINTS }),
    });
    expect(await record(path).catch(({ message }) => message)).to.include('--allow-path');
    expect(totalArea(await record(path, { allowedFolders: [join(dirname(path), '..')] }))).to.equal(10);
  });

  it('refuses other types, other HDF5 files, and counts that the data does not bear out', async () => {
    await expectRefusal(file({ '@Type': 'HyperTreeGrid' }), /type "HyperTreeGrid" is not read/);
    await expectRefusal({ 'a.hdf': hdf5({ values: [1] }) }, /no VTKHDF group/);
    await expectRefusal(file(vtkHdfCubes([CUBES], { NumberOfCells: [4e9] })), /Types" has 2 values, but 4000000000/);
  });
});
