import { expect } from 'chai';
import sharp from 'sharp';
import { areaOf, bytes, expectNear, expectRefusal, L_SHAPE, lines, pack, read, TRIANGLE } from './files.ts';

const vertices = (points) => points.map((point) => `v ${point.join(' ')}`);
const obj = (...statements) => lines(vertices(TRIANGLE), statements);
const withMaterial = (...statements) => ({
  'a.obj': obj('mtllib a b.mtl', 'vt 0.5 0.25', 'usemtl the one', 'f 1/1 2/1 3/1'),
  'a b.mtl': lines('newmtl the one', statements),
});

describe('OBJ', () => {
  it('counts a negative index back from the vertices so far, and lets a positive one look ahead', async () => {
    const { parts } = await read({ 'a.obj': obj('f -3 -2 -1', 'f 1 2 4', 'v 5 5 5', 'f -1 -2 \\', ' -3') });
    expect(parts[0].indices).to.deep.equal([0, 1, 2, 0, 1, 3, 3, 2, 1]);
  });

  it('covers a concave polygon exactly, far from the origin', async () => {
    const far = L_SHAPE.map(([x, y]) => [7e6, x + 5e6 + 0.125, y]);
    const { parts } = await read({ 'a.obj': lines(vertices(far), 'f 1 2 3 4 5 6') });
    expect([parts[0].count, areaOf(parts[0])]).to.deep.equal([4, 3]);
  });

  it('makes faces flat where smoothing is off, and leaves the others to be smoothed', async () => {
    const { parts } = await read({ 'a.obj': obj('s 1', 'f 1 2 3', 's off', 'f 1 2 3', 's 2', 'f 1 2 3') });
    expect(parts[0].at('normals').map(([, , z]) => z)).to.deep.equal([0, 0, 0, 1, 1, 1, 0, 0, 0]);
  });

  it('gives corners their normals, and zero where a face has none', async () => {
    const { parts } = await read({ 'a.obj': obj('vn 0 0 1', 'vn 0 1 0', 'f 1//1 2//2 3//-1', 'f 1 2 3') });
    expect(parts[0].at('normals').slice(0, 4)).to.deep.equal([
      [0, 0, 1],
      [0, 1, 0],
      [0, 1, 0],
      [0, 0, 0],
    ]);
  });

  it('reads lines and points, and takes bare vertices for a point cloud', async () => {
    const { parts } = await read({ 'a.obj': obj('l 1 2 3', 'p 3 1') });
    expect(parts.map(({ primitive, indices }) => [primitive, indices].join(' '))).to.deep.equal([
      'lines 0,1,1,2',
      'points 2,0',
    ]);
    expect((await read({ 'a.obj': obj() })).parts[0]).to.include({ primitive: 'points', count: 3 });
  });

  it('reads the colours of vertices, up to 1 or up to 255', async () => {
    for (const color of ['1 0.2 0', '255 51 0']) {
      const { parts } = await read({ 'a.obj': lines(`v 0 0 0 ${color}`, `v 1 0 0 ${color}`) });
      expect(parts[0].at('colors').flat()).to.deep.equal([255, 51, 0, 255, 255, 51, 0, 255]);
    }
  });

  it('keeps Kd on the faces and corners that have no vertex colour', async () => {
    const { parts } = await read({
      'a.obj': obj('v 1 1 0 0 1 0', 'mtllib a.mtl', 'usemtl red', 'f 1 2 3', 'f 2 3 4'),
      'a.mtl': lines('newmtl red', 'Kd 1 0 0'),
    });
    expect(parts.map((part) => [part.material.color, part.at('colors')?.flat()])).to.deep.equal([
      [[1, 0, 0, 1], undefined],
      [
        [1, 1, 1, 1],
        [255, 0, 0, 255, 255, 0, 0, 255, 0, 255, 0, 255],
      ],
    ]);
  });

  it('makes one part for each material, from several files', async () => {
    const { placements, warnings } = await read({
      'a.obj': obj(
        'usemtl b',
        'f 1 2 3',
        'usemtl a',
        'f 1 2 3',
        'usemtl b',
        'f 3 2 1',
        'usemtl c',
        'f 1 2 3',
        'mtllib a.mtl b.mtl',
      ),
      'a.mtl': lines('newmtl a', 'Kd 1 0 0'),
      'b.mtl': lines('newmtl b', 'Kd 0.5'),
    });
    expect(placements.map(({ part }) => [part.count, part.material.color])).to.deep.equal([
      [2, [0.5, 0.5, 0.5, 1]],
      [1, [1, 0, 0, 1]],
      [1, undefined],
    ]);
    expect(warnings.join()).to.match(/"c" is not defined/);
  });

  it('lets d win over Tr, and distrusts a lone Tr 1', async () => {
    const opacityOf = async (...statements) => (await read(withMaterial(...statements))).parts[0].material.color[3];
    expect(await opacityOf('d 0.75', 'Tr 0.5')).to.equal(0.75);
    expect(await opacityOf('Tr 0.5', 'd 0.75')).to.equal(0.75);
    expect(await opacityOf('Tr 0.25')).to.equal(0.75);
    expect(await opacityOf('Tr 1')).to.equal(1);
  });

  it("applies a texture's options", async () => {
    const { parts, textures } = await read({
      ...withMaterial('Kd 0 0 0', 'map_Kd -s 2 2 1 -clamp on -o 0.25 maps\\1 a.png'),
      'maps/1 a.png': 'image',
    });
    expectNear(parts[0].at('coords')[0], [1.25, 0.5]);
    expect(parts[0].material).to.deep.include({ texture: 0, color: [1, 1, 1, 1] });
    expect(textures[0].wrap).to.deep.equal(['clamp-to-edge', 'clamp-to-edge']);
  });

  it("finds a texture beside the file when its path is another machine's, in another case", async () => {
    const { textures, sideFiles } = await read({ ...withMaterial('map_Kd C:\\art\\WOOD.JPG'), 'wood.jpg': 'image' });
    expect(`${textures[0].image}`).to.equal('image');
    expect(sideFiles).to.include(textures[0].name);
  });

  it('decodes TGA and BMP, and joins a colour map with an alpha map', async () => {
    const tga = bytes(pack('Uint16', [0, 2, 0, 0, 0, 0, 2, 1, 24]), Buffer.of(3, 2, 1, 6, 5, 4));
    const bmp = bytes(
      'BM',
      pack('Uint32', [62, 0, 54, 40, 2, 1, 0x180001, 0, 8, 0, 0, 0, 0]),
      Buffer.of(9, 9, 9, 200, 200, 200, 0, 0),
    );
    const pixelsOf = async (...maps) => {
      const { textures } = await read({ ...withMaterial(...maps), 'a.tga': tga, 'b.bmp': bmp });
      return [...(await sharp(textures[0].image).raw().toBuffer())];
    };
    expect(await pixelsOf('map_Kd a.tga')).to.deep.equal([1, 2, 3, 255, 4, 5, 6, 255]);
    expect(await pixelsOf('map_Kd a.tga', 'map_d b.bmp')).to.deep.equal([1, 2, 3, 9, 4, 5, 6, 200]);
    expect(await pixelsOf('map_d b.bmp')).to.deep.equal([255, 255, 255, 9, 255, 255, 255, 200]);
    await expectRefusal({ ...withMaterial('map_Kd a.tga'), 'a.tga': 'text' }, /a\.tga: the image cannot be decoded/);
  });

  it('refuses what is missing or out of range', async () => {
    await expectRefusal({ 'a.obj': obj('mtllib gone.mtl', 'f 1 2 3') }, /material file "gone.mtl" is missing/);
    await expectRefusal(withMaterial('map_Kd gone.png'), /a b\.mtl: its texture "gone.png" is missing/);
    await expectRefusal({ 'a.obj': obj('f 1 2 4') }, /a\.obj:4: index 4 is out of range: there are 3 vertices/);
    await expectRefusal({ 'a.obj': obj('f 0 1 2') }, /index 0 is out of range/);
    await expectRefusal({ 'a.obj': `${obj()}f 1 2` }, /cut off/);
    await expectRefusal({ 'a.obj': lines('v 1 2', 'v 1 2 3') }, /a\.obj:1: the line has too few numbers/);
    await expectRefusal({ 'a.obj': '<html>Not found</html>' }, /not an OBJ model/);
  });
});
