/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) getOrInsert(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** As `groupBy`, for many items whose keys are small whole numbers: a counting sort. A key may have an empty group. */
export function groupByIndex<Item>(items: readonly Item[], indexOf: (item: Item) => number): Item[][] {
  const indices = items.map(indexOf);
  const starts = new Int32Array(indices.reduce((most, index) => Math.max(most, index + 1), 0) + 1);
  for (let at = 0; at < indices.length; at++) starts[indices[at]]++;
  for (let index = 1; index < starts.length; index++) starts[index] += starts[index - 1];
  const sorted = items.slice();
  for (let at = items.length - 1; at >= 0; at--) sorted[--starts[indices[at]]] = items[at];
  return Array.from({ length: starts.length - 1 }, (_, index) => sorted.slice(starts[index], starts[index + 1]));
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
