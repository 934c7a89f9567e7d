// Makes a level of the depth pyramid from the one below.

struct Step {
  below: Level,
  above: Level,
}

@group(0) @binding(0) var<uniform> levels: Step;
@group(0) @binding(1) var<storage, read_write> pyramid: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) cell: vec3u) {
  if (cell.x >= levels.above.width || cell.y >= levels.above.height) {
    return;
  }
  let last = vec2u(levels.below.width, levels.below.height) - 1u;
  var least = 0xffffffffu;
  for (var i = 0u; i < 16u; i++) {
    let at = min(cell.xy * 4u + vec2u(i % 4u, i / 4u), last);
    least = min(least, pyramid[levels.below.start + at.y * levels.below.width + at.x]);
  }
  pyramid[levels.above.start + cell.y * levels.above.width + cell.x] = least;
}
