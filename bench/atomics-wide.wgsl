// One 64-bit atomic a fragment. It has room for depth and place, or for depth and colour, but not for all three.
enable atomic_vec2u_min_max;

@group(0) @binding(0) var<storage, read_write> pixels: array<atomic<vec2u>>;

fn keep(pixel: u32, nearness: u32, place: u32) {
  atomicStoreMax(&pixels[pixel], vec2u(place, nearness));
}
