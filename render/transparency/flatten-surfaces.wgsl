// For a subvolume with no volume in it. A thread has THREAD_PIXELS pixels of a row, and passes over those that
// have nothing to blend.

override THREAD_PIXELS: u32;

fn startMarch(ray: Ray, depths: vec2f) {}

fn marchTo(depth: f32) {}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  draw = drawUniform;
  subvolume = subvolumeUniform;
  // Threads beside each other take rows above each other, whose lists are most alike.
  let first = vec2i(draw.first.x + i32(thread.y * THREAD_PIXELS), subvolume.first.y + i32(thread.x));
  if (any(first > subvolume.last)) {
    return;
  }
  var waiting = 0u;
  for (var column = 0u; column < THREAD_PIXELS; column += 4u) {
    let group = (pixelIndex(first) + column) / 4u;
    let words = select(vec4u(0u), entryOf(heads, group), SURFACES) | (entryOf(depthKeys, group) * subvolume.ownsOpaque);
    let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), words != vec4u(0u));
    waiting |= (bits.x | bits.y | bits.z | bits.w) << column;
  }
  if (waiting == 0u) {
    return;
  }
  loop {
    flattenPixel(first + vec2i(i32(lowestBit(waiting)), 0));
    continuing {
      waiting &= waiting - 1u;
      break if waiting == 0u;
    }
  }
  reportLongList();
}
