// The A-buffer has a linked list of fragments for each pixel. Node 0 ends a list. A node is four words:
//   x: its depth key;  y: its place in the scene;  z: red, green, blue and the high 8 bits of alpha;
//   w: the next node, shifted left by 5, and the low 5 bits of alpha.
// Alpha is straight, as a float of 13 bits, so that thousands of faint layers add up correctly. `cpu-lists.ts` reads
// and writes the same layout.

fn packNode(key: u32, place: u32, color: u32, alpha: f32, next: u32) -> vec4u {
  let short = max((bitcast<u32>(saturate(alpha)) + (1u << (ALPHA_SHIFT - 1u))) >> ALPHA_SHIFT, ALPHA_ZERO) - ALPHA_ZERO;
  return vec4u(key, place, color | ((short >> 5u) << 24u), (next << 5u) | (short & 31u));
}

fn nextOf(node: vec4u) -> u32 {
  return node.w >> 5u;
}

fn colorOf(node: vec4u) -> vec4f {
  let levels = vec3u(node.z, node.z >> 8u, node.z >> 16u) & vec3u(0xffu);
  let short = ((node.z >> 24u) << 5u) | (node.w & 31u);
  return vec4f(vec3f(vec3i(levels)) * (1.0 / 255.0), select(bitcast<f32>((short + ALPHA_ZERO) << ALPHA_SHIFT), 0.0, short == 0u));
}
