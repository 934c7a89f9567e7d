import { expect } from 'chai';
import { areaOf, bytes, expectRefusal, L_SHAPE, read, TRIANGLE, upTo } from './files.ts';
import { ply } from './writers.ts';

const XYZ = 'float x, float y, float z';
const INDICES = 'list uchar int vertex_indices';
const triangle = { vertex: [XYZ, ...TRIANGLE], face: [INDICES, [[0, 1, 2]]] };
const coloured = (properties, ...values) => ({
  ...triangle,
  vertex: [`${XYZ}, ${properties}`, ...TRIANGLE.map((point) => [...point, ...values])],
});

for (const encoding of ['ascii', 'binary_little_endian', 'binary_big_endian']) {
  describe(`PLY, ${encoding}`, () => {
    const open = (elements, options) => read({ 'a.ply': ply(encoding, elements) }, options);
    const partOf = async (elements, options) => (await open(elements, options)).placements[0].part;

    it('reads every type, in any order, and steps over what it does not know', async () => {
      const part = await partOf({
        camera: ['list ushort double view, char c', [[1, 2], -3]],
        vertex: ['short z, list uchar uint junk, double x, ushort u16, char y', [-7, [9], 6378137.001, 1, -2]],
        material: ['uint id', [4]],
      });
      expect(part.primitive).to.equal('points');
      expect(part.at('positions')).to.deep.equal([[6378137.001, -2, -7]]);
    });

    it('covers a concave polygon exactly, even if the faces come first', async () => {
      const part = await partOf({ face: ['list int ushort vertex_index', [upTo(6)]], vertex: [XYZ, ...L_SHAPE] });
      expect([part.count, areaOf(part)]).to.deep.equal([4, 3]);
    });

    it('keeps the order of long runs of triangles with a quad between them', async () => {
      const faces = upTo(90_000).map((i) => (i === 40_000 ? [3, 4, 5, 1] : [i % 6, (i + 1) % 6, (i + 3) % 6]));
      const part = await partOf({
        vertex: [XYZ, ...L_SHAPE],
        face: [`uchar flag, ${INDICES}`, ...faces.map((face) => [3, face])],
      });
      expect(part.indices.slice(0, 120_000).join()).to.equal(faces.slice(0, 40_000).join());
      expect(part.indices.slice(120_006).join()).to.equal(faces.slice(40_001).join());
    });

    it('reads strips that restart, and edges where there are no faces', async () => {
      const vertex = [XYZ, ...L_SHAPE];
      const strips = await partOf({ vertex, tristrips: ['list int int vertex_indices', [[0, 1, 2, 3, -1, 3, 4, 5]]] });
      expect(strips.indices).to.deep.equal([0, 1, 2, 2, 1, 3, 3, 4, 5]);
      const edges = await partOf({ vertex, edge: ['int vertex1, int vertex2', [0, 5], [2, 3]] });
      expect([edges.primitive, edges.indices]).to.deep.equal(['lines', [0, 5, 2, 3]]);
    });

    it('finds the scale of colours, and ignores an alpha that is zero throughout', async () => {
      const rgba = (type) => ['red', 'green', 'blue', 'alpha'].map((name) => `${type} ${name}`).join(', ');
      const colorOf = async (type, ...values) => (await partOf(coloured(rgba(type), ...values))).at('colors')[0];
      expect(await colorOf('uchar', 255, 51, 0, 102)).to.deep.equal([255, 51, 0, 102]);
      expect(await colorOf('float', 1, 0.2, 0, 0.4)).to.deep.equal([255, 51, 0, 102]);
      expect(await colorOf('float', 255, 51, 1, 102)).to.deep.equal([255, 51, 1, 102]);
      expect(await colorOf('ushort', 65535, 13107, 0, 26214)).to.deep.equal([255, 51, 0, 102]);
      expect(await colorOf('uchar', 1, 2, 3, 0)).to.deep.equal([1, 2, 3, 255]);
    });

    it('gives the colours of faces to their corners', async () => {
      const face = [`${INDICES}, uchar red, uchar green, uchar blue`, [[0, 1, 2], 1, 2, 3], [[2, 1, 0], 4, 5, 6]];
      const colors = (await partOf({ ...triangle, face })).at('colors');
      expect([colors[2], colors[3]]).to.deep.equal([
        [1, 2, 3, 255],
        [4, 5, 6, 255],
      ]);
    });

    it('offers other properties as arrays', async () => {
      const elements = { ...coloured('float quality', 0.5), face: [`${INDICES}, int label`, [[0, 1, 2], 7]] };
      const plain = await open(elements);
      expect(plain.arrays.map(({ name, on }) => [name, on].join(' on '))).to.deep.equal([
        'quality on points',
        'label on cells',
      ]);
      expect(plain.parts[0].coords).to.equal('none');
      expect((await partOf(elements, { array: 'quality' })).at('coords')[1]).to.deep.equal([0.5, 0]);
      expect((await partOf(elements, { array: 'label' })).at('coords')[1]).to.deep.equal([7, 0]);
      await expectRefusal({ 'a.ply': ply(encoding, elements) }, /no array "q".*"quality", "label"/, { array: 'q' });
    });

    it("reads MeshLab's textures", async () => {
      const face = [
        `${INDICES}, list uchar float texcoord`,
        [
          [0, 1, 2],
          [0, 0, 1, 0, 0, 0.75],
        ],
      ];
      const { parts, textures } = await read({
        'a.ply': ply(encoding, { ...triangle, face }, ['comment TextureFile a b.png']),
        'a b.png': 'image',
      });
      expect(parts[0].at('coords')).to.deep.equal([
        [0, 1],
        [1, 1],
        [0, 0.25],
      ]);
      expect(`${textures[parts[0].material.texture].image}`).to.equal('image');
    });

    it('refuses a bad index, a cut and an absurd count', async () => {
      const faces = upTo(200).map((i) => [[0, 1, i === 150 ? 3 : 2]]);
      await expectRefusal(
        { 'a.ply': ply(encoding, { ...triangle, face: [INDICES, ...faces] }) },
        /index 3 is out of range/,
      );
      await expectRefusal({ 'a.ply': ply(encoding, triangle).subarray(0, -3) }, /cut off/);
      const absurd = ply(encoding, triangle).toString('latin1').replace('vertex 3', 'vertex 4000000000');
      await expectRefusal({ 'a.ply': Buffer.from(absurd, 'latin1') }, /4000000000 "vertex" elements cannot fit/);
    });
  });
}

describe('PLY headers', () => {
  for (const ending of ['\n', '\r\n', '\r']) {
    it(`end at one ${JSON.stringify(ending)}, though the data starts with a line feed`, async () => {
      const header = [
        'ply',
        'format binary_little_endian 1.0',
        'no keyword',
        'element vertex 1',
        'property uint8 x',
        'property uint8 y',
        'property uint8 z',
        'end_header',
        '',
      ];
      const { parts } = await read({ 'a.ply': bytes(header.join(ending), Buffer.of(10, 13, 10)) });
      expect(parts[0].at('positions')).to.deep.equal([[10, 13, 10]]);
    });
  }

  it('must match the text that follows', async () => {
    const text = ply('ascii', triangle).toString();
    await expectRefusal({ 'a.ply': text.replace('1 0 0', '1 0 0 5') }, /a\.ply:11: the values here do not match/);
    await expectRefusal({ 'a.ply': text.replace('property list', 'property\u00a0list') }, /:8: .*no-break space/);
    await expectRefusal({ 'a.ply': `${text}3 2 1 0\n` }, /more records than the header declares/);
    await expectRefusal({ 'a.ply': text.replace('1 0 0', '0,5 0 0') }, /:11: .*"0,5".*decimals with a point/);
  });
});
