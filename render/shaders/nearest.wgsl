// Picks the front fragment of each opaque list by (depth, place, colour). A thread has four pixels.

// Mesa 22.3 silently ends a thread's loops after 65,535 turns in all, so longer lists are thinned on the CPU.
const LIST_MAX = 4096u;

@group(0) @binding(1) var heads: texture_2d<u32>;
@group(0) @binding(2) var fragments: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> tally: Tally;
@group(0) @binding(4) var<storage, read_write> solidColors: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> solidPlaces: array<vec4u>;

var<private> longest = 0u;

// Its place and colour; a pixel with no fragment has colour 0.
fn frontOf(head: u32) -> vec2u {
  var front = vec3u(0u);
  var index = head;
  var walked = 0u;
  loop {
    let fragment = entryOf(fragments, index);
    let earlier = select(fragment.y < front.y, fragment.z < front.z, fragment.y == front.y);
    if (select(fragment.x > front.x, earlier, fragment.x == front.x)) {
      front = fragment.xyz;
    }
    continuing {
      index = nextOf(fragment);
      walked++;
      break if (index == 0u) | (walked > LIST_MAX);
    }
  }
  longest = max(longest, walked);
  return front.yz;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  if (thread.x * 4u >= frame.stride || f32(thread.y) > frame.last.y - frame.first.y) {
    return;
  }
  let index = thread.y * (frame.stride / 4u) + thread.x;
  let head = entryOf(heads, index);
  let a = frontOf(head.x);
  let b = frontOf(head.y);
  let c = frontOf(head.z);
  let d = frontOf(head.w);
  solidPlaces[index] = vec4u(a.x, b.x, c.x, d.x);
  solidColors[index] = vec4u(a.y, b.y, c.y, d.y);
  if (longest > LIST_MAX) {
    atomicStore(&tally.tooDeep, 1u);
  }
}
