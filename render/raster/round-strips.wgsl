// Walks the strips of the visible meshlets, draws the small spheres and tubes, and queues the others.

// Each has a primitive's id, and its first and its last pixel as x | y << 16 in the region.
@group(0) @binding(20) var deferred: texture_storage_2d<rgba32uint, write>;

fn itemCount() -> u32 {
  return lengthOf(MESHLETS) * LANES;
}

fn deferTube(id: u32, pixels: vec4i) {
  let index = reserve(DEFERRED, 1u);
  let local = vec4u(pixels - draw.first.xyxy);
  if (index < capacityOf(DEFERRED)) {
    textureStore(deferred, texelOf(index), vec4u(id, local.xz | (local.yw << vec2u(16u)), 0u));
  }
}

fn process(item: u32) {
  let meshlet = openMeshlet(item / LANES);
  let style = styleAt(meshlet.material);
  let firstId = item / LANES * MESHLET_SLOTS + item % LANES;
  var tube: Tube;
  var step = 0u;
  loop {
    let id = firstId + step * LANES;
    let vertex = heapEntry(meshlet.vertices + id % MESHLET_SLOTS);
    let sphere = sphereAt(meshlet.toEye, style, vertex);
    tube = Tube(select(sphere, tube.end, TUBES && has(style, LINES)), sphere);
    let outline = outlineOf(tube);
    let pixels = pixelsUnder(outline[0], outline[1], vec4i(draw.first, draw.last));
    // By its size in the whole view, so that the same pass draws it whatever the rectangle.
    let isSmall = all(max(outline[0].zw, outline[1].zw) - min(outline[0].xy, outline[1].xy) <= vec2f(SMALL_SIDE));
    let isInFront = max(tube.start.z + tube.start.w, tube.end.z + tube.end.w) >= draw.near;
    if (((vertex.w & COMPLETES) != 0u) & isInFront & all(pixels.xy <= pixels.zw)) {
      if (isSmall) {
        drawTubePixels(meshlet, id, style, tube, pixels);
      } else {
        deferTube(id, pixels);
      }
    }
    continuing {
      step++;
      break if step == LANE_SLOTS;
    }
  }
}

fn finish() {
  closeStore();
}
