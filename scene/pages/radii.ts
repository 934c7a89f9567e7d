// Gives the vertices of points and lines a radius from an array. A reader hands over one array at a time, so the file
// is read a second time for this one, and its values take the place of the normals; see `page-constants.ts`.
import { decodeSample, PLAIN_ENCODING } from '../sample-encoding.ts';
import { AttributeColumn } from './column.ts';
import { storeCoords } from './coords.ts';
import { chooseRowLayout, expandBatches } from './expand.ts';
import type { Scratch } from './scratch.ts';
import { asFloats } from './soup.ts';
import type { SpooledPart } from './spooled.ts';
import type { SpoolingSink } from './spooling-sink.ts';

const pointsAndLines = ({ parts }: SpoolingSink): SpooledPart[] =>
  parts.filter(({ header, count }) => header.primitive !== 'triangles' && count > 0);

/** A value that is negative or missing gives the radius 0. */
function copyRadii(source: SpooledPart, target: SpooledPart, decode: (stored: number) => number, scratch: Scratch) {
  const layout = chooseRowLayout(source);
  const { corners, stride, coords } = layout;
  const column = new AttributeColumn(scratch, 1);
  let radiusMax = 0;
  for (const { rows, ids } of coords > 0 ? expandBatches(source, layout) : []) {
    if (ids.length === 0) continue;
    const [values, firstCorner] = [asFloats(rows), column.count];
    const radii = new Float32Array((ids[ids.length - 1] + 1) * corners - firstCorner);
    for (let row = 0; row < ids.length * corners; row++) {
      const radius = Math.fround(decode(values[row * stride + coords]));
      if (!(radius > 0 && radius < Infinity)) continue;
      radii[ids[Math.floor(row / corners)] * corners + (row % corners) - firstCorner] = radius;
      radiusMax = Math.max(radiusMax, radius);
    }
    column.append(new Uint32Array(radii.buffer).map((bits) => bits >>> 1));
  }
  column.append(new Uint32Array(target.count * corners - column.count));
  [target.corners.normals, target.radiusMax] = [column, radiusMax];
}

/** `source` has read the same file as `target`, with the array of radii chosen. */
export function addRadii(target: SpoolingSink, source: SpoolingSink, scratch: Scratch): void {
  const sources = pointsAndLines(source);
  const { encoding = PLAIN_ENCODING } = storeCoords(sources, source, scratch);
  pointsAndLines(target).forEach((part, index) => {
    copyRadii(sources[index], part, (stored) => decodeSample(stored, encoding), scratch);
  });
}
