// Where the work of one content lies, as a histogram on a rectilinear grid. A question about a box takes a few binary
// searches however many pages there are, so a frame can afford a thousand cuts.
import { AXES, emptyBox, isEmptyBox, vec3Of } from '../../common/geometry.ts';
import type { Axis, Box, Vec3 } from '../../common/geometry.ts';
import { clamp, lastAtOrBelow } from '../../common/math.ts';
import { SummedVolume } from './summed-volume.ts';

/** Work that fills a box evenly. The box has some thickness on every axis. */
export interface WeightedBox {
  box: Box;
  work: number;
}

/** The most planes on an axis. With no more faces than this, every face is a plane, and the histogram is exact. */
const PLANES_MAX = 48;
/** The grid is made coarser until the boxes meet at most this many cells in all. Only large boxes make it so. */
const CELL_VISITS_MAX = 4e6;

type CellRange = Record<'low' | 'high', Vec3>;

export class WorkGrid {
  readonly #bounds: Box;
  /** For each axis, the positions of the planes between the cells. */
  readonly #planes: Float64Array[];
  readonly #work: SummedVolume;
  /** 1 for each cell that a box meets, even one with no work. */
  readonly #occupied: SummedVolume;
  /** Working memory, so that a question allocates nothing but its answer. */
  readonly #cells: CellRange = { low: [0, 0, 0], high: [0, 0, 0] };
  readonly #low = new Float64Array(3);
  readonly #high = new Float64Array(3);

