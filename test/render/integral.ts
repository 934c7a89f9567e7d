// The volume rendering integral, in small steps and double precision, from fields given as formulas.

function matterOf({ field, transfer, unitDistance }, point) {
  const value = field(point);
  if (Number.isNaN(value)) return undefined;
  const upper = Math.max(1, transfer.findLastIndex((entry) => entry.value <= value) + 1);
  const [from, to] = [transfer[upper - 1], transfer[upper] ?? transfer.at(-1)];
  const share = from === to ? 0 : Math.max(0, (value - from.value) / (to.value - from.value));
  const mix = (a, b) => a + (b - a) * share;
  const absorption = -Math.log(1 - mix(from.opacity, to.opacity)) / unitDistance;
  return { color: from.color.map((a, k) => mix(a, to.color[k])), absorption };
}

/**
 * Premultiplied RGBA along eye + depth × ray, up to `far`. A field gives NaN outside its volume.
 * A sheet has a `depth` on this ray and a straight `color`.
 */
export function integrate({ eye = [0, 0, 0], ray, far, volumes, sheets = [], steps = 1500 }) {
  const sum = [0, 0, 0, 0];
  const addBehind = (color, alpha) => {
    const weight = alpha * (1 - sum[3]);
    [...color.slice(0, 3), 1].forEach((value, k) => (sum[k] += weight * value));
  };
  const length = (far / steps) * Math.hypot(...ray);
  for (let step = 0; step < steps; step++) {
    for (const { depth, color } of sheets) if (Math.round((depth / far) * steps) === step) addBehind(color, color[3]);
    const point = eye.map((start, k) => start + (ray[k] * far * (step + 0.5)) / steps);
    for (const matter of volumes.map((volume) => matterOf(volume, point))) {
      if (matter) addBehind(matter.color, 1 - Math.exp(-matter.absorption * length));
    }
  }
  return sum;
}

/** A cube of `side` samples from `origin`, `size` wide, whose values `valueAt` gives for a place in the unit cube. */
export function cube({ origin, size, side, valueAt, Samples = Float32Array }) {
  const placeOf = (i) => [i % side, Math.floor(i / side) % side, Math.floor(i / side ** 2)].map((n) => n / (side - 1));
  const rounded = Samples === Float32Array ? (value) => value : Math.round;
  const samples = Samples.from({ length: side ** 3 }, (_, i) => rounded(valueAt(placeOf(i))));
  const field = (point) => {
    const place = point.map((value, k) => (value - origin[k]) / size);
    return place.every((value) => value >= 0 && value <= 1) ? valueAt(place) : NaN;
  };
  return { data: { dims: [side, side, side], samples, origin, spacing: Array(3).fill(size / (side - 1)) }, field };
}
