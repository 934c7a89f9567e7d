// Sorts points into compact groups by recursive median splits along the longest axis, as in a k-d tree.
// A point is four floats, of which the last is not read.

export function identityOrder(order: Int32Array): Int32Array {
  for (let at = 0; at < order.length; at++) order[at] = at;
  return order;
}

function longestAxis(points: Float32Array, order: Int32Array, from: number, to: number): number {
  let [longest, widest] = [0, -1];
  const step = Math.max(1, (to - from) >> 8);
  for (let axis = 0; axis < 3; axis++) {
    let [low, high] = [Infinity, -Infinity];
    for (let at = from; at < to; at += step) {
      const value = points[4 * order[at] + axis];
      if (value < low) low = value;
      if (value > high) high = value;
    }
    if (high - low > widest) [longest, widest] = [axis, high - low];
  }
  return longest;
}

/** Quickselect: reorders a range of `order` so that no point before `middle` is past any after it. Returns the axis. */
export function splitAt(points: Float32Array, order: Int32Array, from: number, middle: number, to: number): number {
  const axis = longestAxis(points, order, from, to);
  let [low, high] = [from, to - 1];
  for (let round = 1; low < high; round++) {
    const pick = low + ((Math.imul(round + low, 0x9e3779b1) >>> 1) % (high - low + 1));
    const pivot = points[4 * order[pick] + axis];
    let [left, right] = [low, high];
    while (left <= right) {
      while (points[4 * order[left] + axis] < pivot) left++;
      while (points[4 * order[right] + axis] > pivot) right--;
      if (left > right) break;
      const item = order[left];
      order[left++] = order[right];
      order[right--] = item;
    }
    if (middle <= right) high = right;
    else if (middle >= left) low = left;
    else break;
  }
  return axis;
}

/** Sorts the points into groups of `size`, which may be fractional. Consecutive groups are mostly neighbours. */
export function compactGroups(points: Float32Array, size: number): Int32Array[] {
  const order = identityOrder(new Int32Array(points.length / 4));
  const startOf = (group: number): number => Math.min(order.length, Math.round(group * size));
  const groups: Int32Array[] = [];
  const divide = (first: number, end: number): void => {
    if (end - first === 1) return void groups.push(order.subarray(startOf(first), startOf(end)));
    const middle = (first + end) >> 1;
    splitAt(points, order, startOf(first), startOf(middle), startOf(end));
    divide(first, middle);
    divide(middle, end);
  };
  if (order.length > 0) divide(0, Math.ceil((order.length - 0.25) / size));
  return groups;
}
