// Turns the coordinates that a reader gave into the 32-bit floats that pages store, and finds the range of an array.
import type { ModelAsset } from '../asset.ts';
import { chooseEncoding, encodeSample, PLAIN_ENCODING, type SampleEncoding } from '../sample-encoding.ts';
import { AttributeColumn } from './column.ts';
import type { Scratch } from './scratch.ts';
import type { AttributeColumns, SpooledPart } from './spooled.ts';
import type { SpoolingSink } from './spooling-sink.ts';

const BATCH_ELEMENTS = 1 << 16;

/** A column of pairs of floats or doubles, a batch at a time. Each batch takes the memory of the one before. */
function* readPairs(column: AttributeColumn): Generator<Float32Array | Float64Array> {
  const length = 2 * Math.min(BATCH_ELEMENTS, column.count);
  const batch = column.width === 2 ? new Float32Array(length) : new Float64Array(length);
  for (let first = 0; first < column.count; first += BATCH_ELEMENTS) {
    yield column.read(first * column.width * 4, batch.subarray(0, 2 * (column.count - first)));
  }
}

/** A column of floats, in which `convert` has replaced the first number of each pair. */
function convertColumn(column: AttributeColumn, convert: (value: number) => number, scratch: Scratch): AttributeColumn {
  const converted = new AttributeColumn(scratch, 2);
  for (const pairs of readPairs(column)) {
    const floats = new Float32Array(pairs);
    for (let at = 0; at < pairs.length; at += 2) floats[at] = convert(pairs[at]);
    converted.append(floats);
  }
  return converted;
}

const coordsOwner = ({ corners, pool }: SpooledPart): AttributeColumns => (corners.coords ? corners : pool.attributes);

/**
 * Rewrites the parts' coordinates as floats. An array's values are encoded so that floats can tell them apart, and its
 * fill values become NaN.
 */
export function storeCoords(
  parts: SpooledPart[],
  { chosenArray: name, values: finder }: SpoolingSink,
  scratch: Scratch,
): { scalar: ModelAsset['scalar']; encoding?: SampleEncoding } {
  const valueOwners = new Set(parts.filter(({ header }) => header.coords === 'scalar').map(coordsOwner));
  for (const { coords } of valueOwners) {
    for (const pairs of coords ? readPairs(coords) : []) {
      const values = new Float64Array(pairs.length / 2);
      for (let at = 0; at < values.length; at++) values[at] = pairs[2 * at];
      finder.add(values);
    }
  }
  const { range = [0, 0], coreRange = range, fillValues, extremes } = finder;
  const encoding = chooseEncoding(range, coreRange);
  const isPlain = encoding.offset === PLAIN_ENCODING.offset && encoding.scale === PLAIN_ENCODING.scale;
  const encode = (value: number) => (value < range[0] || value > range[1] ? NaN : encodeSample(value, encoding));

  for (const owner of new Set(parts.map(coordsOwner))) {
    const mustEncode = valueOwners.has(owner) && (!isPlain || fillValues.length > 0);
    if (owner.coords && (mustEncode || owner.coords.width > 2)) {
      owner.coords = convertColumn(owner.coords, mustEncode ? encode : (value) => value, scratch);
    }
  }
  const hasValues = name !== undefined && (valueOwners.size > 0 || extremes.length > 0);
  return { scalar: hasValues ? { name, range, extremes } : undefined, encoding: isPlain ? undefined : encoding };
}
