// Logs each pixel's winner of the 64-bit visibility buffer, and empties that buffer for the next batch.

@group(0) @binding(20) var<storage, read_write> visibility: array<vec4u>;

fn itemCount() -> u32 {
  return draw.stride * u32(draw.last.y - draw.first.y + 1);
}

fn process(item: u32) {
  let maxima = visibility[item];
  if (maxima.y == 0u) {
    return;
  }
  visibility[item] = vec4u(0u);
  let id = maxima.x & ((1u << ID_BITS) - 1u);
  let place = primitiveAt(openMeshlet(id / MESHLET_SLOTS), id, 0u).place;
  if (place != ~maxima.z) {
    report(UNSETTLED_TIES, 1u);
  }
  store(draw.first + vec2i(vec2u(item % draw.stride, item / draw.stride)), maxima.y, id, place);
}

fn finish() {
  closeStore();
}
