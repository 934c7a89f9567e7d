// Draws points, as squares, and lines, with round ends. Both have their width in pixels and lie flat on the screen.

override LINES: bool;

struct Segment {
  start: vec2f,
  end: vec2f,
  // Of each end: its depth, the inverse of its spread, and how far it lies from corner b towards corner c.
  depths: vec2f,
  inverseSpreads: vec2f,
  fractions: vec2f,
}

// The part of a line that lies past the near plane. A point is a segment from corner c to itself.
fn segmentOf(corners: Corners) -> Segment {
  let end = corners.c.position;
  let start = select(end, corners.b.position, LINES);
  let cut = saturate((frame.near - start.z) / select(end.z - start.z, 1.0, end.z == start.z));
  let fractions = select(vec2f(0.0, 1.0), vec2f(cut), vec2f(start.z, end.z) < vec2f(frame.near));
  let p = select(start, mix(start, end, cut), start.z < frame.near);
  let q = select(end, mix(start, end, cut), end.z < frame.near);
  let inverse = 1.0 / max(vec2f(spreadAt(p.z), spreadAt(q.z)), vec2f(1e-20));
  return Segment(screenOf(p, inverse.x), screenOf(q, inverse.y), vec2f(p.z, q.z), inverse, fractions);
}

fn boundsOf(corners: Corners) -> vec4f {
  let segment = segmentOf(corners);
  let reach = page.radius * frame.density;
  let bounds = vec4f(min(segment.start, segment.end) - reach, max(segment.start, segment.end) + reach);
  return select(bounds, vec4f(-FAR), max(segment.depths.x, segment.depths.y) < frame.near * 0.5);
}

fn isOnGrid(corners: Corners) -> bool {
  return true;
}

fn faceOf(corners: Corners, normal: vec3f) -> vec3f {
  return normal;
}

fn drawPixel(corners: Corners, segment: Segment, pixel: vec2f) {
  let along = (segment.end - segment.start) / frame.density;
  let offset = (pixel - segment.start) / frame.density;
  let passed = saturate(dot(offset, along) / max(dot(along, along), 1e-12));
  let aside = offset - along * passed;
  // A centre on the very rim is covered on one side only, so a mark one pixel wide covers one pixel.
  let rim = aside + vec2f(0x1p-10, 0x1p-11);
  if (select(max(abs(rim.x), abs(rim.y)), length(rim), LINES) < page.radius) {
    let shares = vec2f(1.0 - passed, passed) * segment.inverseSpreads;
    let share = shares.y / (shares.x + shares.y);
    let fraction = select(1.0, mix(segment.fractions.x, segment.fractions.y, share), LINES);
    let depth = segment.depths.x + (segment.depths.y - segment.depths.x) * share;
    var used = corners;
    used.a = corners.c;
    if (!LINES) {
      used.b = corners.c;
    }
    emit(used, pixel, Sample(depth, vec3f(0.0, 1.0 - fraction, fraction), mat2x2f()));
  }
}

fn drawPixels(corners: Corners, segment: Segment, pixels: vec4f) {
  var pixel = pixels.xy;
  loop {
    drawPixel(corners, segment, pixel);
    continuing {
      pixel = select(vec2f(pixel.x + 1.0, pixel.y), vec2f(pixels.x, pixel.y + 1.0), pixel.x >= pixels.z);
      break if pixel.y > pixels.w;
    }
  }
}

fn drawSmall(corners: Corners, pixels: vec4f) {
  drawPixels(corners, segmentOf(corners), pixels);
}

fn drawRow(corners: Corners, row: f32) {
  let segment = segmentOf(corners);
  let reach = page.radius * frame.density + 0.5;
  let along = segment.end - segment.start;
  var passed = vec2f(0.0, 1.0);
  if (along.y != 0.0) {
    passed = saturate((row + vec2f(-reach.y, reach.y) - segment.start.y) / along.y);
  }
  let ends = segment.start.x + along.x * passed;
  let first = max(ceil(min(ends.x, ends.y) - reach.x), frame.first.x);
  let last = min(floor(max(ends.x, ends.y) + reach.x), frame.last.x);
  if (first <= last) {
    drawPixels(corners, segment, vec4f(first, row, last, row));
  }
}
