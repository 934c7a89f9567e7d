import { expect } from 'chai';
import { centreOf, intersectBoxes } from '../../common/geometry.ts';
import { decodePart, fillWith, scrambleWinding, seeded, torus, useStore } from './support.ts';

/** The pages that a walk from the roots stops at. */
function cutOf(part, isFineEnough) {
  const visit = (index) => {
    const page = part.pages[index];
    return page.error === 0 || isFineEnough(page) ? [page] : page.children.flatMap(visit);
  };
  return part.roots.flatMap(visit);
}

/** On a closed surface, an even number of triangles meet at every edge. */
function countOpenEdges(triangles) {
  const [numbers, open] = [new Map(), new Set()];
  for (const { corners } of triangles) {
    const vertices = corners.map(({ position: [x, y, z] }) => {
      const key = x + 1e3 * y + 1e6 * z;
      return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
    });
    vertices.forEach((from, k) => {
      const to = vertices[(k + 1) % 3];
      const edge = Math.min(from, to) * 2 ** 20 + Math.max(from, to);
      if (!open.delete(edge)) open.add(edge);
    });
  }
  return open.size;
}

const countOf = (pages) => pages.reduce((sum, page) => sum + page.primitives, 0);

describe('levels of detail', () => {
  const context = useStore();
  const build = async (mesh) => (await context.store.build(fillWith(mesh), { detail: true })).parts[0];

  it('leave no crack where coarse pages meet fine ones, and stay within their error', async () => {
    const mesh = torus(600, 240);
    scrambleWinding(mesh, seeded(5));
    const part = await build(mesh);
    for (const { error, bounds, children } of part.pages) {
      for (const child of children.map((index) => part.pages[index])) {
        expect(error).to.be.above(child.error);
        expect(intersectBoxes(bounds, child.bounds)).to.deep.equal(child.bounds);
      }
    }
    expect(countOf(cutOf(part, () => false))).to.equal(288_000);
    expect(countOf(cutOf(part, () => true))).to.be.at.most(512);

    const firstLevel = part.pages.filter(({ children }) => children.some((index) => part.pages[index].error === 0));
    const mixed = cutOf(part, ({ error }) => firstLevel.slice(1).some((page) => page.error === error));
    expect(new Set(mixed.map(({ error }) => error === 0)).size).to.equal(2);
    expect(countOpenEdges(await decodePart(context.store, part, mixed))).to.equal(0);

    const coarse = await decodePart(
      context.store,
      part,
      cutOf(part, ({ error }) => error < 0.004),
    );
    expect(coarse.length).to.be.below(288_000 / 15);
    expect(countOpenEdges(coarse)).to.equal(0);
    const gaps = coarse.map(({ corners }) => {
      const [x, y, z] = [0, 1, 2].map((k) => corners.reduce((sum, { position }) => sum + position[k] / 3, 0));
      return Math.abs(Math.hypot(Math.hypot(x, y) - 1, z) - 0.3);
    });
    expect(gaps.reduce((a, b) => Math.max(a, b))).to.be.below(2 * 0.004);
  });

  it('close up across groups when every triangle has a colour of its own', async () => {
    const mesh = torus(360, 140);
    const colors = new Uint8Array(4 * mesh.indices.length).map((_, at) => Math.floor(at / 12) % 7);
    const part = await build({ ...mesh, corners: { colors } });
    const second = part.pages.find(({ error }) => error > 0);
    const coarse = await decodePart(
      context.store,
      part,
      cutOf(part, ({ error }) => error <= second.error),
    );
    expect(coarse.length).to.be.below(100_800 * 0.7);
    expect(countOpenEdges(coarse)).to.equal(0);
  });

  it('keep the line between two colours on a flat wall', async () => {
    const [side, positions, colors, indices] = [65, [], [], []];
    for (let at = 0; at < side * side; at++) {
      const [x, y] = [at % side, Math.floor(at / side)];
      positions.push(x, y, 0);
      colors.push(x <= 20 ? 255 : 0, 0, 0, 255);
      if (x > 0 && y > 0) indices.push(at, at - 1, at - side, at - 1, at - side - 1, at - side);
    }
    const attributes = { colors: Uint8Array.from(colors) };
    const part = await build({
      positions: Float32Array.from(positions),
      indices: Uint32Array.from(indices),
      attributes,
    });
    const coarse = await decodePart(
      context.store,
      part,
      cutOf(part, () => true),
    );
    expect(coarse.length).to.be.at.most(512);
    for (const { corners } of coarse.filter((each) => new Set(each.corners.map(({ color }) => color)).size > 1)) {
      expect(corners.map(({ position }) => position[0])).to.satisfy((all) => all.every((x) => x === 20 || x === 21));
    }
  });

  it('thin a point cloud evenly', async () => {
    const positions = Float32Array.from({ length: 60_000 }, seeded(2));
    const part = await build({ primitive: 'points', positions, indices: new Uint32Array(20_000).map((_, at) => at) });
    const [root] = cutOf(part, () => true);
    const kept = (await decodePart(context.store, part, [root])).map(({ corners }) => corners[0].position);
    expect(kept.length).to.be.within(128, 512);
    centreOf(root.bounds).forEach((middle, k) => {
      expect(kept.filter((point) => point[k] < middle).length / kept.length).to.be.closeTo(0.5, 0.06);
    });
  });
});