  /** There must be at least one box. */
  constructor(boxes: WeightedBox[]) {
    const faces = AXES.map((axis) => sortFaces(boxes, axis));
    const working = boxes.filter(({ work }) => work > 0);
    const countVisits = (): number => working.reduce((total, { box }) => total + this.#countCells(box), 0);
    this.#planes = faces.map((sorted) => choosePlanes(sorted, PLANES_MAX));
    for (let count = PLANES_MAX - 8; count >= 8 && countVisits() > CELL_VISITS_MAX; count -= 8)
      this.#planes = faces.map((sorted) => choosePlanes(sorted, count));
    this.#bounds = { min: vec3Of((k) => faces[k][0]), max: vec3Of((k) => faces[k][faces[k].length - 1]) };
    this.#work = this.#sumWork(working);
    this.#occupied = this.#sumOccupied(boxes);
  }

  /** The part of `box` that is around its occupied cells. */
  extent(box: Box): Box {
    const extent = emptyBox();
    const { min, max } = extent;
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.max(box.min[axis], this.#bounds.min[axis]);
      max[axis] = Math.min(box.max[axis], this.#bounds.max[axis]);
    }
    if (isEmptyBox(extent)) return emptyBox();
    const { low, high } = this.#cellsOf(extent);
    const occupied = this.#occupied;
    for (let axis = 0; axis < 3; axis++) {
      const before = occupied.sumBelow(axis, low[axis], low, high);
      const all = occupied.sumBelow(axis, high[axis], low, high);
      if (all === before) return emptyBox();
      while (occupied.sumBelow(axis, low[axis] + 1, low, high) === before) low[axis]++;
      while (occupied.sumBelow(axis, high[axis] - 1, low, high) === all) high[axis]--;
      min[axis] = Math.max(min[axis], this.#planes[axis][low[axis]]);
      max[axis] = Math.min(max[axis], this.#planes[axis][high[axis]]);
    }
    return extent;
  }

  /** The plane through `extent`, which is not empty, with `fraction` of the work in it on the lower side. */
  findPlane(extent: Box, axis: Axis, fraction: number): number {
    const low = this.#toGrid(extent.min, this.#low);
    const high = this.#toGrid(extent.max, this.#high);
    const planes = this.#planes[axis];
    const work = this.#work;
    work.selectColumn(axis, low, high);
    let wanted = 0;
    for (let end = 0; end < 2; end++) {
      const at = (end ? high : low)[axis];
      const cell = Math.min(Math.floor(at), planes.length - 2);
      const below = work.sumInColumn(cell) * (cell + 1 - at) + work.sumInColumn(cell + 1) * (at - cell);
      wanted += (end ? fraction : 1 - fraction) * below;
    }
    let cell = Math.min(Math.floor(low[axis]), planes.length - 2);
    for (let end = Math.ceil(high[axis]); end - cell > 1;) {
      const middle = (cell + end) >> 1;
      if (work.sumInColumn(middle) < wanted) cell = middle;
      else end = middle;
    }
    const before = work.sumInColumn(cell);
    const share = clamp((wanted - before) / (work.sumInColumn(cell + 1) - before) || 0, 0, 1);
    return clamp(planes[cell] + share * (planes[cell + 1] - planes[cell]), extent.min[axis], extent.max[axis]);
  }

  /** The cell that holds a position. One on a plane is in the upper cell, unless that plane is the last. */
  #cellAt(axis: number, position: number): number {
    return Math.min(lastAtOrBelow(this.#planes[axis], position), this.#planes[axis].length - 2);
  }

  /** Writes a point's position, counted in cells, to `into`. */
  #toGrid(point: Vec3, into: Float64Array): Float64Array {
    for (let axis = 0; axis < 3; axis++) {
      const planes = this.#planes[axis];
      const cell = this.#cellAt(axis, point[axis]);
      into[axis] = cell + (point[axis] - planes[cell]) / (planes[cell + 1] - planes[cell]);
    }
    return into;
  }

  /** The lower and upper corners of the cells that a box reaches into, at least one. The next call overwrites them. */
  #cellsOf({ min, max }: Box): CellRange {
    const { low, high } = this.#cells;
    for (let axis = 0; axis < 3; axis++) {
      const cell = this.#cellAt(axis, max[axis]);
      low[axis] = this.#cellAt(axis, min[axis]);
      high[axis] = cell > low[axis] && max[axis] === this.#planes[axis][cell] ? cell : cell + 1;
    }
    return this.#cells;
  }

  #countCells(box: Box): number {
    const { low, high } = this.#cellsOf(box);
    return (high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2]);
  }

  #createTable(): SummedVolume {
    return new SummedVolume(vec3Of((axis) => this.#planes[axis].length));
  }

  #sumWork(boxes: WeightedBox[]): SummedVolume {
    const table = this.#createTable();
    for (const { box, work } of boxes) {
      const { low, high } = this.#cellsOf(box);
      const shareIn = (axis: Axis, cell: number): number => {
        const planes = this.#planes[axis];
        const inside = Math.min(box.max[axis], planes[cell + 1]) - Math.max(box.min[axis], planes[cell]);
        return inside / (box.max[axis] - box.min[axis]);
      };
      // A cell's value goes to its upper corner.
      for (let z = low[2]; z < high[2]; z++)
        for (let y = low[1]; y < high[1]; y++) {
          const inRow = work * shareIn(2, z) * shareIn(1, y);
          const row = table.indexOf(1, y + 1, z + 1);
          for (let x = low[0]; x < high[0]; x++) table.values[row + x] += inRow * shareIn(0, x);
        }
    }
    table.accumulate();
    return table;
  }

  #sumOccupied(boxes: WeightedBox[]): SummedVolume {
    // Signs at the eight corners of each box, once accumulated, count the boxes that meet each cell.
    const counts = this.#createTable();
    for (const { box } of boxes) {
      const { low, high } = this.#cellsOf(box);
      const ends = [low, high];
      for (let corner = 0; corner < 8; corner++) {
        const [x, y, z] = [corner & 1, (corner >> 1) & 1, corner >> 2];
        counts.values[counts.indexOf(ends[x][0], ends[y][1], ends[z][2])] += (x + y + z) % 2 ? -1 : 1;
      }
    }
    counts.accumulate();
    const table = this.#createTable();
    const toUpperCorner = table.indexOf(1, 1, 1);
    for (let at = toUpperCorner; at < table.values.length; at++)
      table.values[at] = Math.sign(counts.values[at - toUpperCorner]);
    table.accumulate();
    return table;
  }
}

function sortFaces(boxes: WeightedBox[], axis: Axis): Float64Array {
  const faces = new Float64Array(2 * boxes.length);
  boxes.forEach(({ box }, index) => {
    faces[2 * index] = box.min[axis];
    faces[2 * index + 1] = box.max[axis];
  });
  return faces.sort();
}

/**
 * About `count` of the faces. Most are quantiles, so that cells are small where the work is dense. The others are the
 * faces on both sides of evenly spaced positions, so that a wide gap gets cells of its own.
 */
function choosePlanes(faces: Float64Array, count: number): Float64Array {
  const distinct = faces.filter((face, index) => index === 0 || face > faces[index - 1]);
  if (distinct.length <= count) return distinct;
  const last = faces.length - 1;
  const planes = new Set<number>();
  const [quantiles, gaps] = [(count * 3) / 4, count / 8];
  for (let step = 0; step <= quantiles; step++) planes.add(faces[Math.round((step * last) / quantiles)]);
  for (let step = 1; step < gaps; step++) {
    const below = lastAtOrBelow(faces, faces[0] + (step * (faces[last] - faces[0])) / gaps);
    planes.add(faces[below]).add(faces[Math.min(below + 1, last)]);
  }
  return Float64Array.from(planes).sort();
}
