// Makes level 0 of the depth pyramid.

@group(0) @binding(1) var<uniform> base: Level;
@group(0) @binding(2) var solidNearness: texture_2d<u32>;
@group(0) @binding(3) var<storage, read_write> pyramid: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) cell: vec3u) {
  frame = frameUniform;
  if (cell.x >= base.width || cell.y >= base.height) {
    return;
  }
  let rows = min(cell.y * 4u + vec4u(0u, 1u, 2u, 3u), vec4u(u32(frame.last.y - frame.first.y)));
  let at = rows * base.width + cell.x;
  let upper = min(entryOf(solidNearness, at.x), entryOf(solidNearness, at.y));
  let least = min(upper, min(entryOf(solidNearness, at.z), entryOf(solidNearness, at.w)));
  pyramid[cell.y * base.width + cell.x] = min(min(least.x, least.y), min(least.z, least.w));
}
