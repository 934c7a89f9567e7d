// Builds a Hi-Z pyramid: the farthest depth key of square cells, 4 pixels a side in level 0 and 4 times that in each next.

struct HiZLevel {
  // The first word, the width and the height of this level and of the one below.
  above: vec3u,
  below: vec3u,
}

@group(0) @binding(0) var<uniform> level: HiZLevel;
@group(0) @binding(1) var<storage> depthKeys: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> hiZ: array<u32>;

// Here `below` is the depth plane, whose width is counted in groups of four pixels.
@compute @workgroup_size(8, 8)
fn reduceDepth(@builtin(global_invocation_id) cell: vec3u) {
  if (all(cell.xy < level.above.yz)) {
    let at = min(cell.y * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(level.below.z - 1u)) * level.below.y + cell.x;
    let least = min(min(depthKeys[at.x], depthKeys[at.y]), min(depthKeys[at.z], depthKeys[at.w]));
    hiZ[level.above.x + cell.y * level.above.y + cell.x] = min(min(least.x, least.y), min(least.z, least.w));
  }
}

@compute @workgroup_size(8, 8)
fn reduceLevel(@builtin(global_invocation_id) cell: vec3u) {
  if (all(cell.xy < level.above.yz)) {
    var least = 0xffffffffu;
    for (var i = 0u; i < 16u; i++) {
      let at = min(cell.xy * 4u + vec2u(i % 4u, i / 4u), level.below.yz - 1u);
      least = min(least, hiZ[level.below.x + at.y * level.below.y + at.x]);
    }
    hiZ[level.above.x + cell.y * level.above.y + cell.x] = least;
  }
}
