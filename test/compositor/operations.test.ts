import { expect } from 'chai';
import fc from 'fast-check';
import * as compositor from '../../compositor/index.ts';
import { composite, probe } from '../../compositor/execute.ts';
import { anyRect, anyTile, flatten, keyOf, modelOf, pixelsIn, randomTile, tileOf, visible } from './model.ts';

const { anaglyph, average, blend, checkTile, crop, depthOnly, mergeLayered, mergeOpaque, resize, spread, toPicture } =
  compositor;

const KINDS = ['opaque', 'flat', 'layered'];
/** One rounding, and the error of 32-bit floats. */
const ROUNDING = 0.55;

const holds = (...parameters) => fc.assert(fc.property(...parameters), { seed: 7, numRuns: 120 });
const tiles = (...kinds) => fc.array(anyTile(...kinds), { maxLength: 6 });
const fraction = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
const anyBackground = fc.tuple(fraction, fraction, fraction, fc.oneof(fc.constantFrom(0, 1), fraction));
const premultiply = ([r, g, b, a]) => [r * a, g * a, b * a, a].map((value) => value * 65535);

/** A function from a pixel to the surfaces of all these tiles there, those of the last tile first. */
function stack(inputs) {
  const models = inputs.map(modelOf).toReversed();
  return (x, y) => models.flatMap((model) => model.get(keyOf(x, y)) ?? []);
}

function expectSurfaces(tile, kind, rect, surfacesAt) {
  checkTile(tile);
  expect([tile.kind, tile.rect]).to.deep.equal([kind, rect]);
  expect(JSON.stringify([...modelOf(tile)])).to.equal(JSON.stringify([...modelOf(tileOf(kind, rect, surfacesAt))]));
}

function expectClose(actualAt, rect, expectedAt, tolerance) {
  const differs = ([x, y]) => expectedAt(x, y).some((value, k) => !(Math.abs(value - actualAt(x, y)[k]) <= tolerance));
  expect([...pixelsIn(rect)].find(differs), 'the first wrong pixel').to.equal(undefined);
}

function expectColors(tile, rect, colorAt, tolerance = ROUNDING) {
  checkTile(tile);
  expect([tile.kind, tile.rect]).to.deep.equal(['flat', rect]);
  const at = stack([tile]);
  expectClose((x, y) => flatten(at(x, y)), rect, colorAt, tolerance);
}

const checks = {
  mergeOpaque: (inputs, rect) => {
    const at = stack(inputs);
    expectSurfaces(mergeOpaque(inputs, rect), 'opaque', rect, (x, y) => visible(at(x, y)));
  },
  mergeLayered: (inputs, rect) => {
    const at = stack(inputs);
    expectSurfaces(mergeLayered(inputs, rect), 'layered', rect, (x, y) => visible(at(x, y)));
  },
  blend: (inputs, rect) => {
    const at = stack(inputs);
    expectColors(blend(inputs, rect), rect, (x, y) => flatten(at(x, y)));
  },
  toPicture: (inputs, rect, background) => {
    const [at, picture] = [stack(inputs), toPicture(inputs, rect, background)];
    expect(picture.length).to.equal(rect.width * rect.height * 4);
    const straight = ([r, g, b, a]) => (a === 0 ? [0, 0, 0, 0] : [r / a, g / a, b / a, a / 65535].map((v) => v * 255));
    const actualAt = (x, y) => picture.subarray(((y - rect.y) * rect.width + x - rect.x) * 4);
    expectClose(actualAt, rect, (x, y) => straight(flatten(at(x, y), premultiply(background))), ROUNDING);
  },
};

