// Whatever goes into a sink comes back out of the pages exactly, once each, inside the bounds that culling trusts.
import { expect } from 'chai';
import fc from 'fast-check';
import sharp from 'sharp';
import { InputError } from '../../common/errors.ts';
import { listBlobs, decodeAsset, encodeAsset } from '../../scene/cache/index.ts';
import { PAGE_MESHLETS_MAX } from '../../scene/page-format.ts';
import { PageThreads } from '../../scene/pages/threads.ts';
import { decodePage, decodePart, fillWith, OPAQUE, seeded, torus, useStore } from './support.ts';

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
const isInside = (point, min, max) => point.every((value, k) => value >= min[k] && value <= max[k]);

/** Counts what is wrong rather than asserting on each primitive, which would take most of the time. */
async function expectExact(store, part, { positions, indices, attributes = {} }) {
  const corners = indices.length / part.count;
  const colors = attributes.colors && new Uint32Array(attributes.colors.buffer);
  const isVertex = (vertex, { position, color }) =>
    position.every((value, k) => Math.abs(value + part.origin[k] - positions[3 * vertex + k]) < 1e-15) &&
    color === colors?.[vertex];
  const seen = new Uint8Array(part.count);
  const faults = { changed: 0, outside: 0, longer: 0 };
  for (const page of part.pages) {
    const primitives = await decodePage(store, part, page);
    expect(primitives).to.have.length(page.primitives);
    expect(page.meshlets).to.be.within(1, PAGE_MESHLETS_MAX);
    for (const { index, header, corners: found } of primitives) {
      seen[index]++;
      const left = [...found];
      for (const vertex of indices.subarray(index * corners, (index + 1) * corners)) {
        const match = left.findIndex((corner) => isVertex(vertex, corner));
        if (match < 0) faults.changed++;
        else left.splice(match, 1);
      }
      found.forEach(({ position }, k) => {
        if (!isInside(position, header, header.slice(4)) || !isInside(position, page.bounds.min, page.bounds.max))
          faults.outside++;
        if (distance(position, found[(k + 1) % corners].position) > header[3] * 1.00001) faults.longer++;
      });
    }
  }
  expect(faults).to.deep.equal({ changed: 0, outside: 0, longer: 0 });
  expect(seen.every((times) => times === 1)).to.equal(true, 'every primitive appears once');
}

const total = (pages, name) => pages.reduce((sum, page) => sum + page[name], 0);

