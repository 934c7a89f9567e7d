// Each thread scatters fragments over a small patch of a 1920x1080 picture, as a strip of small triangles does.
// The file that it is joined with says how one is kept.

const WIDTH = 1920u;
const HEIGHT = 1080u;

fn scrambled(seed: u32) -> u32 {
  let mixed = (seed ^ (seed >> 15u)) * 0x2c1b3c6du;
  return (mixed ^ (mixed >> 12u)) * 0x297a2d39u;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  let place = scrambled(thread.x / 4u);
  let corner = vec2u(place % (WIDTH - 8u), (place >> 12u) % (HEIGHT - 8u));
  for (var i = 0u; i < 16u; i++) {
    let pixel = corner + vec2u(i % 8u, (thread.x % 4u) * 2u + i / 8u);
    keep(pixel.y * WIDTH + pixel.x, scrambled(place) >> 1u, thread.x);
  }
}
