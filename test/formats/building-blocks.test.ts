import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { SpillingArray } from '../../formats/io/spilling-array.ts';
import { withReader, fileStart, WINDOW_BYTES } from '../../formats/io/byte-reader.ts';
import { TextReader } from '../../formats/io/text-reader.ts';
import { triangulate } from '../../formats/writers/triangulate.ts';
import { upTo, write } from './files.ts';

const overText = (text, use) => withReader(new TextReader(fileStart(write({ 'a.txt': text }))), use);

describe('numbers in text', () => {
  it('are read to the last bits, however they are printed', async () => {
    const values = fc.sample(
      fc.oneof(
        fc.double({ noNaN: true, noDefaultInfinity: true }),
        fc.noBias(fc.double({ min: 1e-3, max: 1e9, noNaN: true })),
      ),
      { seed: 6, numRuns: 2000 },
    );
    const words = values.flatMap((value) => [`${value}`, value.toExponential(8).toUpperCase(), value.toFixed(6)]);
    await overText(words.join(' '), (source) => {
      for (const word of words) {
        const value = source.number();
        if (value !== Number(word)) expect(value / Number(word), word).to.be.closeTo(1, 1e-15);
      }
    });
  });

  it('may be spelt as C and Fortran spell them', () =>
    overText('+.5 5. 1.5D+02 -nan(ind) 1.#QNAN0 -1.#INF Inf 7#note', (source) => {
      expect(upTo(8).map(() => source.number())).to.deep.equal([0.5, 5, 150, NaN, NaN, -Infinity, Infinity, 7]);
    }));

  it('and their lines are counted rightly wherever the window ends', async () => {
    for (const shift of upTo(12)) {
      await overText(`#${'x'.repeat(WINDOW_BYTES - shift)}\r\n123.25\r\n7`, (source) => {
        expect([source.number(), source.number(), source.line]).to.deep.equal([123.25, 7, 3]);
      });
    }
  });
});

describe('triangulate', () => {
  const signedArea = (corners) =>
    corners.reduce(
      (sum, [x, y], i) => sum + x * corners.at(i + 1 - corners.length)[1] - y * corners.at(i + 1 - corners.length)[0],
      0,
    ) / 2;

  it('covers any star-shaped polygon with n - 2 triangles, wound as it is', () => {
    const radii = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 4, maxLength: 30 });
    const check = (lengths, turn, axis) => {
      const angleOf = (i) => (turn * 2 * Math.PI * i) / lengths.length;
      const flat = lengths.map((radius, i) => [radius * Math.cos(angleOf(i)), radius * Math.sin(angleOf(i))]);
      const corners = triangulate(
        Float64Array.from(flat.flatMap((point) => point.toSpliced(axis, 0, point[0] / 3))),
        flat.length,
      );
      const areas = upTo(flat.length - 2).map(
        (i) => turn * signedArea(corners.slice(3 * i, 3 * i + 3).map((corner) => flat[corner])),
      );
      expect(corners).to.have.length(3 * (flat.length - 2));
      expect(Math.min(...areas)).to.be.above(-1e-9);
      expect(areas.reduce((a, b) => a + b)).to.be.closeTo(turn * signedArea(flat), 1e-9);
    };
    fc.assert(fc.property(radii, fc.constantFrom(1, -1), fc.nat(2), check), { seed: 6, numRuns: 300 });
  });

  it('covers a concave quad, whichever corner is the inner one', () => {
    const dart = [
      [0, 0],
      [4, 1],
      [0, 2],
      [3, 1],
    ];
    for (const first of upTo(4)) {
      const flat = upTo(4).map((i) => dart[(first + i) % 4]);
      const corners = triangulate(Float64Array.from(flat.flatMap((point) => [...point, 0])), 4).map(
        (corner) => flat[corner],
      );
      expect([signedArea(corners.slice(0, 3)), signedArea(corners.slice(3))]).to.deep.equal([0.5, 0.5]);
    }
  });
});

describe('RecordStore', () => {
  const { env } = process;
  before(() => (process.env = { ...env, XDG_CACHE_HOME: dirname(write({ other: '' })) }));
  after(() => (process.env = env));

  it('gives back records that no longer fit in memory, and leaves no file', () => {
    const store = new SpillingArray(2, 2);
    for (const index of upTo(3000)) {
      store.values.set([index, -index], store.add());
      const earlier = (index * 7919) % store.length;
      expect(store.values[store.locate(earlier)]).to.equal(earlier);
    }
    expect(store.values.length).to.be.below(3000);
    expect(readdirSync(`${process.env.XDG_CACHE_HOME}/sortlast`)).to.deep.equal([]);
    store.close();
  });
});
