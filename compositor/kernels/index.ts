// The inner loops of the tile operations, in AssemblyScript with SIMD. `../kernel-arena.ts` lays out their memory.
//
// `spans` points to pairs of words: where a run of the source's pixels goes in the target, and its length. The source
// holds those runs one after another. Loops go four pixels at a time, so every buffer has room for three more.
// A "sum" is four floats a pixel: premultiplied red, green, blue and alpha, from 0 to 65535.

// These are variables so that each kernel keeps them in registers: V8 builds a constant vector anew in every iteration.
export let PER_FULL: f32 = 1.0 / 65535;
/** 2^23. From there on floats are one apart, so adding it rounds to an integer, faster than the instruction for that. */
export let SHIFTER: f32 = 8388608;

function spanStart(spans: usize, index: i32): usize {
  return load<u32>(spans + index * 8);
}

function spanLength(spans: usize, index: i32): i32 {
  return load<i32>(spans + index * 8, 4);
}

/** Source and target are each three planes of words, a stride apart: depth, place and colour. */
export function keepNearest(
  spans: usize,
  spanCount: i32,
  source: usize,
  sourceStride: usize,
  target: usize,
  targetStride: usize,
): void {
  for (let span = 0; span < spanCount; span++) {
    let from = source;
    let to = target + spanStart(spans, span) * 4;
    const length = spanLength(spans, span);
    for (let left = length; left > 0; left -= 4, from += 16, to += 16) {
      const depth = v128.load(from);
      const place = v128.load(from + sourceStride);
      const color = v128.load(from + sourceStride * 2);
      const oldDepth = v128.load(to);
      const oldPlace = v128.load(to + targetStride);
      const oldColor = v128.load(to + targetStride * 2);
      // Floats that are not negative are in the order of their bits.
      let wins = v128.bitselect(i32x4.lt_u(color, oldColor), i32x4.lt_u(place, oldPlace), i32x4.eq(place, oldPlace));
      wins = v128.bitselect(wins, i32x4.lt_u(depth, oldDepth), i32x4.eq(depth, oldDepth));
      if (left < 4) wins = v128.and(wins, i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(left)));
      v128.store(to, v128.bitselect(depth, oldDepth, wins));
      v128.store(to + targetStride, v128.bitselect(place, oldPlace, wins));
      v128.store(to + targetStride * 2, v128.bitselect(color, oldColor, wins));
    }
    source += length * 4;
  }
}

/** Converts the low four 16-bit numbers to floats: each goes into the mantissa of 2^23, which is then subtracted. */
function toFloats(numbers: v128, shifter: v128): v128 {
  return f32x4.sub(v128.or(i32x4.extend_low_i16x8_u(numbers), shifter), shifter);
}

function alphaOf(color: v128): v128 {
  return v128.shuffle<f32>(color, color, 3, 3, 3, 3);
}

function over(front: v128, back: v128, perFull: v128): v128 {
  return f32x4.add(front, f32x4.sub(back, f32x4.mul(f32x4.mul(alphaOf(front), perFull), back)));
}

export function fill(sums: usize, count: i32, red: f32, green: f32, blue: f32, alpha: f32): void {
  const color = f32x4(red, green, blue, alpha);
  for (const end = sums + count * 16; sums < end; sums += 64) {
    v128.store(sums, color);
    v128.store(sums, color, 16);
    v128.store(sums, color, 32);
    v128.store(sums, color, 48);
  }
}

