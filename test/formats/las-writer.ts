// Writes small LAS and LAZ files.
import { BitModel, SymbolModel } from '../../formats/las/arithmetic-decoder.ts';
import { bytes, pack } from './files.ts';

const RECORD_BYTES = { 0: 20, 1: 28, 2: 26, 3: 34, 4: 57, 7: 36 };
export const LAS_SCALE = 0.001;
export const LAS_OFFSET = [600_000, 4_000_000, 0];

/** `fields` are [offset, type, numbers]. */
function struct(size, fields) {
  const buffer = Buffer.alloc(size);
  for (const [at, type, values] of fields) buffer.set(type === 'text' ? Buffer.from(values) : pack(type, values), at);
  return buffer;
}

const vlr = (user, id, content) =>
  bytes(
    struct(54, [
      [2, 'text', user],
      [18, 'Uint16', [id, content.length]],
    ]),
    content,
  );

/** A record with these stored coordinates and other fields. */
export const lasRecord = (format, position, fields = [], extraBytes = 0) =>
  struct(RECORD_BYTES[format] + extraBytes, [[0, 'Int32', position], ...fields]);

export const extraBytesVlr = (name, type, scale) =>
  vlr(
    'LASF_Spec',
    4,
    struct(192, [
      [2, 'Uint8', [type, 8]],
      [4, 'text', name],
      [112, 'Float64', [scale]],
    ]),
  );

/** Version 1.4, with the older count left 0. The bounds are those of stored coordinates from 0 to 1,000. */
function header(formatByte, recordBytes, count, vlrs) {
  const bounds = LAS_OFFSET.flatMap((offset) => [offset + 1000 * LAS_SCALE, offset]);
  const head = struct(375, [
    [0, 'text', 'LASF'],
    [24, 'Uint8', [1, 4]],
    [94, 'Uint16', [375]],
    [96, 'Uint32', [375 + bytes(vlrs).length, vlrs.length]],
    [104, 'Uint8', [formatByte]],
    [105, 'Uint16', [recordBytes]],
    [131, 'Float64', [LAS_SCALE, LAS_SCALE, LAS_SCALE, ...LAS_OFFSET, ...bounds]],
    [247, 'BigUint64', [count]],
  ]);
  return bytes(head, vlrs);
}

export const las = (format, records, vlrs = []) =>
  bytes(header(format, records[0].length, records.length, vlrs), records);

/** Encodes [context, value] pairs, each as its difference from the last of its context. A BigInt holds the carries. */
function encodeIntegers(pairs) {
  let [low, interval, length] = [0n, 2 ** 32 - 1, 4];
  function narrow(start, end) {
    low += BigInt(start);
    for (interval = end - start; interval < 2 ** 24; interval *= 256, length++) low <<= 8n;
  }
  const models = {};
  function putSymbol(key, symbols, symbol) {
    const model = (models[key] ??= new SymbolModel(symbols));
    const unit = interval >>> 15;
    narrow(model.cumulative[symbol] * unit, symbol + 1 < symbols ? model.cumulative[symbol + 1] * unit : interval);
    model.record(symbol);
  }
  const [last, zeroOrOne] = [[0, 0], new BitModel()];
  for (const [context, value] of pairs) {
    const difference = value - last[context];
    last[context] = value;
    const width = 32 - Math.clz32(difference > 0 ? difference - 1 : -difference);
    putSymbol(`width ${context}`, 33, width);
    if (width === 0) {
      const split = zeroOrOne.zeroProbability * (interval >>> 13);
      narrow(difference ? split : 0, difference ? interval : split);
      zeroOrOne.record(difference);
      continue;
    }
    const [code, rawBits] = [difference > 0 ? difference - 1 : difference + 2 ** width - 1, Math.max(width - 8, 0)];
    putSymbol(width, 2 ** (width - rawBits), code >> rawBits);
    const [unit, raw] = [interval >>> rawBits, code % 2 ** rawBits];
    narrow(raw * unit, (raw + 1) * unit);
  }
  return Buffer.from(low.toString(16).padStart(2 * length, '0'), 'hex');
}

/**
 * Each chunk is [record, count, data?]. A chunk starts with one plain record, and by default zeros, which decode to points with
 * the same x and y, and a stored z of 0. Without `chunkSize`, the table lists each chunk's count.
 */
export function laz(format, chunks, chunkSize) {
  const items = { 0: [6, 20, 2], 2: [6, 20, 2, 8, 6, 2], 4: [6, 20, 2] }[format];
  const fields = [
    [0, 'Uint16', [2]],
    [12, 'Uint32', [chunkSize ?? 2 ** 32 - 1]],
    [32, 'Uint16', [items.length / 3, ...items]],
  ];
  const compression = vlr('laszip encoded', 22204, struct(34 + 2 * items.length, fields));
  const total = chunks.reduce((sum, [, count]) => sum + count, 0);
  const head = header(format | 0x80, RECORD_BYTES[format], total, [compression]);
  const data = chunks.map(([record, count, rest]) =>
    bytes(record, rest ?? Buffer.alloc(16 + Math.min(8 * count, 4096) + (count >> 3))),
  );
  const entries = chunks.flatMap(([, count], index) => [...(chunkSize ? [] : [[0, count]]), [1, data[index].length]]);
  const table = bytes(pack('Uint32', [0, chunks.length]), encodeIntegers(entries));
  return bytes(head, pack('BigInt64', [head.length + 8 + bytes(data).length]), data, table);
}
