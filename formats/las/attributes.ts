// What a LAS point record holds besides its position.
import { byteSize, numberAt, type NumberType } from '../io/numbers.ts';
import type { DataArray } from '../types.ts';
import { LAS_RECORD_BYTES, type LasHeader } from './header.ts';

/** Reads a value from the record that starts at `at`. */
type FieldReader = (records: DataView, at: number) => number;

export interface LasAttribute extends DataArray {
  read: FieldReader;
}

/** Where red, green and blue start in each point format that has them. */
export const COLOR_OFFSETS: Partial<Record<number, number>> = { 2: 20, 3: 28, 5: 28, 7: 30, 8: 30, 10: 30 };

const DESCRIPTOR_BYTES = 192;
/** By a descriptor's data type, from 1. Types from 11 on are obsolete pairs and triples of these. */
// prettier-ignore
const EXTRA_TYPES: NumberType[] =
  ['uint8', 'int8', 'uint16', 'int16', 'uint32', 'int32', 'uint64', 'int64', 'float32', 'float64'];
const [HAS_SCALE, HAS_OFFSET] = [1 << 3, 1 << 4];

const field =
  (type: NumberType, offset: number, scale = 1, shift = 0): FieldReader =>
  (records, at) =>
    numberAt(records, at + offset, type, true) * scale + shift;

const bits =
  (offset: number, first: number, count: number): FieldReader =>
  (records, at) =>
    (records.getUint8(at + offset) >> first) & ((1 << count) - 1);

/** Formats 6 and up have wider fields than the older ones. */
function standardFields({ pointFormat, scale, offset }: LasHeader): Record<string, FieldReader> {
  const isNew = pointFormat >= 6;
  return {
    height: field('int32', 8, scale[2], offset[2]),
    intensity: field('uint16', 12),
    return_number: bits(14, 0, isNew ? 4 : 3),
    number_of_returns: isNew ? bits(14, 4, 4) : bits(14, 3, 3),
    classification: isNew ? field('uint8', 16) : bits(15, 0, 5),
    scan_angle: isNew ? field('int16', 18, 0.006) : field('int8', 16),
    user_data: field('uint8', 17),
    point_source_id: field('uint16', isNew ? 20 : 18),
    ...(pointFormat !== 0 && pointFormat !== 2 && { gps_time: field('float64', isNew ? 22 : 20) }),
    ...((pointFormat === 8 || pointFormat === 10) && { nir: field('uint16', 36) }),
  };
}

/** The single numbers that the file itself names and describes. */
function* extraFields({ pointFormat, recordBytes, extraBytes }: LasHeader): Generator<[string, FieldReader]> {
  let offset = LAS_RECORD_BYTES[pointFormat];
  for (let at = 0; extraBytes && at + DESCRIPTOR_BYTES <= extraBytes.length; at += DESCRIPTOR_BYTES) {
    const [code, options] = [extraBytes[at + 2], extraBytes[at + 3]];
    const [type, components] = [EXTRA_TYPES[(code - 1) % 10], Math.ceil(code / 10)];
    // Type 0 is undescribed bytes, and keeps their count in place of the options.
    const size = code === 0 ? options : components * byteSize(type);
    if (offset + size > recordBytes) return;
    if (components === 1) {
      const [name] = extraBytes.toString('utf8', at + 4, at + 36).split('\0');
      const scale = options & HAS_SCALE ? extraBytes.readDoubleLE(at + 112) : 1;
      yield [name, field(type, offset, scale, options & HAS_OFFSET ? extraBytes.readDoubleLE(at + 136) : 0)];
    }
    offset += size;
  }
}

/** Height comes first. */
export const listAttributes = (header: LasHeader): LasAttribute[] =>
  [...Object.entries(standardFields(header)), ...extraFields(header)].map(([name, read]) => {
    return { name, on: 'points', components: 1, read };
  });
