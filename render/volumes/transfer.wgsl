// A transfer function as a sorted list of segments, in each of which colour and extinction are linear in the value.
// It is exact however narrow a segment is. A segment is two entries of `transfers`: its two values and its two
// extinctions as floats; then red, green and blue, each with 16 bits for the low end and 16 for the high end.

struct Segment {
  index: u32,
  values: vec2f,
  extinctions: vec2f,
  colors: vec3u,
}

fn loadSegment(volume: Volume, index: u32) -> Segment {
  let numbers = floatsOf(transfers, volume.firstTransferEntry + 2u * index);
  return Segment(index, numbers.xy, numbers.zw, entryOf(transfers, volume.firstTransferEntry + 2u * index + 1u).xyz);
}

// A binary search for the last segment that starts at or below the value.
fn findSegment(volume: Volume, value: f32) -> u32 {
  var low = 0u;
  var high = volume.segmentCount;
  loop {
    let middle = (low + high) >> 1u;
    let isBelow = value < floatsOf(transfers, volume.firstTransferEntry + 2u * middle).x;
    low = select(middle, low, isBelow);
    high = select(high, middle, isBelow);
    continuing {
      break if high - low <= 1u;
    }
  }
  return low;
}

// The colour, and in `a` the extinction, at two values of a segment.
fn mediaIn(segment: Segment, values: vec2f) -> mat2x4f {
  let shares = saturate((values - segment.values.x) / max(segment.values.y - segment.values.x, 1e-37));
  let low = vec4f(vec3f(vec3i(segment.colors & vec3u(0xffffu))) * (1.0 / 65535.0), segment.extinctions.x);
  let high = vec4f(vec3f(vec3i(segment.colors >> vec3u(16u))) * (1.0 / 65535.0), segment.extinctions.y);
  return mat2x4f(mix(low, high, shares.x), mix(low, high, shares.y));
}
