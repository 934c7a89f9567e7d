// The built-in scene: a heap of equal knots, any share of which can be made transparent.
import type { MeshData, Scene, Vec3 } from '../../library/index.ts';

export const SWEPT_SHARES = [0, 0.1, 0.25, 0.5, 0.75, 1];

const KNOT_COUNT = 40;
const [SEGMENTS_ALONG, SEGMENTS_AROUND] = [384, 24];
const OPACITY = 0.35;
const GOLDEN_FRACTION = (Math.sqrt(5) - 1) / 2;
const COLORS: Vec3[] = [
  [0.25, 0.55, 0.95],
  [0.98, 0.66, 0.2],
  [0.3, 0.78, 0.6],
  [0.92, 0.38, 0.42],
];

/** A tube along a trefoil, the (2, 3) torus knot. */
function knot(): MeshData {
  const [positions, indices]: number[][] = [[], []];
  for (let i = 0; i < SEGMENTS_ALONG; i++) {
    const turn = (2 * Math.PI * i) / SEGMENTS_ALONG;
    for (let j = 0; j < SEGMENTS_AROUND; j++) {
      const angle = (2 * Math.PI * j) / SEGMENTS_AROUND;
      const radius = 0.62 + 0.26 * Math.cos(3 * turn) + 0.14 * Math.cos(angle);
      const height = 0.3 * Math.sin(3 * turn) + 0.14 * Math.sin(angle);
      positions.push(radius * Math.cos(2 * turn), radius * Math.sin(2 * turn), height);
      const corner = (di: number, dj: number): number =>
        ((i + di) % SEGMENTS_ALONG) * SEGMENTS_AROUND + ((j + dj) % SEGMENTS_AROUND);
      indices.push(corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 0), corner(1, 1), corner(0, 1));
    }
  }
  return { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
}

/** Fills a scene, and gives the function that sets its transparent share. */
export async function buildSweepScene(scene: Scene): Promise<(share: number) => void> {
  const mesh = knot();
  const ids: string[] = [];
  for (let index = 0; index < KNOT_COUNT; index++) {
    const id = await scene.addMesh(mesh, { color: COLORS[index % COLORS.length] });
    const translate: Vec3 = [(index % 5) * 1.5, (Math.floor(index / 5) % 2) * 1.5, Math.floor(index / 10) * 1.5];
    scene.set(id, { translate, rotate: [Math.sin(index), Math.cos(2 * index), 0.3, 67 * index] });
    ids.push(id);
  }
  // Multiples of the golden ratio spread the transparent knots evenly among the opaque ones, at every share.
  const scatteredRank = (id: string): number => (ids.indexOf(id) * GOLDEN_FRACTION) % 1;
  const fadingOrder = ids.toSorted((a, b) => scatteredRank(a) - scatteredRank(b));
  return (share) =>
    fadingOrder.forEach((id, rank) => scene.set(id, { opacity: rank < share * KNOT_COUNT ? OPACITY : 1 }));
}
