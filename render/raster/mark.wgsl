// Marks are points, drawn as squares, and lines, drawn with round ends. Both have their width in pixels and lie flat on
// the screen. A point is a segment from a vertex to itself.

struct Segment {
  start: ScreenVertex,
  end: ScreenVertex,
}

fn segmentBounds(segment: Segment, style: Style) -> vec4i {
  let reach = vec2i(ceil(style.radius * draw.density * 256.0));
  return vec4i(min(segment.start.snapped, segment.end.snapped) - reach, max(segment.start.snapped, segment.end.snapped) + reach);
}

// The part of a mark that is inside the guard band, by Liang-Barsky clipping. It returns false if there is none.
fn clipMark(meshlet: Meshlet, style: Style, slot: u32, segment: ptr<function, Segment>) -> bool {
  let end = toEyeSpace(meshlet.toEye, heapEntry(meshlet.vertices + slot));
  let start = select(end, toEyeSpace(meshlet.toEye, heapEntry(meshlet.vertices + slot - LANES)), has(style, LINES));
  let atStart = guardDistances(start);
  let atEnd = guardDistances(end);
  let startCuts = select(vec4f(0.0), atStart / (atStart - atEnd), atStart < vec4f(0.0));
  let endCuts = select(vec4f(0.0), atEnd / (atEnd - atStart), atEnd < vec4f(0.0));
  let cuts = max(max(vec2f(startCuts.x, endCuts.x), vec2f(startCuts.y, endCuts.y)), max(vec2f(startCuts.z, endCuts.z), vec2f(startCuts.w, endCuts.w)));
  let p = start + (end - start) * cuts.x;
  let q = end + (start - end) * cuts.y;
  *segment = Segment(project(p), project(q));
  return all(max(atStart, atEnd) >= vec4f(0.0)) & (cuts.x + cuts.y <= 1.0) & (min(perspectiveW(p.z), perspectiveW(q.z)) > 0.0);
}

fn drawMarkPixel(primitive: Primitive, style: Style, segment: Segment, pixel: vec2i) {
  let along = vec2f(segment.end.snapped - segment.start.snapped) / (256.0 * draw.density);
  let offset = vec2f(pixel * 256 - segment.start.snapped) / (256.0 * draw.density);
  let share = saturate(dot(offset, along) / max(dot(along, along), 1e-12));
  // A centre on the very rim is covered on one side only, so a mark one pixel wide covers one pixel.
  let aside = offset - along * share + vec2f(0x1p-10, 0x1p-11);
  if (select(max(abs(aside.x), abs(aside.y)), length(aside), has(style, LINES)) < style.radius) {
    let depth = flipDepth(segment.start.linearDepth + (segment.end.linearDepth - segment.start.linearDepth) * share);
    emitAt(primitive, pixel, depth, keyOfDepth(pulledDepth(style, depth)));
  }
}

fn drawMarkPixels(primitive: Primitive, style: Style, segment: Segment, pixels: vec4i) {
  var pixel = pixels.xy;
  loop {
    drawMarkPixel(primitive, style, segment, pixel);
    continuing {
      pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(pixels.x, pixel.y + 1), pixel.x >= pixels.z);
      break if pixel.y > pixels.w;
    }
  }
}
