// For transparent and cut-out surfaces: logs every fragment that is not behind an opaque surface.

const LOG_QUEUE = FRAGMENTS;

@group(0) @binding(11) var depthKeys: texture_storage_2d<rgba32uint, read>;

fn store(pixel: vec2i, key: u32, id: u32, place: u32) {
  if (key >= wordOf(depthKeys, pixelIndex(pixel))) {
    appendFragment(pixel, key, id, place, false);
  }
}

fn closeStore() {
  closeLog();
}
