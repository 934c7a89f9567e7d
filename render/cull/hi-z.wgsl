// Builds one level of a Hi-Z pyramid: the farthest depth key of square cells, 4 pixels a side in level 0 and 4 times
// that in each next.

// The first word of a level, the words from one row to the next, its width and its height.
struct HiZLevel {
  above: vec4u,
  // The level below, or the plane of depth keys.
  below: vec4u,
}

@group(0) @binding(0) var<uniform> level: HiZLevel;
@group(0) @binding(1) var keysBelow: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(2) var<storage, read_write> hiZ: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) cell: vec3u) {
  let below = level.below;
  if (all(cell.xy < level.above.zw)) {
    let at = (below.x + min(cell.y * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(below.w - 1u)) * below.y) / 4u + cell.x;
    let columns = min(min(entryOf(keysBelow, at.x), entryOf(keysBelow, at.y)), min(entryOf(keysBelow, at.z), entryOf(keysBelow, at.w)));
    let least = select(columns.xxxx, columns, cell.x * 4u + vec4u(0u, 1u, 2u, 3u) < below.zzzz);
    hiZ[level.above.x + cell.y * level.above.y + cell.x] = min(min(least.x, least.y), min(least.z, least.w));
  }
}
