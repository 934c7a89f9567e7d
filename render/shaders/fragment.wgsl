// Each pixel has a linked list of fragments. Fragment 0 ends a list. A fragment is four words:
//   x: its nearness;  y: its place in the scene;  z: red, green, blue and the high byte of a straight alpha;
//   w: the next fragment, shifted left by 8, and the low byte of alpha.

struct Tally {
  // These count past the room there is, so that the next try can be given enough.
  fragments: atomic<u32>,
  bands: atomic<u32>,
  // Set if a list was too long for one thread to walk.
  tooDeep: atomic<u32>,
}

fn packFragment(nearness: u32, place: u32, color: vec4f, next: u32) -> vec4u {
  let levels = vec4u(vec4i(saturate(color) * vec4f(255.0, 255.0, 255.0, 65535.0) + 0.5));
  let word = levels.r | (levels.g << 8u) | (levels.b << 16u) | ((levels.a >> 8u) << 24u);
  return vec4u(nearness, place, word, (next << 8u) | (levels.a & 0xffu));
}

fn nextOf(fragment: vec4u) -> u32 {
  return fragment.w >> 8u;
}

fn depthOf(fragment: vec4u) -> f32 {
  return bitcast<f32>(~fragment.x);
}

fn colorOf(fragment: vec4u) -> vec4f {
  let levels = vec3u(fragment.z, fragment.z >> 8u, fragment.z >> 16u) & vec3u(0xffu);
  let alpha = ((fragment.z >> 24u) << 8u) | (fragment.w & 0xffu);
  return vec4f(vec4i(vec4u(levels, alpha))) * vec4f(vec3f(1.0 / 255.0), 1.0 / 65535.0);
}