describe('pages', () => {
  const context = useStore();
  const build = (mesh) => context.store.build(fillWith(mesh));

  it('hold any tangle of triangles, lines or points exactly', async () => {
    const tangles = fc.record({
      primitive: fc.constantFrom('triangles', 'lines', 'points'),
      vertices: fc.integer({ min: 1, max: 60 }),
      count: fc.integer({ min: 1, max: 500 }),
      seed: fc.nat(),
    });
    const holds = async ({ primitive, vertices, count, seed }) => {
      const random = seeded(seed);
      const below = (limit) => () => Math.floor(random() * limit);
      const mesh = {
        primitive,
        positions: Float32Array.from({ length: 3 * vertices }, below(4)),
        indices: Uint32Array.from(
          { length: count * { triangles: 3, lines: 2, points: 1 }[primitive] },
          below(vertices),
        ),
        attributes: seed % 2 ? { colors: Uint8Array.from({ length: 4 * vertices }, below(2)) } : {},
      };
      await expectExact(context.store, (await build(mesh)).parts[0], mesh);
    };
    await fc.assert(fc.asyncProperty(tangles, holds), { seed: 7, numRuns: 120 });
  });

  it('hold a mesh of several buckets exactly, in full and compact meshlets, when its indices have no order', async () => {
    const ring = torus(560, 190);
    const [random, spread] = [seeded(1), 11];
    const places = Array.from({ length: ring.positions.length / 3 }, (_, at) => [random(), at * spread])
      .sort((a, b) => a[0] - b[0])
      .map(([, place]) => place);
    const mesh = {
      positions: new Float32Array(ring.positions.length * spread).fill(99),
      indices: ring.indices.map((at) => places[at]),
    };
    places.forEach((place, at) => mesh.positions.set(ring.positions.subarray(3 * at, 3 * at + 3), 3 * place));
    const [part] = (await build(mesh)).parts;
    await expectExact(context.store, part, mesh);
    expect(part.bounds.max[0]).to.be.closeTo(1.3, 1e-6, 'unused vertices do not count');
    expect(total(part.pages, 'primitives') / total(part.pages, 'meshlets')).to.be.above(110);
    expect(Math.max(...part.pages.map((page) => page.primitives))).to.be.below(8500);
    const headers = (await decodePage(context.store, part, part.pages[3])).map(({ header }) => header);
    expect(
      headers.filter((header) => distance(header, header.slice(4)) < 16 * header[3]).length / headers.length,
    ).to.be.above(0.9);
  });

  it('weld a soup of triangles into strips', async () => {
    const ring = torus(60, 30);
    const positions = Float32Array.from(
      [...ring.indices].flatMap((at) => [...ring.positions.subarray(3 * at, 3 * at + 3)]),
    );
    const [{ pages }] = (await build({ positions, indices: ring.indices.map((_, at) => at) })).parts;
    expect(total(pages, 'primitives') / total(pages, 'meshlets')).to.be.above(105);
  });

  it('hold more primitives at one point than a bucket takes at once', async () => {
    const mesh = { primitive: 'points', positions: Float32Array.of(1, 0, 0), indices: new Uint32Array(600_000) };
    expect(total((await build(mesh)).parts[0].pages, 'primitives')).to.equal(600_000);
  });

  it('come out of threads as they do out of this one', async () => {
    const { positions, indices } = torus(40, 20);
    const pagesFrom = async (threads) => {
      const words = new Int32Array(positions.buffer);
      const rows = Int32Array.from([...indices].flatMap((at) => [...words.subarray(3 * at, 3 * at + 3)]));
      const layout = { corners: 3, stride: 3, normal: 0, color: 0, coords: 0 };
      const bucket = { layout, rows, ids: new Int32Array(1600).map((_, at) => at), seamNormals: new Int32Array(0) };
      const pages = [];
      await threads.start('paginate', bucket, [rows], (result) => pages.push(...result.pages));
      await threads.finishUntil();
      await threads.close();
      return pages;
    };
    const alone = await pagesFrom(await PageThreads.create(0, 2));
    expect(total(alone, 'primitives')).to.equal(1600);
    expect(await pagesFrom(await PageThreads.create(Infinity, 2))).to.deep.equal(alone);
  });

  it('skip and count what is not finite, and keep the indices of the rest', async () => {
    const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0, NaN, 0, 0, 5, -Infinity, 0);
    const warnings = [];
    const fill = fillWith({ positions, indices: Uint32Array.of(0, 1, 3, 4, 1, 2, 0, 1, 2) });
    const asset = await context.store.build(fill, { onWarning: (text) => warnings.push(text) });
    expect(asset).to.deep.include({ skipped: 2, bounds: { min: [0, 0, 0], max: [1, 1, 0] } });
    expect((await decodePart(context.store, asset.parts[0])).map(({ index }) => index)).to.deep.equal([2]);
    expect(warnings.join()).to.contain('2 primitives were skipped');
  });

  it('keep millimetres thousands of kilometres from the origin', async () => {
    const positions = Float64Array.of(4e6, 5e6, 0, 4e6 + 0.001, 5e6, 0, 4e6 + 10, 5e6 + 10.002, 1);
    const [part] = (await build({ positions, indices: Uint32Array.of(0, 1, 2) })).parts;
    const [{ corners }] = await decodePart(context.store, part);
    const found = corners
      .map(({ position }) => position.map((value, k) => value + part.origin[k]))
      .sort((a, b) => a[0] - b[0]);
    found.flat().forEach((value, at) => expect(value).to.be.closeTo(positions[at], 1e-6));
  });

  it("prefer a corner's attributes to the pool's, and find the range of an array", async () => {
    const mesh = {
      positions: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0),
      indices: Uint32Array.of(0, 1, 2),
      attributes: { colors: new Uint8Array(12).fill(1), coords: Float32Array.of(-2, 0, NaN, 0, 7, 0) },
      corners: { colors: new Uint8Array(12).fill(2) },
      coords: 'scalar',
    };
    const asset = await context.store.build((sink) => (fillWith(mesh)(sink), sink.arrays([], 'heat')));
    const [{ corners }] = await decodePart(context.store, asset.parts[0]);
    expect(corners.map(({ color }) => color)).to.deep.equal(Array(3).fill(0x02020202));
    expect(corners.map(({ coords }) => String(coords[0]))).to.have.members(['-2', 'NaN', '7']);
    expect(asset.scalar).to.deep.include({ name: 'heat', range: [-2, 7] });
  });

  it('make a model of nothing, which survives the wire', async () => {
    const asset = await context.store.build(() => {});
    expect(listBlobs(asset)).to.deep.equal([]);
    expect(decodeAsset(encodeAsset(asset)).bounds).to.deep.equal(asset.bounds);
  });

  describe('with a material', () => {
    const png = (pixels, width, height) =>
      sharp(Uint8Array.from(pixels), { raw: { width, height, channels: 4 } })
        .png()
        .toBuffer();
    const buildWith = ({ image, alpha = 255, color }) =>
      context.store.build((sink) => {
        const texture = image && sink.texture('wood.png', image, ['repeat', 'repeat']);
        const attributes = { colors: new Uint8Array(36).fill(255).fill(alpha, 35), coords: new Float32Array(18) };
        const material = { ...OPAQUE, alpha: 'blend', color, texture };
        fillWith({ ...torus(3, 3), attributes, material, coords: 'texture' })(sink);
      });

    it('are transparent only if some alpha is below 1', async () => {
      const [solid, holed] = await Promise.all([255, 254].map((alpha) => png([9, 9, 9, alpha], 1, 1)));
      const looks = [
        {},
        { image: solid, color: [1, 0, 0, 1] },
        { image: holed },
        { alpha: 254 },
        { color: [1, 1, 1, 0.5] },
      ];
      const assets = await Promise.all(looks.map(buildWith));
      expect(assets.map(({ parts }) => parts[0].material.alpha)).to.deep.equal([
        'opaque',
        'opaque',
        'blend',
        'blend',
        'blend',
      ]);
    });

    it('have mipmaps into which the colour of holes does not bleed', async () => {
      const pixels = [
        [200, 0, 0, 255],
        [0, 200, 0, 0],
        [200, 0, 0, 255],
      ].flat();
      const [{ levels }] = (await buildWith({ image: await png(pixels, 3, 1) })).textures;
      const [full, coarse] = await Promise.all(levels.map(([tile]) => context.store.read(tile)));
      expect([[...full.subarray(0, 12)], [...coarse.subarray(0, 4)], levels.length]).to.deep.equal([
        pixels,
        [200, 0, 0, 170],
        2,
      ]);
    });

    it('refuse an image that cannot be decoded, by name', async () => {
      const error = await buildWith({ image: Uint8Array.of(1, 2, 3) }).catch((thrown) => thrown);
      expect(error).to.be.instanceOf(InputError).with.property('message').that.contains('wood.png');
    });
  });
});
