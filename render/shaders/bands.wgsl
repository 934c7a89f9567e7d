// Draws the queued bands of large primitives, one thread a row.

@group(0) @binding(12) var<storage> bandQueue: Filled;
@group(0) @binding(13) var<storage> bands: array<vec4u>;

@compute @workgroup_size(BANDS_PER_GROUP * BAND_ROWS)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  // If the queue overflowed, it has holes, and the draw is about to be repeated.
  if (thread.x / BAND_ROWS >= bandQueue.count || bandQueue.count > arrayLength(&bands)) {
    return;
  }
  let band = bands[thread.x / BAND_ROWS];
  let row = bitcast<f32>(band.w) + f32(thread.x % BAND_ROWS);
  if (row <= frame.last.y) {
    openPage(band.x);
    drawRow(Corners(vertexAt(page, band.y & 0xffffu), vertexAt(page, band.y >> 16u), vertexAt(page, band.z)), row);
  }
}
