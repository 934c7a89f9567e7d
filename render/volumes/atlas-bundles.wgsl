// An atlas of 8-bit samples in which one fetch gives all eight corners of a cell. A texel's words are four samples
// along x from each of four rows: (y, z), (y + 1, z), (y, z + 1) and (y + 1, z + 1). The next texel starts 3 cells on.

@group(0) @binding(12) var atlas: texture_storage_3d<rgba32uint, read>;

// The four rows around a cell, with the samples at its near and far x in the lowest two bytes.
fn rowsAt(corner: vec3i) -> vec4i {
  // This divides by 3.
  let bundle = (corner.x * 21846) >> 16u;
  return vec4i(textureLoad(atlas, vec3i(bundle, corner.yz))) >> vec4u(u32(corner.x - 3 * bundle) * 8u);
}

fn sampleAt(texel: vec3i) -> f32 {
  return f32(rowsAt(texel).x & 0xff);
}

fn valueAt(texel: vec3f) -> f32 {
  let corner = vec3i(texel);
  let fraction = texel - vec3f(corner);
  let rows = rowsAt(corner);
  let left = rows & vec4i(0xff);
  let alongX = vec4f(left) + vec4f(((rows >> vec4u(8u)) & vec4i(0xff)) - left) * fraction.x;
  let alongY = alongX.xz + (alongX.yw - alongX.xz) * fraction.y;
  return alongY.x + (alongY.y - alongY.x) * fraction.z;
}

fn isMissing(value: f32) -> bool {
  return false;
}
