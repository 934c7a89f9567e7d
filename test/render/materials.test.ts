// glTF's metallic-roughness materials, from the file to the pixels.
import { join } from 'node:path';
import { Document, NodeIO } from '@gltf-transform/core';
import { expect } from 'chai';
import sharp from 'sharp';
import { readModelFile } from '../../formats/index.ts';
import { folderWith } from '../support/folder.ts';
import { useRig } from './rig.ts';

describe('metallic-roughness materials', () => {
  const rig = useRig();

  /** The middle pixel of a grey square that faces the eye. `setUp` gets its material, and a maker of plain textures. */
  async function shade(setUp) {
    const document = new Document();
    const buffer = document.createBuffer();
    const accessor = (type, values) =>
      document.createAccessor('', buffer).setType(type).setArray(Float32Array.from(values));
    const plain = async (r, g, b) => {
      const png = await sharp({ create: { width: 2, height: 2, channels: 3, background: { r, g, b } } })
        .png()
        .toBuffer();
      return document.createTexture().setImage(png).setMimeType('image/png');
    };
    const material = document.createMaterial().setBaseColorFactor([0.5, 0.5, 0.5, 1]).setMetallicFactor(0);
    await setUp(material, plain);
    const primitive = document.createPrimitive().setMode(5).setMaterial(material);
    primitive.setAttribute('POSITION', accessor('VEC3', [-1, -1, -2, 1, -1, -2, -1, 1, -2, 1, 1, -2]));
    primitive.setAttribute('TEXCOORD_0', accessor('VEC2', [0, 1, 1, 1, 0, 0, 1, 0]));
    document.createScene().addChild(document.createNode().setMesh(document.createMesh().addPrimitive(primitive)));
    const path = join(folderWith(), 'square.glb');
    await new NodeIO().write(path, document);
    const read = (sink) => readModelFile(path, sink);
    const item = await rig.surface(read, { unlit: false, texture: undefined, color: [0.73, 0.73, 0.73, 1] });
    const job = rig.job([item]);
    job.renderList.surfaces = [{ ...item, asset: await rig.blobs.build(read) }];
    const { color } = (await rig.renderer.draw(job)).tile;
    return Array.from(color.subarray(4 * (16 * 32 + 16)).subarray(0, 3), (value) => value / 65535);
  }

  it('turn to the light, above and to the left, as a normal map says', async () => {
    const bent = async (x, y) =>
      (await shade(async (m, plain) => m.setNormalTexture(await plain(128 + x, 128 + y, 230))))[0];
    expect(await bent(0, 76)).to.be.above((await bent(0, -76)) + 0.1);
    expect(await bent(-76, 0)).to.be.above((await bent(76, 0)) + 0.1);
  });

  it('glow where occlusion has taken all other light', async () => {
    const color = await shade(async (material, plain) => {
      material.setOcclusionTexture(await plain(0, 255, 255));
      material.setEmissiveFactor([1, 1, 0]).setEmissiveTexture(await plain(204, 0, 255));
    });
    color.forEach((value, channel) => expect(value).to.be.closeTo([0.8, 0, 0][channel], 0.01));
  });

  it('mirror the dark floor where the map says that they are smooth metal', async () => {
    const facingDown = (blue) =>
      shade(async (material, plain) => {
        material.setNormalTexture(await plain(128, 90, 250));
        material.setMetallicFactor(1).setMetallicRoughnessTexture(await plain(0, 0, blue));
      });
    expect((await facingDown(255))[0]).to.be.below(0.7 * (await facingDown(0))[0]);
  });
});
