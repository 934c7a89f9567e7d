// For transparent and cut-out surfaces: logs every fragment that is not behind an opaque surface.

const LOG_QUEUE = FRAGMENTS;

@group(0) @binding(11) var<storage> depthKeys: array<u32>;

fn store(pixel: vec2i, key: u32, id: u32, place: u32) {
  if (key >= depthKeys[pixelIndex(pixel)]) {
    appendFragment(pixel, key, id, place, false);
  }
}

fn closeStore() {
  closeLog();
}