export function putOpaque(spans: usize, spanCount: i32, colors: usize, sums: usize): void {
  const shifter = f32x4.splat(SHIFTER);
  for (let span = 0; span < spanCount; span++) {
    let sum = sums + spanStart(spans, span) * 16;
    for (const end = colors + spanLength(spans, span) * 4; colors < end; colors += 4, sum += 16) {
      const bytes = v128.load32_splat(colors);
      // A byte beside itself is that byte times 257.
      const doubled = i8x16.shuffle(bytes, bytes, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
      v128.store(sum, toFloats(doubled, shifter));
    }
  }
}

export function putFlat(spans: usize, spanCount: i32, colors: usize, sums: usize): void {
  const shifter = f32x4.splat(SHIFTER);
  const perFull = f32x4.splat(PER_FULL);
  for (let span = 0; span < spanCount; span++) {
    let sum = sums + spanStart(spans, span) * 16;
    for (const end = colors + spanLength(spans, span) * 8; colors < end; colors += 8, sum += 16) {
      v128.store(sum, over(toFloats(v128.load(colors), shifter), v128.load(sum), perFull));
    }
  }
}

export function putLayers(spans: usize, spanCount: i32, counts: usize, colors: usize, sums: usize): void {
  const shifter = f32x4.splat(SHIFTER);
  const perFull = f32x4.splat(PER_FULL);
  for (let span = 0; span < spanCount; span++) {
    let sum = sums + spanStart(spans, span) * 16;
    for (const end = counts + spanLength(spans, span) * 4; counts < end; counts += 4, sum += 16) {
      const front = colors;
      colors += load<u32>(counts) * 8;
      let color = v128.load(sum);
      for (let layer = colors; layer > front; layer -= 8) {
        color = over(toFloats(v128.load(layer - 8), shifter), color, perFull);
      }
      v128.store(sum, color);
    }
  }
}

export function addWeighted(spans: usize, spanCount: i32, colors: usize, weight: f32, sums: usize): void {
  const shifter = f32x4.splat(SHIFTER);
  const weights = f32x4.splat(weight);
  for (let span = 0; span < spanCount; span++) {
    let sum = sums + spanStart(spans, span) * 16;
    for (const end = colors + spanLength(spans, span) * 8; colors < end; colors += 8, sum += 16) {
      v128.store(sum, f32x4.add(v128.load(sum), f32x4.mul(toFloats(v128.load(colors), shifter), weights)));
    }
  }
}

/** Each target pixel has the index of its first source pixel in `firsts`, and `tapCount` floats in `weights`. */
export function filterRow(firsts: usize, weights: usize, tapCount: i32, count: i32, source: usize, sums: usize): void {
  for (const end = sums + count * 16; sums < end; sums += 16, firsts += 4) {
    let tap = source + load<i32>(firsts) * 16;
    let sum = f32x4.splat(0);
    for (const last = tap + tapCount * 16; tap < last; tap += 16, weights += 4) {
      sum = f32x4.add(sum, f32x4.mul(v128.load(tap), v128.load32_splat(weights)));
    }
    v128.store(sums, sum);
  }
}

function rounded(floats: v128, shifter: v128): v128 {
  return i32x4.sub(f32x4.add(floats, shifter), shifter);
}

/** Rounds sums to 16 bits a component, in place. */
export function packFlat(sums: usize, count: i32): void {
  const shifter = f32x4.splat(SHIFTER);
  for (let to = sums, end = sums + count * 16; sums < end; sums += 32, to += 16) {
    v128.store(to, i16x8.narrow_i32x4_u(rounded(v128.load(sums), shifter), rounded(v128.load(sums, 16), shifter)));
  }
}

/** Divides the colours of sums by their alpha. */
export function straighten(sums: usize, count: i32): void {
  const perFull = f32x4.splat(PER_FULL);
  const least = f32x4.splat(PER_FULL * PER_FULL);
  for (const end = sums + count * 16; sums < end; sums += 16) {
    const color = v128.load(sums);
    const divisor = f32x4.pmax(f32x4.mul(alphaOf(color), perFull), least);
    v128.store(sums, f32x4.div(color, f32x4.replace_lane(divisor, 3, 1)));
  }
}

/** Rounds sums to 8 bits a component, in place. */
export function packPicture(sums: usize, count: i32): void {
  const shifter = f32x4.splat(SHIFTER);
  const scale = f32x4.splat(255 * PER_FULL);
  for (let to = sums, end = sums + count * 16; sums < end; sums += 64, to += 16) {
    const first = i16x8.narrow_i32x4_s(
      rounded(f32x4.mul(v128.load(sums), scale), shifter),
      rounded(f32x4.mul(v128.load(sums, 16), scale), shifter),
    );
    const second = i16x8.narrow_i32x4_s(
      rounded(f32x4.mul(v128.load(sums, 32), scale), shifter),
      rounded(f32x4.mul(v128.load(sums, 48), scale), shifter),
    );
    v128.store(to, i8x16.narrow_i16x8_u(first, second));
  }
}
