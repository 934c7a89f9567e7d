// Writes the tiny files that the readers' tests open, and looks at what was read.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { InputError } from '../../common/errors.ts';
import { cross, length, subtract } from '../../common/geometry.ts';
import { record } from './recording-sink.ts';

const root = mkdtempSync(join(tmpdir(), 'sortlast readers é-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
let folders = 0;

/** Writes files, given by name, into a new folder, and returns the path of the first. */
export function write(files) {
  const folder = join(root, `${folders++}`);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return join(folder, Object.keys(files)[0]);
}

export const read = (files, options) => record(write(files), options);

/** The files must be refused by a message of one line that starts with a file's path and matches `cause`. */
export async function expectRefusal(files, cause, options) {
  const path = write(files);
  const error = await record(path, options).then(
    () => expect.fail('the file was accepted'),
    (thrown) => thrown,
  );
  if (!(error instanceof InputError)) throw error;
  expect(error.message).to.match(cause).and.not.include('\n');
  expect(error.message.slice(0, dirname(path).length)).to.equal(dirname(path));
}

/** Numbers as bytes. `type` is the end of the name of a `DataView` setter, such as `Float32`. */
export function pack(type, numbers, littleEndian = true) {
  const size = Number(/\d+/.exec(type)[0]) / 8;
  const view = new DataView(new ArrayBuffer(size * numbers.length));
  const convert = type.startsWith('Big') ? BigInt : Number;
  numbers.forEach((number, i) => view[`set${type}`](size * i, convert(number), littleEndian));
  return Buffer.from(view.buffer);
}

export const bytes = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
export const lines = (...parts) => `${parts.flat().join('\n')}\n`;
export const upTo = (length) => Array.from({ length }, (_, i) => i);

export function areaOf(part) {
  const corners = part.at('positions');
  const areas = upTo(part.count).map((i) => {
    const [a, b, c] = corners.slice(3 * i, 3 * i + 3);
    return length(cross(subtract(b, a), subtract(c, a))) / 2;
  });
  return areas.reduce((sum, area) => sum + area, 0);
}

export function expectNear(actual, expected, margin = 1e-6) {
  expect(actual.flat()).to.have.length(expected.flat().length);
  expected.flat().forEach((value, i) => expect(actual.flat()[i], `number ${i}`).to.be.closeTo(value, margin));
}

/** An L of area 3, which a fan from its first corner would not cover. */
export const L_SHAPE = [
  [2, 1, 0],
  [1, 1, 0],
  [1, 2, 0],
  [0, 2, 0],
  [0, 0, 0],
  [2, 0, 0],
];

export const TRIANGLE = [
  [0, 0, 0],
  [1, 0, 0],
  [0, 1, 0],
];
