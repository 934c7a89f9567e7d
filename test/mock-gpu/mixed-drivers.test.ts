// Needs Mesa's llvmpipe, and the SwiftShader of Debian's chromium-common.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import sharp from 'sharp';
import { succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { plyOf, quad } from '../support/models.ts';
import { differingPixels } from '../support/pictures.ts';

const BACKENDS = ['vulkan', 'opengles'];
const SWIFTSHADER = {
  SORTLAST_DRIVER: '/usr/lib/chromium',
  VK_DRIVER_FILES: '/usr/lib/chromium/vk_swiftshader_icd.json',
};
const [WIDTH, HEIGHT] = [320, 200];

/** Each node is this host, with a launch command that chooses its driver. */
function mixedConfig(cache) {
  const nodes = BACKENDS.map((backend, index) => {
    const launch = `attributes { launch_command "env XDG_CACHE_HOME=${cache} SORTLAST_BACKEND=${backend} %c" }`;
    return `node { host "127.0.0.1" ${launch} pipe { window { channel { name "c${index}" } } } }`;
  });
  return `#Equalizer 1.2 ascii\nserver { config { ${nodes.join('\n')}\ncompound { channel "c0" wall {} } } }`;
}

describe('a cluster of SwiftShader and llvmpipe', () => {
  it("gives one worker's picture of a transparent sheet that lies where an even cut would", async () => {
    // Three sheets cross at the centre, so one of them lies in the middle plane of whichever axis is cut.
    const [X, Y, Z] = [
      [1, 0, 0],
      [0, 1, 0],
      [0, 0, 1],
    ];
    const cwd = folderWith({
      'red.ply': plyOf(quad([0, 0, 0], Y, Z)),
      'lime.ply': plyOf(quad([0, 0, 0], X, Z)),
      'blue.ply': plyOf(quad([0, 0, 0], X, Y)),
      'scene.json': {
        nodes: ['red', 'lime', 'blue'].map((color) => ({ model: `${color}.ply`, color, opacity: 0.5 })),
        camera: { position: [3.3, 2.1, 1.7], target: [0, 0, 0] },
      },
      'mixed.eqc': mixedConfig(folderWith()),
    });
    async function render(name, ...options) {
      const output = ['--size', `${WIDTH}x${HEIGHT}`, '--out', `${name}.png`, '--stats', `${name}.json`];
      const cluster = ['--config', 'mixed.eqc', '--transparency', 'channels', ...options];
      await succeed(['render', 'scene.json', ...output, ...cluster], {
        cwd,
        env: { ...SWIFTSHADER, XDG_CACHE_HOME: cwd },
      });
      return {
        pixels: await sharp(join(cwd, `${name}.png`))
          .ensureAlpha()
          .raw()
          .toBuffer(),
      };
    }
    const mixed = await render('mixed');
    const alike = await render('alike', '--local', '--transparency', 'serial');

    const adapters = JSON.parse(readFileSync(join(cwd, 'mixed.json'), 'utf8')).workers.map(({ adapter }) => adapter);
    expect(adapters.join()).to.match(/swiftshader.*llvmpipe/i);
    expect(alike.pixels.filter((level, index) => index % 4 === 1 && level > 60).length).to.be.above(2000);
    expect(differingPixels(mixed, alike).length).to.be.at.most((WIDTH * HEIGHT) / 5000);
  });
});
