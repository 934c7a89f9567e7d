// Clipping planes. A list of them is named by one word: its first entry in `clipPlanes`, shifted left by 4, and its length.

// In eye space. A plane keeps the points p with dot(xyz, p) <= w.
@group(0) @binding(7) var clipPlanes: texture_storage_2d<rgba32uint, read>;

// SCENE_PLANES stands for the scene's own list.
fn resolvePlaneList(planeList: u32) -> u32 {
  return select(planeList, draw.planeList, planeList == SCENE_PLANES);
}

fn planeAt(planeList: u32, index: u32) -> vec4f {
  return select(vec4f(0.0, 0.0, 0.0, 1.0), floatsOf(clipPlanes, (planeList >> 4u) + index), index < (planeList & 15u));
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
