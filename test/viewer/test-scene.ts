// A small scene of flat shapes, whose pixels and picks can be worked out by hand.
import { join } from 'node:path';
import { folderWith } from '../support/folder.ts';
import { nrrdOf, plyOf, quad } from '../support/models.ts';

export const MARKUP_NAME = '<img src=x onerror="document.title=1">';
export const CAMERA = { position: [0, 0, 4], target: [0, 0, 0], up: [0, 1, 0], fov: 90, orthographic: false };

/** From (-1, -1) to (1, 1). Triangle 0 lies below the rising diagonal, and triangle 1 above it. */
const SQUARE = plyOf(quad([0, 0, 0], [1, 0, 0], [0, 1, 0]));

const cubeOf = (value) => nrrdOf(2, new Uint8Array(8).fill(value, 1));

const square = (name, color, more) => ({ name, model: 'square.ply', color, unlit: true, ...more });

const SCENE = {
  background: [0, 0, 0],
  camera: CAMERA,
  nodes: [
    square('red', [1, 0, 0]),
    square(MARKUP_NAME, [0, 0, 1], { translate: [1.5, 0.5, -1] }),
    {
      name: 'choice',
      switch: 0,
      translate: [-3, 0, 0],
      children: [square('green', [0, 1, 0]), square('yellow', [1, 1, 0])],
    },
    {
      name: 'cloud',
      sequence: ['cloud-0.nrrd', 'cloud-1.nrrd'],
      translate: [-0.5, 2, -1],
      unitDistance: 0.5,
      transfer: [
        { value: 0, color: [1, 1, 1], opacity: 0 },
        { value: 250, color: [1, 1, 1], opacity: 0.8 },
      ],
    },
  ],
};

/** Writes the scene into a new temporary folder. */
export function writeTestScene() {
  const clouds = { 'cloud-0.nrrd': cubeOf(100), 'cloud-1.nrrd': cubeOf(250) };
  const folder = folderWith({ 'set.json': SCENE, 'square.ply': SQUARE, ...clouds });
  return { folder, path: join(folder, 'set.json'), cacheFolder: join(folder, 'cache') };
}

const segment = (index, x, y) => `segment { channel "c${index}" viewport [ ${x} ${y} .5 .5 ] }`;

/** Four displays of 80 by 40 pixels on one GPU. The wall passes through the origin for the camera above. */
export const WALL_CONFIG = `#Equalizer 1.2 ascii
server { config {
  appNode { pipe { ${[0, 1, 2, 3].map((index) => `window { viewport [ 0 0 80 40 ] channel { name "c${index}" } }`).join(' ')} } }
  layout { view {} }
  canvas {
    layout 0
    wall { bottom_left [ -8 -4 -4 ] bottom_right [ 8 -4 -4 ] top_left [ -8 4 -4 ] }
    ${segment(0, 0, 0)} ${segment(1, 0.5, 0)} ${segment(2, 0, 0.5)} ${segment(3, 0.5, 0.5)}
  }
  ${[0, 1, 2, 3].map((index) => `compound { channel ( segment ${index} view 0 ) }`).join(' ')}
} }`;
