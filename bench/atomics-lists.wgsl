// What the renderer does: a 32-bit atomic for depth, and a linked list of the fragments that pass it.

struct Pixel {
  nearness: atomic<u32>,
  head: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> pixels: array<Pixel>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(2) var<storage, read_write> fragments: array<vec4u>;

var<private> last = 0u;

fn keep(pixel: u32, nearness: u32, place: u32) {
  if (nearness >= atomicMax(&pixels[pixel].nearness, nearness)) {
    if (last % 4u == 0u) {
      last = atomicAdd(&count, 4u);
    }
    last++;
    fragments[last] = vec4u(nearness, place, 0u, atomicExchange(&pixels[pixel].head, last));
  }
}
