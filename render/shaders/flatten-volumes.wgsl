// One thread a pixel, since any ray may meet a volume.

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  cell = cellUniform;
  let pixel = cell.first + vec2f(vec2i(thread.xy));
  if (all(pixel <= cell.last)) {
    flattenPixel(pixel, wordOf(heads, indexOf(pixel)), wordOf(solidNearness, indexOf(pixel)));
  }
}
