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
