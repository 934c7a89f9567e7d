// Draws the queued bands of spheres and tubes.

@group(0) @binding(20) var spans: texture_storage_2d<rgba32uint, read>;

fn itemCount() -> u32 {
  return lengthOf(SPANS);
}

// Narrows shares of the way along a tube to those at which a value, given at the two ends, is not negative.
fn whereNotNegative(shares: vec2f, atStart: f32, atEnd: f32) -> vec2f {
  let crossing = atStart / (atStart - atEnd);
  let first = select(0.0, crossing, (atStart < 0.0) & (atEnd >= 0.0));
  return vec2f(max(shares.x, first), min(shares.y, select(1.0, crossing, (atEnd < 0.0) & (atStart >= 0.0))));
}

fn process(item: u32) {
  let work = entryOf(spans, item);
  let meshlet = openMeshlet(work.x / MESHLET_SLOTS);
  let style = styleAt(meshlet.material);
  let tube = tubeAt(meshlet, style, work.x % MESHLET_SLOTS);
  let band = vec4i(vec4u(work.y, work.y >> 16u, work.z, work.z >> 16u) & vec4u(0xffffu)) + draw.first.xyxy;

  // The band is narrowed to the stretch of the tube that can reach it.
  let outline = outlineOf(tube);
  let byColumns = work.w != 0u;
  let limits = vec2f(select(band.yw, band.xz, byColumns)) + vec2f(-1.0, 1.0);
  let start = select(outline[0].yw, outline[0].xz, byColumns);
  let end = select(outline[1].yw, outline[1].xz, byColumns);
  var shares = whereNotNegative(vec2f(0.0, 1.0), limits.y - start.x, limits.y - end.x);
  shares = whereNotNegative(shares, start.y - limits.x, end.y - limits.x);
  let pixels = pixelsUnder(mix(outline[0], outline[1], shares.x), mix(outline[0], outline[1], shares.y), band);
  if (all(pixels.xy <= pixels.zw)) {
    drawTubePixels(meshlet, work.x, style, tube, pixels);
  }
}

fn finish() {
  closeStore();
}
