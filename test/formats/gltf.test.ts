import { Document, NodeIO } from '@gltf-transform/core';
import { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import { expect } from 'chai';
import draco from 'draco3dgltf';
import { MeshoptEncoder } from 'meshoptimizer';
import sharp from 'sharp';
import { transformPoint } from '../../common/geometry.ts';
import { areaOf, expectNear, expectRefusal, L_SHAPE, pack, read, TRIANGLE, upTo } from './files.ts';
import { glb, gltf } from './writers.ts';

const open = (json, sideFiles) => read({ 'a.gltf': JSON.stringify(json), ...sideFiles });
const refuse = (json, cause) => expectRefusal({ 'a.gltf': JSON.stringify(json) }, cause);
const meshOf = (primitive, attributes) => [
  { primitives: [{ attributes: { POSITION: 0, ...attributes }, ...primitive }] },
];
const placesOf = ({ placements }, point) => placements.map(({ matrix }) => transformPoint(matrix, point));
const QUARTER_TURN = [0, 0, Math.SQRT1_2, Math.SQRT1_2];

const textured = (uri, info) =>
  gltf(
    {
      extensionsUsed: ['KHR_texture_transform'],
      meshes: meshOf({ material: 0 }, { TEXCOORD_1: 1 }),
      materials: [
        { pbrMetallicRoughness: { baseColorTexture: { index: 0, texCoord: 1, ...info } }, normalTexture: { index: 1 } },
      ],
      textures: [{ source: 0, sampler: 0 }, { source: 1 }],
      samplers: [{ wrapS: 33071, wrapT: 33648 }],
      images: [{ uri }, { uri: 'never needed.png' }],
    },
    [
      ['Float32', TRIANGLE],
      [
        'Uint16',
        [
          [0, 0],
          [65535, 0],
          [0, 65535],
        ],
        { normalized: true },
      ],
    ],
  );

describe('glTF', () => {
  it('stores a mesh once, and places it for each node in scene order', async () => {
    const nodes = [
      { translation: [6378137.001, 0, 0], rotation: QUARTER_TURN, scale: [2, 2, 2], children: [2, 1] },
      { mesh: 0 },
      { mesh: 0, matrix: [1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
    ];
    const result = await read({ 'a.glb': glb(gltf({ nodes })) });
    expect(result.parts).to.have.length(1);
    expectNear(placesOf(result, [1, 0, 0]), [
      [6378135.001, 2, 10],
      [6378137.001, 2, 0],
    ]);
  });

  it('reads EXT_mesh_gpu_instancing', async () => {
    const extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 1, ROTATION: 2 } } };
    const json = { extensionsUsed: Object.keys(extensions), nodes: [{ mesh: 0, scale: [2, 2, 2], extensions }] };
    const accessors = [
      ['Float32', TRIANGLE],
      [
        'Float32',
        [
          [1, 0, 0],
          [0, 0, 3],
        ],
      ],
      ['Float32', [[0, 0, 0, 1], QUARTER_TURN]],
    ];
    expectNear(placesOf(await open(gltf(json, accessors)), [1, 0, 0]), [
      [4, 0, 0],
      [0, 2, 6],
    ]);
  });

  it('reads every mode of primitive', async () => {
    const primitives = upTo(7).map((mode) => ({ attributes: { POSITION: 0 }, mode }));
    const { parts } = await open(gltf({ meshes: [{ primitives }] }, [['Float32', L_SHAPE.slice(0, 4)]]));
    expect(parts.map(({ primitive, indices }) => [primitive, indices.join('')].join(' '))).to.deep.equal([
      'points 0123',
      'lines 0123',
      'lines 01122330',
      'lines 011223',
      'triangles 012',
      'triangles 012132',
      'triangles 012023',
    ]);
    expect(new Set(parts.map(({ pool }) => pool)).size).to.equal(1);
  });

  it('turns linear factors and vertex colours into display values', async () => {
    const material = {
      pbrMetallicRoughness: { baseColorFactor: [0.2140411, 1, 0, 0.5] },
      alphaMode: 'MASK',
      alphaCutoff: 0.25,
      extensions: { KHR_materials_unlit: {} },
    };
    const json = {
      extensionsUsed: ['KHR_materials_unlit'],
      materials: [material],
      meshes: meshOf({ material: 0 }, { COLOR_0: 1 }),
    };
    const colors = ['Uint8', upTo(3).map(() => [55, 255, 0, 55]), { normalized: true }];
    const [part] = (await open(gltf(json, [['Float32', TRIANGLE], colors]))).parts;
    expectNear(part.material.color, [0.5, 1, 0, 0.5]);
    expect(part.material).to.include({ alpha: 'mask', cutoff: 0.25, unlit: true });
    expect(part.at('colors')[0]).to.deep.equal([128, 255, 0, 55]);
  });

  it('transforms texture coordinates, and needs only the base colour image', async () => {
    const extensions = { KHR_texture_transform: { offset: [0, 1], rotation: Math.PI / 2, scale: [0.5, 0.25] } };
    const { parts, textures } = await open(textured('a%20b.png', { extensions }), { 'a b.png': 'image' });
    expectNear(parts[0].at('coords'), [
      [0, 1],
      [0, 0.5],
      [0.25, 1],
    ]);
    expect([`${textures[0].image}`, ...textures[0].wrap]).to.deep.equal(['image', 'clamp-to-edge', 'mirror-repeat']);
    expect(`${(await open(textured('data:image/png;base64,aW1hZ2U='))).textures[0].image}`).to.equal('image');
  });

  it('applies sparse accessors and the default weights of morph targets', async () => {
    const sparse = { count: 1, indices: { bufferView: 1, componentType: 5121 }, values: { bufferView: 2 } };
    const json = gltf({ meshes: [{ ...meshOf({ targets: [{ POSITION: 3 }] })[0], weights: [0.5] }] }, [
      ['Float32', TRIANGLE],
      ['Uint8', [2]],
      ['Float32', [[0, 0, 8]]],
    ]);
    json.accessors.push({ componentType: 5126, count: 3, type: 'VEC3', sparse });
    expect((await open(json)).parts[0].at('positions')).to.deep.equal([
      [0, 0, 0],
      [1, 0, 0],
      [0, 1, 4],
    ]);
  });

  it('gives each node the pose of its own morph weights', async () => {
    const meshes = [{ ...meshOf({ targets: [{ POSITION: 1 }] })[0], weights: [0.5] }];
    const nodes = [{ mesh: 0, weights: [2] }, { mesh: 0 }, { mesh: 0, weights: [2] }];
    const lift = ['Float32', TRIANGLE.map(() => [0, 0, 1])];
    const { parts, placements } = await open(
      gltf({ meshes, nodes, scenes: [{ nodes: upTo(3) }] }, [['Float32', TRIANGLE], lift]),
    );
    expect(placements.map(({ part }) => part.at('positions')[0][2])).to.deep.equal([2, 0.5, 2]);
    expect(parts).to.have.length(2);
  });

  it('makes a material single-sided unless it says otherwise', async () => {
    const primitives = [0, 1, undefined].map((material) => ({ attributes: { POSITION: 0 }, material }));
    const { parts } = await open(gltf({ meshes: [{ primitives }], materials: [{}, { doubleSided: true }] }));
    expect(parts.map(({ material }) => Boolean(material.singleSided))).to.deep.equal([true, false, false]);
  });

  it('keeps nearest filtering, and ignores a colour profile', async () => {
    const create = { width: 1, height: 1, channels: 3, background: 'rgb(200, 30, 20)' };
    const image = await sharp({ create }).withIccProfile('p3').png().toBuffer();
    const { textures } = await open({ ...textured('a.png'), samplers: [{ magFilter: 9728 }] }, { 'a.png': image });
    const stored = await sharp(image, { ignoreIcc: true }).raw().toBuffer();
    expect([...stored]).not.to.deep.equal([200, 30, 20]);
    expect(await sharp(textures[0].image).raw().toBuffer()).to.deep.equal(stored);
    expect(textures[0].filter).to.equal('nearest');
  });

  it('takes the fallback of a KTX2 texture, and warns if there is none', async () => {
    const withKtx2 = (source) => ({
      ...textured('a.png'),
      extensionsUsed: ['KHR_texture_basisu'],
      images: [{ uri: 'a.png' }, { uri: 'a.ktx2' }],
      textures: [{ source, extensions: { KHR_texture_basisu: { source: 1 } } }, { source: 0 }],
    });
    const files = { 'a.png': 'fallback', 'a.ktx2': 'compressed' };
    expect((await open(withKtx2(0), files)).textures.map(({ image }) => String(image))).to.deep.equal(['fallback']);
    const { textures, warnings } = await open(withKtx2(undefined), files);
    expect([textures.length, warnings.length]).to.deep.equal([0, 1]);
  });

  it('refuses at once more instances than the limit, and long accessors with no data', async () => {
    const instanced = (count, nodeCount) => {
      const node = { mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION: 1 } } } };
      const json = gltf({ extensionsUsed: ['EXT_mesh_gpu_instancing'], scenes: [{ nodes: upTo(nodeCount) }] });
      const accessors = [...json.accessors, { componentType: 5126, type: 'VEC3', count }];
      return { ...json, accessors, nodes: Array(nodeCount).fill(node) };
    };
    await refuse(instanced(50e6, 1), /accessors\[1\] claims 50000000 elements/);
    await refuse(instanced(1e6, 50), /instances or more, and the most is 5000000/);
  });

  it('poses a skinned mesh by its joints, and not by its node', async () => {
    const nodes = [{ mesh: 0, skin: 0, scale: [9, 9, 9] }, { translation: [0, 0, 4] }, { rotation: QUARTER_TURN }];
    const json = { nodes, skins: [{ joints: [1, 2] }], meshes: meshOf({}, { JOINTS_0: 1, WEIGHTS_0: 2 }) };
    const weights = [
      [1, 0, 0, 0],
      [0, 1, 0, 0],
      [0.5, 0.5, 0, 0],
    ];
    const result = await open(
      gltf(json, [
        ['Float32', TRIANGLE],
        ['Uint8', upTo(3).map(() => [0, 1, 0, 0])],
        ['Float32', weights],
      ]),
    );
    expectNear(result.parts[0].at('positions'), [
      [0, 0, 4],
      [0, 1, 0],
      [-0.5, 0.5, 2],
    ]);
    expectNear(placesOf(result, [1, 0, 0]), [1, 0, 0]);
  });

  for (const Compression of [KHRDracoMeshCompression, EXTMeshoptCompression]) {
    it(`decodes ${Compression.EXTENSION_NAME}`, async () => {
      const document = new Document();
      const buffer = document.createBuffer();
      const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
      const primitive = document.createPrimitive().setIndices(accessor('SCALAR', Uint16Array.of(3, 4, 5, 1, 2, 3)));
      primitive.setAttribute('POSITION', accessor('VEC3', Float32Array.from(L_SHAPE.flat())));
      document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
      document.createExtension(Compression).setRequired(true);
      await MeshoptEncoder.ready;
      const encoders = { 'draco3d.encoder': await draco.createEncoderModule(), 'meshopt.encoder': MeshoptEncoder };
      const file = await new NodeIO()
        .registerExtensions([Compression])
        .registerDependencies(encoders)
        .writeBinary(document);
      expect(areaOf((await read({ 'a.glb': file })).parts[0])).to.be.closeTo(2.5, 1e-3);
    });
  }

  it('refuses broken references and sizes', async () => {
    await refuse(
      gltf({ meshes: meshOf({ indices: 1 }) }, [
        ['Float32', TRIANGLE],
        ['Uint8', [0, 1, 3]],
      ]),
      /meshes\[0\]: index 3 is out of range/,
    );
    await refuse(gltf({ nodes: [{ mesh: 1 }] }), /nodes\[0\]: index 1 is out of range: there are 1 meshes/);
    await refuse(gltf({}, [['Float32', TRIANGLE, { count: 4e9 }]]), /accessors\[0\] claims 4000000000 elements/);
    await refuse(gltf({ extensionsRequired: ['ACME_magic'] }), /ACME_magic/);
    await refuse(gltf({ asset: { version: '1.0' } }), /export it as glTF 2.0/);
    await expectRefusal({ 'a.glb': glb(gltf()).subarray(0, -4) }, /cut off/);
  });

  it('refuses cycles and deep nesting', async () => {
    await refuse(gltf({ nodes: [{ children: [1] }, { children: [0] }] }), /its own ancestor/);
    const nodes = [...upTo(1000).map((i) => ({ children: [i + 1] })), { mesh: 0 }];
    await refuse(gltf({ nodes }), /nested more than 1000 deep/);
  });

  it('refuses a side file that is missing or short', async () => {
    const json = gltf({ buffers: [{ uri: 'a.bin', byteLength: 36 }] });
    await refuse(json, /buffer "a.bin" is missing/);
    await expectRefusal({ 'a.gltf': JSON.stringify(json), 'a.bin': pack('Float32', [1, 2]) }, /cut off at 8/);
    await refuse(textured('gone.png'), /texture "gone.png" is missing/);
  });
});
