// Draws a point or line of a few pixels, for `strips.wgsl`.

fn segmentOf(b: ScreenVertex, c: ScreenVertex) -> Segment {
  if (has(style, LINES)) {
    return Segment(b, c);
  }
  return Segment(c, c);
}

fn snappedBounds(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) -> vec4i {
  return segmentBounds(segmentOf(b, c), style);
}

fn isInFront(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) -> bool {
  return min(segmentOf(b, c).start.linearDepth, c.linearDepth) > 0.0;
}

fn drawSmall(step: u32, a: ScreenVertex, b: ScreenVertex, c: ScreenVertex, pixels: vec4i) {
  drawMarkPixels(primitiveAt(meshlet, firstId + step * LANES, style.planeList), style, segmentOf(b, c), pixels);
}

// Points and lines nearly always cover a pixel, so their fragments are emitted at once.
fn mustFlush() -> bool {
  return false;
}

fn flushFragments() {}
