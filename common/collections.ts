/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) getOrInsert(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** As `groupBy`, for many items whose keys are small whole numbers. A key may have an empty group. */
export function groupByIndex<Item>(items: readonly Item[], indexOf: (item: Item) => number): Item[][] {
  const indices = new Int32Array(items.length);
  let keyCount = 0;
  for (let at = 0; at < items.length; at++) keyCount = Math.max(keyCount, (indices[at] = indexOf(items[at])) + 1);
  const sizes = new Int32Array(keyCount);
  for (let at = 0; at < items.length; at++) sizes[indices[at]]++;
  const groups = Array.from(sizes, (size) => Array<Item>(size));
  for (let at = items.length - 1; at >= 0; at--) groups[indices[at]][--sizes[indices[at]]] = items[at];
  return groups;
}

/** The map's value for a key. If it has none, `make` gives one, which is stored. */
export function getOrInsert<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