describe('tile operations, against a per-pixel model', () => {
  it('crop keeps what lies in the rectangle', () =>
    holds(anyTile(...KINDS), anyRect, (tile, rect) =>
      expectSurfaces(crop(tile, rect), tile.kind, rect, stack([tile])),
    ));

  it('crop shares the memory of whole rows', () => {
    for (const kind of KINDS) {
      const tile = randomTile(kind, { x: 2, y: 0, width: 9, height: 9 }, 1, 70);
      expect(crop(tile, { x: 0, y: 3, width: 20, height: 2 }).color.buffer).to.equal(tile.color.buffer);
    }
  });

  it('mergeOpaque keeps the least depth, place and colour', () => holds(tiles('opaque'), anyRect, checks.mergeOpaque));

  it('mergeOpaque gives the same depths and places without colours', () =>
    holds(tiles('opaque'), anyRect, (inputs, rect) => {
      const some = inputs.map((tile, index) => (index % 2 ? tile : depthOnly(tile)));
      const merged = mergeOpaque(some, rect);
      checkTile(merged);
      expect(depthOnly(merged)).to.deep.equal(depthOnly(mergeOpaque(inputs, rect)));
    }));

  it('mergeLayered sorts all surfaces', () => holds(tiles('opaque', 'layered'), anyRect, checks.mergeLayered));

  it('blend rounds once', () => holds(tiles(...KINDS), anyRect, checks.blend));

  it('toPicture gives straight alpha', () => holds(tiles(...KINDS), anyRect, anyBackground, checks.toPicture));

  it('all agree on tiles of several chunks', () => {
    const rect = { x: 3, y: 1, width: 211, height: 83 };
    const make = (kinds, percents) => kinds.map((kind, i) => randomTile(kind, { ...rect, x: i * 3 }, i, percents[i]));
    checks.mergeOpaque(make(['opaque', 'opaque', 'opaque'], [60, 100, 3]), rect);
    checks.mergeLayered(make(['layered', 'opaque'], [95, 30]), rect);
    checks.blend(make(['opaque', 'layered', 'flat'], [50, 99, 50]), rect);
    checks.toPicture(make(['flat', 'layered'], [99, 20]), rect, [0.2, 0.4, 0.6, 1]);
  });

  it('spread moves each pixel to the finer grid', () => {
    const pair = (min) => fc.tuple(fc.integer({ min, max: 3 }), fc.integer({ min, max: 3 }));
    holds(anyTile(...KINDS), pair(0), pair(1), anyRect, (tile, offset, stride, rect) => {
      const at = stack([tile]);
      const moved = (x, y) => at((x - offset[0]) / stride[0], (y - offset[1]) / stride[1]);
      expectSurfaces(spread(tile, offset, stride, rect), tile.kind, rect, moved);
    });
  });

  it('average weighs flattened samples', () =>
    holds(tiles(...KINDS), anyRect, (inputs, rect) => {
      const weights = inputs.map((_, i) => (2 * (i + 1)) / (inputs.length * (inputs.length + 1)));
      const samples = inputs.map((tile) => stack([tile]));
      const mean = (x, y) =>
        [0, 1, 2, 3].map((k) => samples.reduce((sum, at, i) => sum + flatten(at(x, y))[k] * weights[i], 0));
      expectColors(average(inputs, weights, rect), rect, mean, 2 * ROUNDING);
    }));

  it('resize is bilinear where it enlarges, and a mean by area where it shrinks', () => {
    const solid = anyRect.filter(({ width, height }) => width * height > 0);
    /** The weights of source pixels for a target pixel, on one axis. */
    function weightsOf(index, sourceSize, targetSize) {
      if (targetSize < sourceSize) {
        const parts = Array.from({ length: sourceSize }, (_, part) => index * sourceSize + part);
        return parts.map((part) => [Math.floor(part / targetSize), 1 / sourceSize]);
      }
      const centre = Math.min(Math.max(((index + 0.5) * sourceSize) / targetSize - 0.5, 0), sourceSize - 1);
      return [0, 1].map((side) => [Math.floor(centre) + side, side ? centre % 1 : 1 - (centre % 1)]);
    }
    holds(anyTile(...KINDS), solid, solid, anyRect, (tile, from, to, rect) => {
      const at = stack([tile]);
      const inside = new Set([...pixelsIn(to)].map(String));
      function filtered(x, y) {
        const sum = [0, 0, 0, 0];
        if (!inside.has(keyOf(x, y))) return sum;
        for (const [i, across] of weightsOf(x - to.x, from.width, to.width)) {
          for (const [j, down] of weightsOf(y - to.y, from.height, to.height)) {
            flatten(at(from.x + i, from.y + j)).forEach((value, k) => (sum[k] += value * across * down));
          }
        }
        return sum;
      }
      expectColors(resize(tile, from, to, rect), rect, filtered, 2 * ROUNDING);
    });
  });

  it('anaglyph takes each component from the eye whose mask has it', () =>
    holds(anyTile(...KINDS), anyTile(...KINDS), anyBackground, anyRect, (left, right, background, rect) => {
      const [first, second] = [left, right].map((tile) => stack([tile]));
      const seen = (eye, x, y) => flatten(eye(x, y), premultiply(background));
      const expected = (x, y) => [seen(first, x, y)[0], 0, seen(second, x, y)[2], 65535];
      expectColors(anaglyph([left, right], [1, 4], background, rect), rect, expected, 2 * ROUNDING);
    }));
});

describe('tasks', () => {
  const rect = { x: 0, y: 0, width: 4, height: 2 };
  const sheet = (kind, depth, place) => tileOf(kind, rect, () => [{ color: [0, 0, 0, 65535], depth, place }]);
  const reading = (...rects) => rects.map((part, task) => ({ task, rect: part }));

  it('read only the named part of each input', () => {
    const task = { kind: 'merge', rect, inputs: reading({ ...rect, width: 1 }, rect) };
    const { place } = composite(task, [sheet('opaque', 1, 7), sheet('opaque', 2, 9)]);
    expect([...place]).to.deep.equal([7, 9, 9, 9, 7, 9, 9, 9]);
  });

  it('refuse to merge a flat tile, or to blend one that has only depth', () => {
    const inputs = reading(rect);
    expect(() => composite({ kind: 'merge', rect, inputs }, [sheet('flat')])).to.throw('no depth');
    expect(() => composite({ kind: 'blend', rect, inputs }, [depthOnly(sheet('opaque', 1, 0))])).to.throw('its depth');
  });

  it('probe the nearest surface, and the point on it', () => {
    const axes = { eye: [0, 0, 5], right: [1, 0, 0], up: [0, 1, 0], forward: [0, 0, -1] };
    const view = { ...axes, window: { left: -1, right: 1, bottom: -0.5, top: 0.5 }, width: 4, height: 2 };
    const task = { kind: 'probe', view, rect: { x: 3, y: 0, width: 1, height: 1 }, inputs: reading(rect, rect, rect) };
    const hit = probe(task, [sheet('opaque', 3, 1), sheet('layered', 2, 8), sheet('opaque', 2, 9)]);
    expect(hit).to.deep.equal({ place: 8, point: [1.5, 0.5, 3] });
    expect(probe(task, [compositor.emptyTile('opaque', rect)])).to.equal(undefined);
  });
});
