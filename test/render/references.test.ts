// Holds lit, textured and shaded pictures against stored ones. After a deliberate change of the look, run it with
// UPDATE_REFERENCES=1, and look at the new files before you commit them.
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { mat4n } from 'wgpu-matrix';
import { torus } from '../support/models.ts';
import { expectSamePicture, readPicture } from '../support/pictures.ts';
import { cube } from './integral.ts';
import { sheet, useRig, viewOf } from './rig.ts';

const [width, height] = [160, 120];
const view = { ...viewOf(), width, height };
const tilted = (x, y, z, angle) => mat4n.rotateX(mat4n.translation([x, y, z]), angle);

describe('reference images', () => {
  const rig = useRig();

  const scenes = {
    async lit() {
      const ring = torus(0.35, 24, 10);
      const colors = Uint8Array.from({ length: (ring.positions.length / 3) * 4 }, (_, i) =>
        i % 4 === 3 ? 255 : i / 4,
      );
      const lit = { unlit: false };
      return [
        await rig.surface(torus(0.3, 160, 48), { ...lit, color: [0.9, 0.5, 0.2, 1], matrix: tilted(-0.8, 0, -3, 0.9) }),
        await rig.surface({ ...ring, colors }, { ...lit, matrix: tilted(0.7, 0.3, -3, -0.5) }),
        await rig.surface(torus(), { ...lit, color: [0.2, 0.5, 1, 0.4], matrix: tilted(0.2, -0.5, -2.6, 0.4) }),
      ];
    },

    async textured() {
      const side = 300;
      const texel = (x, y) => [(255 * x) / side, (255 * y) / side, ((x >> 4) ^ (y >> 4)) & 1 ? 255 : 40, 255];
      const texels = Array.from({ length: side * side }, (_, i) => texel(i % side, Math.floor(i / side)));
      const image = await sharp(Uint8Array.from(texels.flat()), { raw: { width: side, height: side, channels: 4 } })
        .png()
        .toBuffer();
      const floor = (sink) => {
        const pool = sink.pool();
        const { positions, indices } = sheet([-3, -0.8, -1], [6, 0, 0], [0, 2.5, -6]);
        pool.append(positions, { coords: Float32Array.of(-1, 0, 2, 0, -1, 3, 2, 3) });
        const texture = sink.texture('image', image, ['mirror-repeat', 'repeat']);
        const material = { texture, alpha: 'opaque', cutoff: 0.5, unlit: false };
        const part = sink.part({ pool, primitive: 'triangles', material, coords: 'texture' });
        part.append(indices);
        part.place();
      };
      return [await rig.surface(floor, { unlit: false })];
    },

    async shaded() {
      const valueAt = ([x, y, z]) => 1 - 2.2 * Math.hypot(x - 0.5, y - 0.5, z - 0.5) + 0.06 * Math.sin(18 * x);
      const transfer = [0, 0.9].map((opacity, i) => ({ value: 0.2 + i / 10, color: [0.9, 0.8, 0.6], opacity }));
      const { data } = cube({ origin: [-1.5, -1.5, -4], size: 3, side: 48, valueAt });
      return [await rig.volume(data, { transfer, unitDistance: 0.05, shaded: true })];
    },
  };

  for (const [name, itemsOf] of Object.entries(scenes)) {
    it(`match for a ${name} scene`, async () => {
      const picture = await rig.picture(await itemsOf(), { view });
      const onBlack = (i) => [...picture.at(i % width, Math.floor(i / width)).slice(0, 3), 1];
      const values = Array.from({ length: width * height }, (_, i) => onBlack(i)).flat();
      const pixels = Uint8Array.from(values, (value) => Math.round(255 * value));
      const file = fileURLToPath(new URL(`references/${name}.png`, import.meta.url));
      if (process.env.UPDATE_REFERENCES) await sharp(pixels, { raw: { width, height, channels: 4 } }).toFile(file);
      await expectSamePicture({ width, height, pixels }, await readPicture(file), { levels: 3, strayPixels: 4 });
    });
  }
});
