// Cuts each sphere or tube that is not small into bands across its longer extent.

@group(0) @binding(20) var deferred: texture_storage_2d<rgba32uint, read>;

// In pixels.
const BAND_AREA = 1024;

fn itemCount() -> u32 {
  return lengthOf(DEFERRED);
}

fn process(item: u32) {
  let work = entryOf(deferred, item);
  let pixels = vec4i(vec4u(work.y, work.y >> 16u, work.z, work.z >> 16u) & vec4u(0xffffu)) + draw.first.xyxy;
  let size = pixels.zw - pixels.xy + 1;
  queueBands(work.x, pixels, size.x > size.y, clamp(BAND_AREA / min(size.x, size.y), 1, 32));
}

fn finish() {}
