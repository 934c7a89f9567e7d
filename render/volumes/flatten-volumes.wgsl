// One thread a pixel, since any ray may meet a volume.

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  draw = drawUniform;
  subvolume = subvolumeUniform;
  let pixel = subvolume.first + vec2i(thread.xy);
  if (all(pixel <= subvolume.last)) {
    flattenPixel(pixel);
    reportLongList();
  }
}
