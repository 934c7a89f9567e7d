// Cuts each point or line that is not small into bands across its longer extent.

@group(0) @binding(20) var deferred: texture_storage_2d<rgba32uint, read>;

const BAND_THICKNESS = 16;

fn itemCount() -> u32 {
  return lengthOf(DEFERRED);
}

fn process(item: u32) {
  let id = entryOf(deferred, item).x;
  let meshlet = openMeshlet(id / MESHLET_SLOTS);
  let style = styleAt(meshlet.material);
  var segment: Segment;
  let isInside = clipMark(meshlet, style, id % MESHLET_SLOTS, &segment);
  let bounds = segmentBounds(segment, style);
  let pixels = pixelsBetween(bounds.xy, bounds.zw);
  if (isInside & all(pixels.xy <= pixels.zw)) {
    queueBands(id, pixels, bounds.z - bounds.x > bounds.w - bounds.y, BAND_THICKNESS);
  }
}

fn finish() {}
