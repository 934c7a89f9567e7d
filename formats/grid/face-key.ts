// Identifies a face across pieces. Each piece numbers its points in its own way, so the key is a hash of positions.

const coordinates = new Float64Array(3);
const coordinateWords = new Int32Array(coordinates.buffer);

function mix(value: number, multiplier: number): number {
  const once = Math.imul(value ^ (value >>> 16), multiplier);
  const twice = Math.imul(once ^ (once >>> 15), multiplier);
  return twice ^ (twice >>> 16);
}

function hashPoint(positions: ArrayLike<number>, point: number, seed: number, multiplier: number): number {
  // Adding 0 turns -0 into 0.
  for (let axis = 0; axis < 3; axis++) coordinates[axis] = positions[3 * point + axis] + 0;
  let hash = seed;
  for (let word = 0; word < 6; word++) hash = mix((hash + coordinateWords[word] + 1) | 0, multiplier);
  return hash;
}

/** A sum over the edges, in which an edge that runs the other way has the opposite sign. */
function hashEdges(
  positions: ArrayLike<number>,
  corners: ArrayLike<number>,
  count: number,
  seed: number,
  multiplier: number,
): number {
  let sum = 0;
  let from = hashPoint(positions, corners[count - 1], seed, multiplier);
  for (let corner = 0; corner < count; corner++) {
    const to = hashPoint(positions, corners[corner], seed, multiplier);
    sum += mix((from + Math.imul(3, to)) | 0, multiplier) - mix((to + Math.imul(3, from)) | 0, multiplier);
    from = to;
  }
  return sum;
}

/** As `%`, which is a slow library call for a number that is past 32 bits. */
const remainder = (value: number, divisor: number): number => value - Math.trunc(value / divisor) * divisor;

/**
 * A 53-bit hash of the face through the first `count` of `corners`, which index `positions`. It is the same from
 * whichever corner the face starts, and is negated if the face is wound the other way. So two outer faces that lie
 * against each other have keys that add up to 0. Faces with different whole numbers as `salt` never match.
 */
export function faceKey(positions: ArrayLike<number>, corners: ArrayLike<number>, count: number, salt = 0): number {
  const high = remainder(hashEdges(positions, corners, count, salt, 0x7feb352d), 2 ** 26);
  const low = remainder(hashEdges(positions, corners, count, salt, 0x846ca68b | 0), 2 ** 27);
  return high * 2 ** 27 + low;
}
