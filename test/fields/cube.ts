// One cube with a few arrays, as a file of each kind of grid.
import { length } from '../../common/geometry.ts';
import { FILLINGS, structuredGrid, unstructuredGrid } from './grids.ts';

export const SIDE = 4;
export const ramp = ([x, y, z]) => x + 2 * y + 4 * z;
const fromMiddle = (point) => point.map((x) => x - SIDE / 2);
export const ARRAYS = {
  points: {
    ramp,
    diamond: (point) => fromMiddle(point).reduce((sum, x) => sum + Math.abs(x), 0),
    stretch: ([x]) => [x, 0, 0],
  },
  cells: { corner: ([x, y]) => Number(x > 2 && y > 1), radius: (point) => length(fromMiddle(point)) },
};
export const GRIDS = {
  'image.vti': structuredGrid('ImageData', SIDE, ARRAYS),
  'rectilinear.vtr': structuredGrid('RectilinearGrid', SIDE, ARRAYS),
  'curvilinear.vts': structuredGrid('StructuredGrid', SIDE, ARRAYS),
  ...Object.fromEntries(Object.keys(FILLINGS).map((name) => [`${name}.vtu`, unstructuredGrid(name, SIDE, ARRAYS)])),
};
