// An atlas of 8-bit samples, which every GPU filters.

@group(0) @binding(12) var atlas: texture_3d<f32>;
@group(0) @binding(13) var atlasSampler: sampler;

fn valueAt(texel: vec3f) -> f32 {
  return textureSampleLevel(atlas, atlasSampler, (texel + 0.5) * inverseAtlasSize, 0.0).x * 255.0;
}

fn sampleAt(texel: vec3i) -> f32 {
  return round(textureLoad(atlas, texel, 0).x * 255.0);
}

fn isMissing(value: f32) -> bool {
  return false;
}
