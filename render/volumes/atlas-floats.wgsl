// An atlas of float samples. Not every GPU filters those, and those that do round the weights.

@group(0) @binding(12) var atlas: texture_3d<f32>;

fn sampleAt(texel: vec3i) -> f32 {
  return textureLoad(atlas, texel, 0).x;
}

fn rowAt(texel: vec3i, fraction: f32) -> f32 {
  return mix(sampleAt(texel), sampleAt(texel + vec3i(1, 0, 0)), fraction);
}

fn sliceAt(texel: vec3i, fraction: vec2f) -> f32 {
  return mix(rowAt(texel, fraction.x), rowAt(texel + vec3i(0, 1, 0), fraction.x), fraction.y);
}

fn valueAt(texel: vec3f) -> f32 {
  let corner = vec3i(texel);
  let fraction = texel - vec3f(corner);
  return mix(sliceAt(corner, fraction.xy), sliceAt(corner + vec3i(0, 0, 1), fraction.xy), fraction.z);
}

// By its bits, since a compiler may assume that floats are finite.
fn isMissing(value: f32) -> bool {
  return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}
