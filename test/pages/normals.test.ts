import { expect } from 'chai';
import { cross, dot, subtract, unit } from '../../common/geometry.ts';
import { decodePart, fillWith, scrambleWinding, seeded, torus, useStore } from './support.ts';

const faceNormalOf = ({ corners: [a, b, c] }) =>
  unit(cross(subtract(b.position, a.position), subtract(c.position, a.position)));
const least = (values) => values.reduce((a, b) => Math.min(a, b));

/** A closed cylinder along z, as a soup of triangles. */
function cylinder(sides, size = 1) {
  const rim = (side, z) => [Math.cos((2 * Math.PI * side) / sides), Math.sin((2 * Math.PI * side) / sides), z];
  const corners = Array.from({ length: sides }, (_, side) => {
    const [a, b, c, d] = [rim(side, 0), rim(side + 1, 0), rim(side + 1, 3), rim(side, 3)];
    return [a, b, c, a, c, d, [0, 0, 0], b, a, [0, 0, 3], d, c];
  }).flat();
  return {
    positions: Float32Array.from(corners.flat(), (value) => value * size),
    indices: Uint32Array.from(corners.keys()),
  };
}

describe('normals', () => {
  const context = useStore();
  const trianglesOf = async (mesh) => decodePart(context.store, (await context.store.build(fillWith(mesh))).parts[0]);

  for (const size of [1, 1e-12, 1e12]) {
    it(`are round on a cylinder's side and flat on its ends, at a size of ${size}`, async () => {
      const cosines = (await trianglesOf(cylinder(16, size))).flatMap((triangle) => {
        const isEnd = Math.abs(faceNormalOf(triangle)[2]) > 0.5;
        return triangle.corners.map(({ position: [x, y], normal }) =>
          Math.abs(dot(normal, isEnd ? [0, 0, 1] : unit([x, y, 0]))),
        );
      });
      expect(least(cosines)).to.be.above(0.99999);
    });
  }

  it('are flat on every face of a prism', async () => {
    const cosines = (await trianglesOf(cylinder(6))).flatMap((triangle) =>
      triangle.corners.map(({ normal }) => Math.abs(dot(normal, faceNormalOf(triangle)))),
    );
    expect(least(cosines)).to.be.above(0.99999);
  });

  it('have no seam between buckets or pages, and agree within a triangle, whatever the winding', async () => {
    // Rough enough for a normal that lacks one of its triangles to be far off, and too gentle for creases.
    const mesh = torus(560, 190, (u, v) => 0.3 + 0.0008 * Math.sin(140 * u) * Math.sin(61 * v));
    scrambleWinding(mesh, seeded(3));
    const firstAt = new Map();
    let [atVertex, inTriangle] = [1, 1];
    for (const { corners } of await trianglesOf(mesh)) {
      for (const { position, normal } of corners) {
        const key = position[0] + 1e3 * position[1] + 1e6 * position[2];
        if (!firstAt.has(key)) firstAt.set(key, normal);
        atVertex = Math.min(atVertex, Math.abs(dot(normal, firstAt.get(key))));
        inTriangle = Math.min(inTriangle, dot(normal, corners[0].normal));
      }
    }
    expect(firstAt.size).to.equal(560 * 190);
    expect(atVertex).to.be.above(1 - 1e-7);
    expect(inTriangle).to.be.above(0.9);
  });

  it('are taken from the file, and computed on the same side where it has none of use', async () => {
    const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0);
    const normals = Float32Array.of(0, 3, -4, 0, 0, 0, NaN, 0, 1);
    const [{ corners }] = await trianglesOf({ positions, indices: Uint32Array.of(0, 1, 2), attributes: { normals } });
    for (const { position, normal } of corners) {
      expect(dot(normal, position.includes(1) ? [0, 0, -1] : [0, 0.6, -0.8])).to.be.above(0.99999);
    }
  });

  it('are absent on points that came without', async () => {
    const [{ corners }] = await trianglesOf({
      primitive: 'points',
      positions: Float32Array.of(1, 2, 3),
      indices: Uint32Array.of(0),
    });
    expect(corners[0].normal).to.equal(undefined);
  });
});
