// The visibility buffer on 32-bit atomics: a maximum of depth keys, and a log of the fragments that were nearest so far.

const LOG_QUEUE = CANDIDATES;

@group(0) @binding(11) var<storage, read_write> depthKeys: array<atomic<u32>>;

fn store(pixel: vec2i, key: u32, id: u32, place: u32) {
  let before = atomicMax(&depthKeys[pixelIndex(pixel)], key);
  if (key >= before) {
    appendFragment(pixel, key, id, place, key == before);
  }
}

fn closeStore() {
  closeLog();
}
