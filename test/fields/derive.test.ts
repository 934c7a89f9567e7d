import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { InputError } from '../../common/errors.ts';
import { dot, length } from '../../common/geometry.ts';
import { AssetStore } from '../../scene/cache/index.ts';
import { folderWith } from '../support/folder.ts';
import { nrrdOf } from '../support/models.ts';
import { ARRAYS, GRIDS, ramp, SIDE } from './cube.ts';
import { areaOf, countOpenEdges, piecesOfGrid, structuredGrid, trianglesOf, unstructuredGrid } from './grids.ts';

const NAMES = [...Object.keys(GRIDS), 'pieces.pvtu', 'ghosts.pvtu'];

const slice = (normal, offset) => ({ kind: 'slice', plane: { normal, offset } });
const isosurface = (array, ...values) => ({ kind: 'isosurface', array, values });
const BOUNDARY = { kind: 'boundary' };

/** A box as the facets of an ASCII STL file. */
function boxFacets(low, high) {
  const corner = (bits) => `vertex ${[1, 2, 4].map((bit) => (bits & bit ? high : low)).join(' ')}\n`;
  // prettier-ignore
  const quads = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
  const facet = (corners) => `facet normal 0 0 0\nouter loop\n${corners.map(corner).join('')}endloop\nendfacet\n`;
  return quads.map(([a, b, c, d]) => facet([a, b, c]) + facet([a, c, d])).join('');
}

