// A small file of each format that simulations write, for the tests that every format must pass.
import { upTo } from './files.ts';
import * as make from './grid-writers.ts';
import { CUBE_POINTS, CUBES, floats, gold, ints } from './grid-writers.ts';
import { vti, vtu } from './writers.ts';

const results = {
  time_whole: [0.5],
  name_nod_var: ['v'],
  vals_nod_var1: [upTo(12)],
  name_elem_var: ['c'],
  vals_elem_var1eb1: [[1, 2]],
};
const image = (extent, geometry, count) =>
  vti(extent, (array) => `<CellData>${array('v', 'Float32', upTo(count))}</CellData>`, geometry).toString();

const ensight = (encoding) => ({
  'a.case': make.goldCase(
    'model: a.geo',
    'VARIABLE',
    'scalar per node: 1 v a.**',
    'TIME',
    'time set: 1',
    'number of steps: 1',
    'filename numbers: 7',
    'time values:',
    '0.5',
  ),
  'a.geo': gold(
    encoding,
    true,
    make.goldHeader(),
    'part',
    ints(1),
    'cubes',
    'coordinates',
    ints(12),
    make.goldCoordinates(CUBE_POINTS),
    'hexa8',
    ints(1),
    ints(make.fromOne(CUBES)[1]),
    'nfaced',
    ints(1),
    ints(6),
    ints(Array(6).fill(4)),
    ints(make.fromOne(make.CUBE_FACES)),
  ),
  'a.07': gold(encoding, false, 'v', 'part', ints(1), 'coordinates', floats(upTo(12))),
});

export const GRID_SAMPLES = {
  VTM: {
    'a.vtm': make.composite('vtkMultiBlockDataSet', '<Block name="b"><DataSet index="0" file="0.vtu"/></Block>'),
    '0.vtu': vtu(CUBE_POINTS, [[12, ...CUBES[0]]]).toString(),
  },
  VTHB: {
    'a.vthb': make.composite(
      'vtkOverlappingAMR',
      `<Block level="0" spacing="2 2 2"><DataSet amr_box="0 1 0 0 0 0" file="0.vti"/></Block>
       <Block level="1" spacing="1 1 1"><DataSet amr_box="2 3 0 1 0 1" file="1.vti"/></Block>`,
    ),
    '0.vti': image('0 2 0 1 0 1', 'Spacing="2 2 2"', 2),
    '1.vti': image('0 2 0 2 0 2', 'Origin="2 0 0"', 8),
  },
  VTKHDF: {
    'a.vtkhdf': make.hdf5({ VTKHDF: make.vtkHdfCubes([CUBES], { CellData: { '@Scalars': 'c', c: [1, 2] } }) }),
  },
  'Exodus II': { 'a.e': make.exodus(CUBE_POINTS, [['HEX8', CUBES]], results) },
  'Exodus II in netCDF-4': { 'a.e': make.exodus(CUBE_POINTS, [['HEX8', CUBES]], results, 4) },
  XDMF: {
    'a.xdmf': make.xdmf(
      `<Grid GridType="Collection" CollectionType="Temporal"><Grid><Time Value="1"/>
       <xi:include xpointer="element(/1/1/2/1)"/><Geometry>${make.xmlItem(CUBE_POINTS)}</Geometry>
       <Attribute Name="v" Active="1">${make.hdfItem('a.h5:/v|1 0:1 1:1 12:2 12')}</Attribute></Grid></Grid>
       <Information><Topology Type="Mixed">${make.xmlItem([9, ...CUBES[0], 2, 2, 8, 9], 'Int')}</Topology></Information>`,
    ),
    'a.h5': make.hdf5({ v: [upTo(12), upTo(12).toReversed()] }),
  },
  'ASCII EnSight': ensight('text'),
  'Fortran EnSight': ensight('fortran be'),
};
