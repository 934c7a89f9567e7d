// Sorts large triangles into square bins of pixels, one thread for each row of bins that a triangle reaches.
// It runs twice. First, opaque triangles that fill a bin raise its depth bound. Then each triangle is queued in the bins
// where it is not behind that bound, so a stack of walls costs little more than the front one.

override RAISES_BOUNDS: bool;

@group(0) @binding(20) var binRows: texture_storage_2d<rgba32uint, read>;
// For each bin, a depth key that all of its pixels will reach.
@group(0) @binding(21) var<storage, read_write> binBounds: array<atomic<u32>>;

fn itemCount() -> u32 {
  return lengthOf(BIN_ROWS);
}

// The least and the greatest depth of a triangle's fragments in a rectangle, with room for rounding.
fn depthRange(triangle: Triangle, pixels: vec4i) -> vec2f {
  let terms = (vec4f(pixels) - draw.centre.xyxy) * triangle.plane.xyxy;
  let least = min(terms.xy, terms.zw);
  let greatest = max(terms.xy, terms.zw);
  let slack = 1e-6 * (dot(abs(terms), vec4f(1.0)) + abs(triangle.plane.z));
  let linear = triangle.plane.z + vec2f(least.x + least.y - slack, greatest.x + greatest.y + slack);
  let ends = vec2f(flipDepth(clamp(linear.x, triangle.range.x, triangle.range.y)), flipDepth(clamp(linear.y, triangle.range.x, triangle.range.y)));
  return vec2f(min(ends.x, ends.y) * (1.0 - 1e-6), max(ends.x, ends.y) * (1.0 + 1e-6));
}

fn process(item: u32) {
  let work = entryOf(binRows, item);
  let triangle = triangleAt(work.x);
  let top = draw.first.y + i32(work.y * BIN_SIDE);
  let rows = vec2i(top, min(top + BIN_SIDE - 1, draw.last.y));
  let upper = edgeBoundsAt(triangle.edges, rows.x);
  let lower = edgeBoundsAt(triangle.edges, rows.y);
  // The columns that the triangle fills from top to bottom, or else those that it may touch.
  var span = spanOf(EdgeBounds(min(upper.first, lower.first), max(upper.last, lower.last)));
  if (RAISES_BOUNDS) {
    span = spanOf(EdgeBounds(max(upper.first, lower.first), min(upper.last, lower.last)));
  }
  span = vec2i(max(span.x, triangle.pixels.x), min(span.y, triangle.pixels.z));
  if (span.x > span.y) {
    return;
  }
  var left = draw.first.x + (span.x - draw.first.x) / BIN_SIDE * BIN_SIDE;
  loop {
    let bin = vec4i(left, rows.x, min(left + BIN_SIDE - 1, draw.last.x), rows.y);
    let index = work.y * (draw.stride / BIN_SIDE) + u32(left - draw.first.x) / BIN_SIDE;
    let depths = depthRange(triangle, bin);
    if (RAISES_BOUNDS) {
      if ((bin.x >= span.x) & (bin.z <= span.y) & (depths.x >= draw.near)) {
        atomicMax(&binBounds[index], keyOfDepth(depths.y) - triangle.primitive.bias);
      }
    } else if (keyOfDepth(max(depths.x, draw.near)) - triangle.primitive.bias >= atomicLoad(&binBounds[index])) {
      writeSpans(reserve(SPANS, 1u), work.x, bin, false);
    }
    continuing {
      left += BIN_SIDE;
      break if left > span.y;
    }
  }
}

fn finish() {}
