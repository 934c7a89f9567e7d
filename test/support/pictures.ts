// A picture is `{ width, height, pixels }` with 8-bit RGBA, as a frame of the library is.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import sharp from 'sharp';

export async function readPicture(file) {
  const { data, info } = await sharp(file).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, pixels: data };
}

export const pixelAt = ({ width, pixels }, x, y) => [...pixels.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];

/** The indices of the pixels that differ by more than `levels` of 255. */
export function differingPixels(a, b, levels = 2) {
  const [first, second, differing] = [a.pixels, b.pixels, new Set()];
  for (let at = 0; at < first.length; at++) if (Math.abs(first[at] - second[at]) > levels) differing.add(at >> 2);
  return [...differing];
}

/** Tiles are rounded, so two levels are allowed. On failure it leaves both pictures and their difference on disk. */
export async function expectSamePicture(actual, expected, { levels = 2, strayPixels = 0, what = 'the picture' } = {}) {
  const { width, height } = expected;
  expect([actual.width, actual.height], `the size of ${what}`).to.deep.equal([width, height]);
  const wrong = differingPixels(actual, expected, levels);
  if (wrong.length <= strayPixels) return;
  const marked = Uint8Array.from(actual.pixels);
  for (const pixel of wrong) marked.set([255, 0, 255, 255], pixel * 4);
  const folder = mkdtempSync(join(tmpdir(), 'sortlast-wrong-'));
  for (const [name, pixels] of Object.entries({ actual: actual.pixels, expected: expected.pixels, marked })) {
    await sharp(pixels, { raw: { width, height, channels: 4 } }).toFile(join(folder, `${name}.png`));
  }
  expect.fail(`${what} has ${wrong.length} wrong pixels; see ${folder}`);
}
