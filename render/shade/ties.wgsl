// Of the fragments that share a pixel's nearest depth, finds the place of the earliest in the scene.

@group(0) @binding(20) var loggedFragments: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(21) var<storage> ties: array<u32>;
@group(0) @binding(22) var<storage, read_write> places: array<atomic<u32>>;

fn itemCount() -> u32 {
  return lengthOf(TIES);
}

fn process(item: u32) {
  let entry = entryOf(loggedFragments, ties[item]);
  atomicMin(&places[((entry.x >> 16u) & 0x7fffu) * draw.stride + (entry.x & 0xffffu)], entry.w);
}

fn finish() {}
