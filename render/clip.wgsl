// Clipping planes. A list of them is named by one word: its first entry in `clipPlanes`, shifted left by 4, and its length.

// In eye space. A plane keeps the points p with dot(xyz, p) <= w.
// This table is bound as a sampled texture, since some passes have eight storage textures without it.
@group(0) @binding(7) var clipPlanes: texture_2d<u32>;

// SCENE_PLANES stands for the scene's own list.
fn resolvePlaneList(planeList: u32) -> u32 {
  return select(planeList, draw.planeList, planeList == SCENE_PLANES);
}

fn planeAt(planeList: u32, index: u32) -> vec4f {
  let plane = bitcast<vec4f>(textureLoad(clipPlanes, texelOf((planeList >> 4u) + index), 0));
  return select(vec4f(0.0, 0.0, 0.0, 1.0), plane, index < (planeList & 15u));
}

fn isKeptBy(planeList: u32, position: vec3f) -> bool {
  var kept = true;
  var index = 0u;
  loop {
    let plane = planeAt(planeList, index);
    kept &= dot(plane.xyz, position) <= plane.w;
    continuing {
      index++;
      break if index >= (planeList & 15u);
    }
  }
  return kept;
}
