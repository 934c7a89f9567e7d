// Walks the strips of the visible meshlets, one thread each, so that a vertex is read once for each primitive. It draws
// the small primitives and queues the others. `small-triangle.wgsl` or `small-mark.wgsl` supplies the drawing.

// Each has a primitive's id.
@group(0) @binding(20) var deferred: texture_storage_2d<rgba32uint, write>;

var<private> meshlet: Meshlet;
var<private> style: Style;
// The id of the strip's first slot.
var<private> firstId: u32;

fn itemCount() -> u32 {
  return lengthOf(MESHLETS) * LANES;
}

// `steps` has a bit for each step of the strip.
fn deferPrimitives(steps: u32) {
  var index = reserve(DEFERRED, countOneBits(steps));
  var left = steps;
  loop {
    if (index < capacityOf(DEFERRED)) {
      textureStore(deferred, texelOf(index), vec4u(firstId + lowestBit(left) * LANES));
    }
    continuing {
      index++;
      left &= left - 1u;
      break if left == 0u;
    }
  }
}

fn process(item: u32) {
  meshlet = openMeshlet(item / LANES);
  style = styleAt(meshlet.material);
  firstId = item / LANES * MESHLET_SLOTS + item % LANES;
  var a: ScreenVertex;
  var b: ScreenVertex;
  var c: ScreenVertex;
  var others = 0u;
  var step = 0u;
  loop {
    loop {
      let vertex = heapEntry(meshlet.vertices + item % LANES + step * LANES);
      if ((vertex.w & KEEP_OLDEST) == 0u) {
        a = b;
      }
      b = c;
      c = project(toEyeSpace(meshlet.toEye, vertex));
      let completes = (vertex.w & COMPLETES) != 0u;
      let bounds = snappedBounds(a, b, c);
      let pixels = pixelsBetween(bounds.xy, bounds.zw);
      let inFront = isInFront(a, b, c);
      let isSmall = inFront & all(bounds.zw - bounds.xy <= vec2i(SMALL_SIDE * 256));
      let hasPixels = all(pixels.xy <= pixels.zw);
      others |= u32(completes & !isSmall & (hasPixels | !inFront)) << step;
      if (completes & isSmall & hasPixels) {
        drawSmall(step, a, b, c, pixels);
      }
      continuing {
        step++;
        break if (step == LANE_SLOTS) | mustFlush();
      }
    }
    flushFragments();
    continuing {
      break if step == LANE_SLOTS;
    }
  }
  if (others != 0u) {
    deferPrimitives(others);
  }
}

fn finish() {
  closeStore();
}
