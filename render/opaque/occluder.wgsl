// Spreads the runs of an opaque tile, which other workers drew, into the planes of depth keys and places.

struct OccluderSize {
  runCount: u32,
  // Where the depths and the places start in `occluder`.
  firstDepth: u32,
  firstPlace: u32,
}

@group(0) @binding(1) var<uniform> occluderSize: OccluderSize;
// It opens with three words a run: its first pixel in the planes, its first pixel in the tile, and its length.
@group(0) @binding(2) var<storage> occluder: array<u32>;
@group(0) @binding(3) var<storage, read_write> depthKeys: array<u32>;
@group(0) @binding(4) var<storage, read_write> places: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let size = occluderSize;
  let unitBits = drawUniform.unitBits;
  let run = thread.y * groups.x * 64u + thread.x;
  if (run >= size.runCount) {
    return;
  }
  let start = occluder[3u * run];
  let source = occluder[3u * run + 1u];
  let length = occluder[3u * run + 2u];
  var i = 0u;
  loop {
    depthKeys[start + i] = ~(occluder[size.firstDepth + source + i] - unitBits);
    places[start + i] = occluder[size.firstPlace + source + i];
    continuing {
      i++;
      break if i >= length;
    }
  }
}
