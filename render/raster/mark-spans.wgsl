// Draws the queued bands of points and lines.

@group(0) @binding(20) var spans: texture_storage_2d<rgba32uint, read>;

fn itemCount() -> u32 {
  return lengthOf(SPANS);
}

fn process(item: u32) {
  let work = entryOf(spans, item);
  let meshlet = openMeshlet(work.x / MESHLET_SLOTS);
  let style = styleAt(meshlet.material);
  var segment: Segment;
  clipMark(meshlet, style, work.x % MESHLET_SLOTS, &segment);
  let band = vec4i(vec4u(work.y, work.y >> 16u, work.z, work.z >> 16u) & vec4u(0xffffu)) + draw.first.xyxy;

  // The band is narrowed to the stretch of the segment that can reach it.
  let start = segment.start.exact;
  let along = segment.end.exact - start;
  let reach = style.radius * draw.density + 1.0;
  let shares = (vec4f(band) + vec4f(-reach, reach) - start.xyxy) / select(along, vec2f(1e-9), along == vec2f(0.0)).xyxy;
  let stretch = saturate(select(shares.yw, shares.xz, work.w != 0u));
  let ends = start.xyxy + along.xyxy * stretch.xxyy;
  let pixels = vec4i(max(band.xy, vec2i(ceil(min(ends.xy, ends.zw) - reach))), min(band.zw, vec2i(floor(max(ends.xy, ends.zw) + reach))));
  if (all(pixels.xy <= pixels.zw)) {
    drawMarkPixels(primitiveAt(meshlet, work.x, style.planeList), style, segment, pixels);
  }
}

fn finish() {
  closeStore();
}
