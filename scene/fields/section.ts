// Fills the section of a closed surface: joins its segments into rings, and triangulates what lies inside them.
import earcut from 'earcut';
import { getOrInsert } from '../../common/collections.ts';

export type PlanePoint = [number, number];
export type PlaneSegment = [PlanePoint, PlanePoint];

interface Ring {
  points: PlanePoint[];
  area: number;
  min: PlanePoint;
  max: PlanePoint;
  /** Absent on a ring that is itself a hole. */
  holes?: Ring[];
}

/** A chain that ends this share of its length from its start, as at a crack in a CAD mesh, still counts as closed. */
const GAP_SHARE = 1e-3;

const distance = (a: PlanePoint, b: PlanePoint): number => Math.hypot(a[0] - b[0], a[1] - b[1]);
const isClosed = (chain: PlanePoint[]): boolean => distance(chain[0], chain[chain.length - 1]) === 0;
const lengthOf = (chain: PlanePoint[]): number =>
  chain.reduce((sum, point, at) => sum + (at > 0 ? distance(point, chain[at - 1]) : 0), 0);

/** Follows segments whose ends are equal, each once. A ring ends with its first point, and passes no other twice. */
function chainSegments(segments: PlaneSegment[]): PlanePoint[][] {
  type Junction = { point: PlanePoint; others: Junction[] };
  const junctions = new Map<string, Junction>();
  for (const segment of segments) {
    const [a, b] = segment.map((point) => getOrInsert(junctions, point.join(), () => ({ point, others: [] })));
    if (a === b) continue;
    a.others.push(b);
    b.others.push(a);
  }
  const chains: Junction[][] = [];
  const follow = (start: Junction): void => {
    const [path, onPath] = [[start], new Set([start])];
    for (let here = start, next; (next = here.others.pop()); here = next) {
      next.others.splice(next.others.indexOf(here), 1);
      if (onPath.has(next)) {
        const ring = path.splice(path.lastIndexOf(next) + 1);
        for (const junction of ring) onPath.delete(junction);
        chains.push([next, ...ring, next]);
      } else {
        path.push(next);
        onPath.add(next);
      }
    }
    if (path.length > 1) chains.push(path);
  };
  // Open chains are followed from their ends. Only rings are left after that.
  for (const junction of junctions.values()) if (junction.others.length % 2 === 1) follow(junction);
  for (const junction of junctions.values()) if (junction.others.length > 0) follow(junction);
  return chains.map((chain) => chain.map(({ point }) => point));
}

/** Joins open chains across small gaps. Those that stay open belong to no closed surface, and are left out. */
function closeChains(chains: PlanePoint[][], onOpen: () => void): PlanePoint[][] {
  const closed = chains.filter((chain) => isClosed(chain) && chain.length > 3);
  const open = chains.filter((chain) => !isClosed(chain));
  const gapMax = GAP_SHARE * Math.sqrt(open.reduce((sum, chain) => sum + lengthOf(chain) ** 2, 0));
  while (open.length > 0) {
    let chain = open.pop()!;
    for (;;) {
      const end: PlanePoint = chain[chain.length - 1];
      const toStart = chain.length > 2 ? distance(end, chain[0]) : Infinity;
      let [nearest, gap] = [-1, Math.min(toStart, gapMax)];
      for (const [index, other] of open.entries()) {
        const toOther = Math.min(distance(end, other[0]), distance(end, other[other.length - 1]));
        if (toOther < gap) [nearest, gap] = [index, toOther];
      }
      if (nearest < 0) {
        if (toStart <= gapMax) closed.push(chain);
        else onOpen();
        break;
      }
      const [other] = open.splice(nearest, 1);
      chain = chain.concat(distance(end, other[0]) === gap ? other : other.reverse());
    }
  }
  return closed;
}

function measureRing(points: PlanePoint[]): Ring {
  const ring: Ring = { points, area: 0, min: [Infinity, Infinity], max: [-Infinity, -Infinity] };
  for (const [at, [x, y]] of points.entries()) {
    const [lastX, lastY] = points.at(at - 1) as PlanePoint;
    ring.area += ((lastX - x) * (lastY + y)) / 2;
    ring.min = [Math.min(ring.min[0], x), Math.min(ring.min[1], y)];
    ring.max = [Math.max(ring.max[0], x), Math.max(ring.max[1], y)];
  }
  return { ...ring, area: Math.abs(ring.area) };
}

/** By the even-odd rule. */
function ringContains({ points }: Ring, [x, y]: PlanePoint): boolean {
  let isInside = false;
  for (let at = 0, last = points.length - 1; at < points.length; last = at++) {
    const [a, b] = [points[last], points[at]];
    if (a[1] > y !== b[1] > y && x < a[0] + ((b[0] - a[0]) * (y - a[1])) / (b[1] - a[1])) isInside = !isInside;
  }
  return isInside;
}

/** Solids that only overlap do not enclose each other, so several points from all round the inner ring are tried. */
function encloses(outer: Ring, inner: Ring): boolean {
  if (![0, 1].every((axis) => inner.min[axis] >= outer.min[axis] && inner.max[axis] <= outer.max[axis])) return false;
  const step = Math.ceil(inner.points.length / 8);
  return inner.points.every((point, at) => at % step > 0 || ringContains(outer, point));
}

/**
 * Three points for each triangle of the area inside the segments. A ring inside a solid is a hole in it.
 * `onOpen` is called for each chain of segments that encloses nothing.
 */
export function fillSection(segments: PlaneSegment[], onOpen: () => void): PlanePoint[] {
  const rings = closeChains(chainSegments(segments), onOpen).map(measureRing);
  rings.sort((a, b) => b.area - a.area);
  for (const [index, ring] of rings.entries()) {
    let parent = index - 1;
    while (parent >= 0 && !encloses(rings[parent], ring)) parent--;
    const siblings = rings[parent]?.holes;
    if (siblings) siblings.push(ring);
    else ring.holes = [];
  }
  return rings.flatMap(({ points, holes }) => {
    if (!holes) return [];
    const all = [points, ...holes.map((hole) => hole.points)].flat();
    let start = all.length;
    const holeStarts = holes.toReversed().map((hole) => (start -= hole.points.length));
    return earcut(all.flat(), holeStarts.reverse()).map((corner) => all[corner]);
  });
}