describe('a derived surface', () => {
  let folder, store, warnings;
  before(() => {
    const pieces = { ...piecesOfGrid('pieces', SIDE, ARRAYS), ...piecesOfGrid('ghosts', SIDE, ARRAYS, true) };
    folder = folderWith({ ...GRIDS, ...pieces });
    store = new AssetStore(folderWith());
  });
  after(() => store.close());

  async function derive(name, surface, { array, ...rest } = {}, from = folder) {
    warnings = [];
    const onWarning = (message) => warnings.push(message);
    const asset = await store.open(join(from, name), { array, derive: { surface, ...rest }, onWarning });
    return Object.assign(await trianglesOf(asset, store), { asset });
  }
  const deriveFrom = (name, content, ...rest) => derive(name, rest[0], rest[1], folderWith({ [name]: content }));
  const refusalOf = (promise) =>
    promise.then(expect.fail, (error) => (error instanceof InputError ? error.message : error));

  for (const name of NAMES) {
    describe(`of ${name}`, () => {
      it('is a whole slice with the values of the array, and the range of the whole grid', async () => {
        const triangles = await derive(name, slice([1, 1, 1], 6), { array: 'ramp' });
        expect(areaOf(triangles)).to.be.closeTo(12 * Math.sqrt(3), 1e-4);
        for (const { point, value } of triangles.flat()) expect(value).to.be.closeTo(ramp(point), 1e-4);
        expect(triangles.asset.scalar)
          .to.include({ name: 'ramp' })
          .and.deep.include({ range: [0, 28] });
      });

      it('is a slice that lies on faces exactly once, also at the sides', async () => {
        for (const z of [0, 2, SIDE]) expect(areaOf(await derive(name, slice([0, 0, 1], z)))).to.be.closeTo(16, 1e-5);
      });

      it('is a closed isosurface for each value', async () => {
        const triangles = await derive(name, isosurface('diamond', 1, 1.7));
        expect(areaOf(triangles)).to.be.closeTo(4 * Math.sqrt(3) * (1 + 1.7 ** 2), 1e-4);
        expect(countOpenEdges(triangles)).to.equal(0);
      });

      it('is a closed isosurface of a cell array', async () => {
        const triangles = await derive(name, isosurface('radius', 1.55));
        expect(triangles).to.have.length.above(7);
        expect(countOpenEdges(triangles)).to.equal(0);
      });

      it('is the boundary of a threshold, without walls', async () => {
        const triangles = await derive(name, BOUNDARY, { threshold: { array: 'corner', range: [1, 1] } });
        expect(areaOf(triangles)).to.be.closeTo(2 * (2 * 3 + 2 * 4 + 3 * 4), 1e-4);
      });

      it('is displaced and thresholded before it is sliced, and has flat colours from a cell array', async () => {
        const keys = { displace: { array: 'stretch', scale: 0.5 }, threshold: { array: 'stretch', range: [1, 4] } };
        const triangles = await derive(name, slice([0, 0, 1], 0.3), { ...keys, array: 'corner' });
        expect(areaOf(triangles)).to.be.closeTo(1.5 * 3 * 4, 1e-4);
        const marked = triangles.filter((corners) => corners.every(({ value }) => value === 1));
        expect(areaOf(marked)).to.be.closeTo(1.5 * 2 * 3, 1e-4);
      });
    });
  }

  it('finds an isosurface around the middle node of a triquadratic cell', async () => {
    const peak = (point) => Number(point.every((x) => x === 0.5));
    const triangles = await deriveFrom(
      'peak.vtu',
      unstructuredGrid('triquadratic', 1, { points: { peak } }),
      isosurface('peak', 0.5),
    );
    expect(areaOf(triangles)).to.be.closeTo(6 * 0.5 ** 2, 1e-6);
  });

  it('has the value of an isosurface of a cell array all over it', async () => {
    const triangles = await derive('mixed.vtu', isosurface('radius', 1.55), { array: 'radius' });
    expect(new Set(triangles.flat().map(({ value }) => value.toFixed(5)))).to.have.all.keys('1.55000');
  });

  it('has the same normals in pieces as in one file', async () => {
    const [whole, split] = [
      await derive('tetrahedra.vtu', isosurface('radius', 1.55)),
      await derive('pieces.pvtu', isosurface('radius', 1.55)),
    ];
    const nameOf = (point) => point.map((x) => x.toFixed(4)).join();
    const normals = new Map(whole.flat().map(({ point, normal }) => [nameOf(point), normal]));
    for (const { point, normal } of split.flat()) {
      expect(dot(normal, normals.get(nameOf(point))) / length(normal) ** 2).to.be.closeTo(1, 2e-3);
    }
  });

  it('has no cracks, creases or walls between the blocks of a large grid', async () => {
    const imageOf = (side, arrays) => structuredGrid('ImageData', side, arrays);
    const tetrahedraOf = (side, arrays) => unstructuredGrid('tetrahedra', side, arrays);
    for (const [name, write, side] of [
      ['large.vti', imageOf, 42],
      ['large.vtu', tetrahedraOf, 23],
    ]) {
      const [fromCentre, radius] = [(point) => point.map((x) => x - side / 2), side / 2 - 0.3];
      const from = folderWith({ [name]: write(side, { points: { radius: (point) => length(fromCentre(point)) } }) });
      const sphere = await derive(name, isosurface('radius', radius), {}, from);
      const cosines = sphere
        .flat()
        .map(({ point, normal }) => -dot(normal, fromCentre(point)) / length(normal) / radius);
      expect(cosines.reduce((a, b) => Math.min(a, b))).to.be.above(0.99);
      expect(areaOf(sphere) / (4 * Math.PI * radius ** 2)).to.be.closeTo(1, 0.01);
      const boundary = await derive(name, BOUNDARY, {}, from);
      expect(areaOf(boundary)).to.be.closeTo(6 * side ** 2, 0.01);
      expect(boundary.asset.parts).to.have.length(1);
      expect(areaOf(await derive(name, slice([1, 1, 0], side), {}, from))).to.be.closeTo(Math.SQRT2 * side ** 2, 0.01);
    }
  });

  it('is whole and flat through two levels of AMR, for a linear cell array', async () => {
    const slope = ([x, y]) => x + y / 4;
    const imageOf = (origin, spacing) =>
      structuredGrid('ImageData', 6, { cells: { slope: (at) => slope(at.map((x) => origin + spacing * x)) } }).replace(
        'Origin="0 0 0" Spacing="1 1 1"',
        `Origin="${`${origin} `.repeat(3)}" Spacing="${`${spacing} `.repeat(3)}"`,
      );
    const level = (index, spacing, box) =>
      `<Block level="${index}" spacing="${`${spacing} `.repeat(3)}"><DataSet index="0" amr_box="${box} ${box} ${box}" file="${index}.vti"/></Block>`;
    const amr = `<vtkOverlappingAMR origin="0 0 0">${level(0, 1, '0 5')}${level(1, 0.5, '2 7')}</vtkOverlappingAMR>`;
    const files = {
      '0.vti': imageOf(0, 1),
      '1.vti': imageOf(1, 0.5),
      'a.vthb': `<VTKFile type="vtkOverlappingAMR" version="1.1">${amr}</VTKFile>`,
    };
    const triangles = await derive('a.vthb', isosurface('slope', 2.6), {}, folderWith(files));
    // The means are one-sided at the outer sides.
    const inner = triangles.filter((corners) => corners.every(({ point: [, y] }) => y > 0.99 && y < 5.01));
    for (const { point } of inner.flat()) expect(slope(point)).to.be.closeTo(2.6, 1e-5);
    expect(areaOf(inner)).to.be.closeTo(4 * 6 * Math.hypot(1, 0.25), 1e-4);
  });

  it('reads no file for a new value, plane or array', async () => {
    const from = folderWith(piecesOfGrid('gone', SIDE, ARRAYS));
    await derive('gone.pvtu', isosurface('diamond', 1), {}, from);
    rmSync(from, { recursive: true });
    expect(areaOf(await derive('gone.pvtu', slice([0, 1, 0], 1.5), { array: 'corner' }, from))).to.be.closeTo(16, 1e-5);
  });

  describe('of a scan', () => {
    const samplesOf = (side, valueAt) =>
      Uint8Array.from({ length: side ** 3 }, (_, at) =>
        valueAt([at, at / side, at / side ** 2].map((x) => Math.floor(x) % side)),
      );

    it('is a slice and a closed isosurface through several bricks', async () => {
      const scan = nrrdOf(
        40,
        samplesOf(40, (point) => 5 * length(point.map((x) => x - 28))),
      );
      const triangles = await deriveFrom('scan.nrrd', scan, isosurface(undefined, 42.5));
      const { min, max } = triangles.asset.bounds;
      expect(areaOf(triangles) / (Math.PI * (max[0] - min[0]) ** 2)).to.be.closeTo(1, 0.03);
      expect(countOpenEdges(triangles)).to.equal(0);
    });

    it('shows each label in one colour, voxel by voxel, and leaves out the background', async () => {
      const isInside = (point) => point.every((x) => x >= 2 && x < 6);
      const mask = nrrdOf(
        12,
        samplesOf(12, (point) => (isInside(point) ? (point[0] < 3 ? 1 : 9) : 0)),
      );
      const { asset } = await deriveFrom('mask.nrrd', mask, BOUNDARY);
      const voxel = (asset.bounds.max[0] - asset.bounds.min[0]) / 4;
      const triangles = await deriveFrom('mask.nrrd', mask, slice([0, 0, 1], asset.bounds.min[2] + 1.3 * voxel));
      const colors = [...new Set(triangles.flat().map(({ color }) => color))];
      const areas = colors.map((color) =>
        areaOf(triangles.filter((corners) => corners.every((one) => one.color === color))),
      );
      expect(areas.map((area) => Math.round(area / voxel ** 2))).to.have.members([4, 12]);
    });
  });

  describe('that a clipping plane lays open', () => {
    const cut = (cap) => ({ kind: 'cut', plane: { normal: [0, 0, 2], offset: 4 }, cap });
    const hollow = `solid hollow\n${boxFacets(0, 5)}${boxFacets(1, 4)}${boxFacets(1.5, 2.5)}endsolid\n`;

    it('is the section of solid cells', async () => {
      expect(areaOf(await derive('mixed.vtu', cut(false)))).to.be.closeTo(16, 1e-5);
    });

    it('is the section of a closed surface, with its holes and islands, only if it is capped', async () => {
      expect(areaOf(await deriveFrom('hollow.stl', hollow, cut(true)))).to.be.closeTo(25 - 9 + 1, 1e-5);
      expect(await deriveFrom('hollow.stl', hollow, cut(false))).to.have.length(0);
      expect(warnings).to.deep.equal([]);
    });

    it('is the section of solids that share a face', async () => {
      const moved = boxFacets(0, 5).replaceAll(/vertex (\d)/g, (_, x) => `vertex ${10 - x}`);
      const touching = `solid touching\n${boxFacets(0, 5)}${moved}endsolid\n`;
      expect(areaOf(await deriveFrom('touching.stl', touching, cut(true)))).to.be.closeTo(50, 1e-5);
    });

    it('leaves an open surface open', async () => {
      const open = `solid open\n${boxFacets(0, 5).split('facet normal').slice(0, -2).join('facet normal')}endsolid\n`;
      expect(await deriveFrom('open.stl', open, cut(true))).to.have.length(0);
      expect(warnings.join()).to.match(/open.stl: a surface is not closed/);
    });
  });

  describe('that cannot be made', () => {
    it('names the arrays, if one is missing or not given', async () => {
      const choices = '"ramp", "diamond", "stretch", "corner", "radius"';
      expect(await refusalOf(derive('pieces.pvtu', isosurface('heat', 1)))).to.include(choices);
      expect(await refusalOf(derive('mixed.vtu', isosurface(undefined, 1)))).to.include(choices);
      expect(await refusalOf(derive('mixed.vtu', BOUNDARY, { displace: { array: 'ramp' } }))).to.include(
        '"stretch" would do',
      );
    });

    it('says that a surface has no interior', async () => {
      const box = `solid box\n${boxFacets(0, 1)}endsolid\n`;
      expect(await refusalOf(deriveFrom('box.stl', box, slice([1, 0, 0], 0.5)))).to.match(/no interior.*"clip".*"cap"/);
    });

    it('is empty, with a warning that gives the range or the bounds', async () => {
      const cases = [
        [isosurface('ramp', 30), {}, /value 30 .*"ramp".* from 0 to 28/],
        [BOUNDARY, { threshold: { array: 'corner', range: [2, 3] } }, /threshold from 2 to 3 .* from 0 to 1/],
        [BOUNDARY, { threshold: { array: 'corner', range: [0.2, 0.3] } }, /no cell is left/],
        [slice([1, 0, 0], 9), {}, /misses .* x from 0 to 4/],
      ];
      for (const [surface, keys, warning] of cases) {
        expect(await derive('pieces.pvtu', surface, keys)).to.have.length(0);
        expect(warnings.join('\n')).to.match(warning);
      }
    });
  });
});
