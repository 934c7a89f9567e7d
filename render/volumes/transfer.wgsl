// A transfer function as a sorted list of knots, between which colour and extinction are linear in the value. It is exact
// however close the knots are. A knot is one entry of `transfers`: its value and its extinction as floats, and then 16
// bits each of red, green and blue.

// The values between two knots.
struct Segment {
  // Of the lower knot.
  index: u32,
  values: vec2f,
  // The colour, and in `a` the extinction, at each knot.
  media: mat2x4f,
}

fn mediumOfKnot(knot: vec4u) -> vec4f {
  return vec4f(vec3f(vec3i(vec3u(knot.z & 0xffffu, knot.z >> 16u, knot.w))) * (1.0 / 65535.0), bitcast<f32>(knot.y));
}

fn loadSegment(volume: Volume, index: u32) -> Segment {
  let low = entryOf(transfers, volume.firstTransferEntry + index);
  let high = entryOf(transfers, volume.firstTransferEntry + index + 1u);
  return Segment(index, bitcast<vec2f>(vec2u(low.x, high.x)), mat2x4f(mediumOfKnot(low), mediumOfKnot(high)));
}

// The segment above or below, which shares a knot with this one.
fn neighbourSegment(volume: Volume, segment: Segment, up: bool) -> Segment {
  let knot = entryOf(transfers, volume.firstTransferEntry + select(segment.index - 1u, segment.index + 2u, up));
  let value = bitcast<f32>(knot.x);
  return Segment(
    select(segment.index - 1u, segment.index + 1u, up),
    select(vec2f(value, segment.values.x), vec2f(segment.values.y, value), up),
    mat2x4f(select(mediumOfKnot(knot), segment.media[1], up), select(segment.media[0], mediumOfKnot(knot), up)),
  );
}

// A binary search for the last segment that starts at or below the value.
fn findSegment(volume: Volume, value: f32) -> u32 {
  var low = 0u;
  var high = volume.segmentCount;
  loop {
    let middle = (low + high) >> 1u;
    let isBelow = value < floatsOf(transfers, volume.firstTransferEntry + middle).x;
    low = select(middle, low, isBelow);
    high = select(high, middle, isBelow);
    continuing {
      break if high - low <= 1u;
    }
  }
  return low;
}

// For values that run from x to y: whether they start below the segment, and whether above it.
fn sidesOf(segment: Segment, values: vec2f) -> vec2<bool> {
  let isPast = vec2(segment.values.x > values.x, values.x > segment.values.y);
  return isPast | ((vec2f(values.x) == segment.values) & vec2(values.x > values.y, values.y >= values.x));
}

fn mediaIn(segment: Segment, values: vec2f) -> mat2x4f {
  let shares = saturate((values - segment.values.x) / max(segment.values.y - segment.values.x, 1e-37));
  return mat2x4f(mix(segment.media[0], segment.media[1], shares.x), mix(segment.media[0], segment.media[1], shares.y));
}
