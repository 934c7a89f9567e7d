// XDMF's <DataItem>: numbers in the XML itself, in a binary file or in an HDF5 file, and selections from those.
import { InputError } from '../../common/errors.ts';
import { errorAt, quote, type FilePosition } from '../io/byte-reader.ts';
import { gatherTuples, interleave, product, rawArray, readWhole, sliceArray } from '../io/file-array.ts';
import type { FileArray, RawLayout, ShapedArray } from '../io/file-array.ts';
import { allocateLike, textNumbers, type NumberArray, type NumberType } from '../io/numbers.ts';
import type { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import type { XmlElement } from '../io/xml-tree.ts';
import { DEPTH_MAX, keyword, type XdmfDocument } from './document.ts';

/** Where an item's numbers are, as plain JSON. `shape` is what the XML says, and may be empty. */
export type DataItem = { shape: number[] } & (
  | { kind: 'text'; position: FilePosition; type: NumberType }
  | { kind: 'binary'; layout: RawLayout }
  | { kind: 'hdf'; path: string; dataset: string }
  | { kind: 'hyperslab'; source: DataItem; start: number[]; stride: number[]; count: number[] }
  | { kind: 'join'; columns: DataItem[]; width: number }
);

/** A variant that is not read. An attribute that has one is left out with a warning. */
export class UnreadItemError extends InputError {}

export function parseCounts(element: XmlElement, text = ''): number[] {
  const counts = text.split(/\s+/).filter(Boolean).map(Number);
  if (counts.every((count) => Number.isSafeInteger(count) && count >= 0)) return counts;
  throw errorAt(element.position, `expected counts, but found ${quote(text)}`);
}

/** The number types whose names fix their size. */
const IMPLIED_BYTES = new Map(Object.entries({ char: 1, uchar: 1, short: 2, ushort: 2, double: 8 }));

function parseNumberType(element: XmlElement): NumberType {
  const name = keyword(element, 'numbertype', 'datatype', 'type') ?? 'float';
  const bytes = IMPLIED_BYTES.get(name) ?? Number(element.attributes.precision ?? 4);
  const kind = /^(float|double|uniform)$/.test(name) ? 'float' : /^(u?)(int|char|short)$/.exec(name)?.[1].concat('int');
  if (kind && (kind === 'float' ? [4, 8] : [1, 2, 4, 8]).includes(bytes)) return `${kind}${8 * bytes}` as NumberType;
  throw new UnreadItemError(
    errorAt(element.position, `the number type ${quote(name)} of ${bytes} bytes is not read`).message,
  );
}

function hyperslab(
  element: XmlElement,
  source: DataItem,
  shape: number[],
  [start, stride, count]: number[][],
): DataItem {
  const isWhole = [start, stride, count].every(
    (list) => list?.length === count?.length && list?.every(Number.isSafeInteger),
  );
  if (isWhole && count?.length > 0 && stride.every((step) => step > 0))
    return { kind: 'hyperslab', shape, source, start, stride, count };
  throw errorAt(element.position, 'a hyperslab needs a start, a stride above 0 and a count on each axis');
}

async function describeStored(document: XdmfDocument, element: XmlElement, shape: number[]): Promise<DataItem> {
  const { position, textOffset } = element;
  const format = keyword(element, 'format') ?? 'xml';
  if (format === 'xml') {
    if (shape.length === 0) throw errorAt(position, 'a <DataItem> has no Dimensions');
    return {
      kind: 'text',
      shape,
      position: { ...position, offset: textOffset ?? position.offset },
      type: parseNumberType(element),
    };
  }
  const text = await document.text(element);
  const findFile = (name: string) => document.sideFiles.require(name.trim(), 'data file', position.path);
  if (format === 'binary' && (keyword(element, 'compression') ?? 'raw') === 'raw') {
    const [offset = 0] = parseCounts(element, element.attributes.seek);
    const layout = {
      path: findFile(text),
      offset,
      type: parseNumberType(element),
      littleEndian: keyword(element, 'endian') !== 'big',
    };
    return { kind: 'binary', shape, layout };
  }
  if (format !== 'hdf') {
    throw new UnreadItemError(
      errorAt(position, `the format ${quote(format)} is not read, or not with compression`).message,
    );
  }
  // FILE:/DATASET, and perhaps |start:stride:count:shape. A file's name may start with a drive letter.
  const [, file, dataset, selection] = /^((?:[a-z]:[\\/](?=.*:))?[^:|]+):([^|]+)(?:\|(.*))?$/is.exec(text) ?? [];
  if (file === undefined) throw errorAt(position, `expected FILE:/DATASET, but found ${quote(text)}`);
  const item: DataItem = { kind: 'hdf', shape, path: findFile(file), dataset: dataset.trim() };
  if (selection === undefined) return item;
  const lists = selection.split(':').map((list) => parseCounts(element, list));
  return hyperslab(element, { ...item, shape: lists[3] ?? [] }, shape, lists);
}

export async function describeItem(document: XdmfDocument, element: XmlElement, depth = 0): Promise<DataItem> {
  if (depth > DEPTH_MAX) throw errorAt(element.position, 'includes or references form a cycle');
  const shape = parseCounts(element, element.attributes.dimensions);
  const kind =
    keyword(element, 'itemtype') ?? /^(hyperslab|function)$/.exec(keyword(element, 'type') ?? '')?.[0] ?? 'uniform';
  if (kind === 'uniform') return describeStored(document, element, shape);
  const parts: DataItem[] = [];
  for (const child of await document.children(element, 'dataitem'))
    parts.push(await describeItem(document, child, depth + 1));
  if (kind === 'hyperslab' && parts.length === 2) {
    const numbers = [...readWhole(await openItem(parts[0], document.sideFiles))];
    const rank = numbers.length / 3;
    return hyperslab(
      element,
      parts[1],
      shape,
      [0, 1, 2].map((row) => numbers.slice(row * rank, (row + 1) * rank)),
    );
  }
  const expression = element.attributes.function ?? '';
  const joined = /^(?:join\s*\((.*)\)|([$\d\s,]+))$/i.exec(expression);
  const terms = joined?.[1] ?? joined?.[2] ?? '';
  // Two-dimensional codes give their vectors a last component of zeros, as in JOIN($0, $1, 0*$1).
  const columns = terms
    .replace(/,\s*(0(\.0*)?\s*\*\s*\$\d+|\$\d+\s*\*\s*0(\.0*)?)\s*$/, '')
    .split(',')
    .map((term) => parts[Number(/^\s*\$(\d+)\s*$/.exec(term)?.[1])]);
  if (kind === 'function' && columns.every(Boolean))
    return { kind: 'join', shape, columns, width: terms.split(',').length };
  const what = kind === 'function' ? `the function ${quote(expression)}` : `the item type ${quote(kind)}`;
  throw new UnreadItemError(errorAt(element.position, `${what} is not read`).message);
}

export function listItemFiles(item: DataItem): string[] {
  if (item.kind === 'hyperslab') return listItemFiles(item.source);
  if (item.kind === 'join') return item.columns.flatMap(listItemFiles);
  return [item.kind === 'hdf' ? item.path : item.kind === 'binary' ? item.layout.path : item.position.path];
}

/** Text cannot be read from the middle, so all of it is parsed when the first range is asked for. */
function textArray(position: FilePosition, type: NumberType, length: number): FileArray {
  let all: NumberArray | undefined;
  const parse = (): NumberArray => {
    const reader = new TextReader(position);
    try {
      const batches = [...textNumbers(reader, type, length)];
      const joined = allocateLike(batches[0] ?? new Float32Array(), length);
      batches.reduce((filled, batch) => (joined.set(batch, filled), filled + batch.length), 0);
      return joined;
    } finally {
      reader.close();
    }
  };
  const label = `${position.path}: the <DataItem> at byte ${position.offset}`;
  return {
    label,
    type: type === 'float32' ? 'float64' : type,
    length,
    read: (start, count) => (all ??= parse()).slice(start, start + count),
  };
}

function openHyperslab(
  source: ShapedArray,
  declared: number[],
  { start, stride, count }: Record<'start' | 'stride' | 'count', number[]>,
): FileArray {
  const shape = source.shape.length === count.length ? source.shape : declared;
  const length = product(count);
  const fits = (side: number, axis: number) =>
    start[axis] >= 0 && count[axis] >= 0 && start[axis] + (count[axis] - 1) * stride[axis] < side;
  if (shape.length !== count.length || !shape.every(fits) || product(shape) > source.length) {
    throw new InputError(`${source.label} is ${source.shape.join(' x ')}, and a hyperslab does not fit in it`);
  }
  const indexAt = (at: number): number => {
    let index = 0;
    for (let axis = shape.length - 1, step = 1; axis >= 0; step *= shape[axis--]) {
      index += (start[axis] + (at % count[axis]) * stride[axis]) * step;
      at = Math.floor(at / count[axis]);
    }
    return index;
  };
  if (length > 0 && indexAt(length - 1) - indexAt(0) === length - 1) return sliceArray(source, indexAt(0), length);
  return { ...source, length, read: (first, size) => gatherTuples(source, 1, size, (at) => indexAt(first + at)) };
}

/** An HDF5 file's own type and shape win over what the XML says. */
export async function openItem(item: DataItem, sideFiles: SideFiles): Promise<ShapedArray> {
  const shaped = (array: FileArray, shape = item.shape): ShapedArray => ({
    ...array,
    shape: shape.length > 0 && product(shape) === array.length ? shape : [array.length],
  });
  switch (item.kind) {
    case 'text':
      return shaped(textArray(item.position, item.type, product(item.shape)));
    case 'binary':
      return shaped(rawArray(item.layout.path, product(item.shape), item.layout));
    case 'hdf': {
      const array = new (await import('../io/hdf5.ts')).Hdf5File(item.path, sideFiles).requireArray(item.dataset);
      return array.shape.length > 1 ? array : shaped(array);
    }
    case 'hyperslab':
      return shaped(openHyperslab(await openItem(item.source, sideFiles), item.source.shape, item));
    case 'join': {
      const columns = await Promise.all(item.columns.map((column) => openItem(column, sideFiles)));
      return shaped(interleave(columns, item.width), [columns[0].length, item.width]);
    }
  }
}
