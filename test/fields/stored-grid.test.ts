import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { cross, dot, subtract } from '../../common/geometry.ts';
import { holdsGrids } from '../../formats/index.ts';
import { loadBlock } from '../../scene/fields/block.ts';
import { contourBlocks } from '../../scene/fields/contour-jobs.ts';
import { storePiece } from '../../scene/fields/store.ts';
import { splitIntoTetrahedra } from '../../scene/fields/tetrahedra.ts';
import { SAMPLES } from '../formats/samples.ts';
import { folderWith } from '../support/folder.ts';
import { GRIDS, ramp, SIDE } from './cube.ts';
import { areaOf } from './grids.ts';

const RUNS = Number(process.env.SORTLAST_FUZZ_RUNS ?? 100);

/** What a job is given, with its blobs in memory. */
function memoryContext() {
  const blobs = [];
  const write = (bytes) => ({ offset: blobs.push(new Uint8Array(bytes)) - 1 });
  return { write, read: async ({ offset }) => blobs[offset], progress() {}, dependsOn() {}, warn() {} };
}

describe('a grid with a wrong number in it', () => {
  it('is stored and sliced, or refused', async () => {
    const samples = [...Object.entries(GRIDS).map(([name, text]) => ({ [name]: text })), ...Object.values(SAMPLES)];
    const grids = samples.filter(
      (files) => holdsGrids(Object.keys(files)[0]) && typeof Object.values(files)[0] === 'string',
    );
    const numbers = fc.constantFrom('-1', '0', '7', '42', '0.5', '60000', '4000000000', '1e300', 'nan');
    const check = async (files, place, number) => {
      const [[name, text]] = Object.entries(files);
      const words = text.split(/(?<![\w+/])(\d+)(?![\w+/])/);
      words[(place % words.length) | 1] = number;
      const [path, context] = [join(folderWith({ ...files, [name]: words.join('') }), name), memoryContext()];
      const stored = await storePiece({ path, options: {} }, context).catch((error) => {
        expect(error).to.be.instanceOf(InputError);
        return [];
      });
      for (const grid of stored) {
        const field = { plane: { normal: [1, 1, 1], offset: 1.1 }, tolerance: 0 };
        const input = { grid: { ...grid, blocks: grid.blocks.slice(0, 1) }, filter: {}, field, paint: {}, keyBias: 1 };
        expect((await contourBlocks(input, context)).patches.length).to.be.at.most(1);
      }
    };
    const property = fc.asyncProperty(fc.constantFrom(...grids), fc.noBias(fc.nat(1 << 20)), numbers, check);
    await fc.assert(property, { seed: 3, numRuns: RUNS, endOnFailure: true });
  });
});

describe('the tetrahedra of a block', () => {
  for (const name of Object.keys(GRIDS)) {
    it(`fill ${name} and meet face to face`, async () => {
      const context = memoryContext();
      const [grid] = await storePiece({ path: join(folderWith(GRIDS), name), options: {} }, context);
      const block = await loadBlock(grid, grid.blocks[0], {}, context);
      const { points, corners, values } = splitIntoTetrahedra(block, await block.read('ramp'));
      const pointAt = (number) => [...points.subarray(3 * number, 3 * number + 3)];
      const outerFaces = new Map();
      let volume = 0;
      for (let first = 0; first < corners.length; first += 4) {
        const own = [...corners.subarray(first, first + 4)].sort((a, b) => a - b);
        const [a, b, c] = own.slice(1).map((number) => subtract(pointAt(number), pointAt(own[0])));
        volume += Math.abs(dot(a, cross(b, c))) / 6;
        for (const face of own.map((_, left) => own.toSpliced(left, 1))) {
          if (!outerFaces.delete(face.join()))
            outerFaces.set(
              face.join(),
              face.map((one) => ({ point: pointAt(one) })),
            );
        }
      }
      expect(volume).to.be.closeTo(SIDE ** 3, 1e-9);
      expect(areaOf([...outerFaces.values()])).to.be.closeTo(6 * SIDE ** 2, 1e-9);
      values.forEach((value, number) => expect(value).to.be.closeTo(ramp(pointAt(number)), 1e-9));
    });
  }
});
