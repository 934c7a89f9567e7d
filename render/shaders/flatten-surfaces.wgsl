// For a cell with no volume in it. A thread has four pixels of the frame, and passes over those with nothing to blend.

fn startMarch(ray: Ray, depths: vec2f) {}

fn marchTo(depth: f32) {}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  cell = cellUniform;
  let first = frame.first + vec2f(vec2i(thread.xy) * vec2i(4, 1));
  let fourHeads = select(vec4u(0u), entryOf(heads, indexOf(first) / 4u), SURFACES);
  let fourSolids = entryOf(solidNearness, indexOf(first) / 4u);
  var waiting = ((fourHeads | (fourSolids * cell.ownsSolids)) != vec4u(0u)) & vec4(all(first <= frame.last));
  if (!any(waiting)) {
    return;
  }
  loop {
    let column = select(select(select(3u, 2u, waiting.z), 1u, waiting.y), 0u, waiting.x);
    flattenPixel(first + vec2f(f32(i32(column)), 0.0), componentOf(fourHeads, column), componentOf(fourSolids, column));
    continuing {
      waiting &= vec4u(0u, 1u, 2u, 3u) > vec4u(column);
      break if !any(waiting);
    }
  }
}
