// Stands in for a GPU. Its tiles are real, and say in their pixels what has gone into them.
//
// At each pixel one opaque draw is in front: the one whose range holds that pixel's number. It has the frame in its red
// and the scene's version in its green. Each transparent draw adds blue in proportion to its range, but only if it was
// given the depth of that front surface. So a pixel is right just if every draw of its own frame is in it once.
import { UNIFORM_CUBE } from '../../compounds/check/dry-run.ts';
import { flatTile, layeredTile, opaqueTile, toDepths } from '../../compositor/index.ts';

export const SIZE = [2, 24];
const BLUE = 200;
const [GLASS, FRONT, HIDDEN] = [1, 2, 3];

/** From inside this scene, every draw can touch every pixel. */
export const COST_MODEL = { ...UNIFORM_CUBE, extent: () => UNIFORM_CUBE.bounds };
export const CAMERA = { position: [0.1, 0.2, 0.3], target: [0, 0, -1], up: [0, 1, 0], fov: 50, orthographic: false };

export const expectedPixel = (frame, sceneVersion) => [frame, sceneVersion, BLUE, 255];

export function drawSymbolically({ stamp, task }, occluder) {
  const { rect, range, content, layered } = task;
  const color = new Float32Array(4 * rect.width * rect.height);
  const depth = new Float32Array(rect.width * rect.height).fill(GLASS);
  const behind = occluder && toDepths(occluder, rect);
  for (let pixel = 0; pixel < depth.length; pixel++) {
    const [column, row] = [rect.x + (pixel % rect.width), rect.y + Math.floor(pixel / rect.width)];
    const number = ((row * SIZE[0] + column) * 0.618) % 1;
    if (content !== 'transparent') {
      const isFront = number >= range[0] && number < range[1];
      color.set(isFront ? [stamp.frame / 255, stamp.sceneVersion / 255, 0, 1] : [1, 1, 0, 1], 4 * pixel);
      depth[pixel] = isFront ? FRONT : HIDDEN;
    }
    if (content === 'all' || layered || behind?.[pixel] === FRONT)
      color[4 * pixel + 2] = ((range[1] - range[0]) * BLUE) / 255;
  }
  return (layered ? layeredTile : content === 'opaque' ? opaqueTile : flatTile)({ rect, color, depth });
}
