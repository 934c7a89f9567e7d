// Draws a triangle of a few pixels on the thread that walks its strip.
// Loops here test at their end: a software driver runs a body once more, for nothing, when the test comes first.

// The pixel centres that a primitive may cover, first and last, before they are clamped to the draw.
fn boundsOf(corners: Corners) -> vec4f {
  let least = min(corners.a.screen, min(corners.b.screen, corners.c.screen));
  let greatest = max(corners.a.screen, max(corners.b.screen, corners.c.screen));
  return vec4f(least, greatest);
}

fn isOnGrid(corners: Corners) -> bool {
  return isSnapped(corners.a) & isSnapped(corners.b) & isSnapped(corners.c);
}

fn wedge(u: vec2f, v: vec2f) -> f32 {
  return u.x * v.y - u.y * v.x;
}

// Of two triangles that share an edge, exactly one owns the pixel centres on it. `inward` points into the triangle.
fn ownsEdge(inward: vec2f) -> bool {
  return select(inward.x, inward.y, inward.x == 0.0) > 0.0;
}

// Less than any nonzero edge function of snapped vertices, which are multiples of 2^-16.
fn tieBreak(start: vec2f, end: vec2f, winding: f32) -> f32 {
  return select(0.0, 0x1p-17, ownsEdge(vec2f(start.y - end.y, end.x - start.x) * winding));
}

fn edgesAt(corners: Corners, pixel: vec2f, winding: f32) -> vec3f {
  let a = corners.a.screen - pixel;
  let b = corners.b.screen - pixel;
  let c = corners.c.screen - pixel;
  return vec3f(wedge(b, c), wedge(c, a), wedge(a, b)) * winding;
}

fn weightsOf(corners: Corners, edges: vec3f) -> vec3f {
  let weights = edges * vec3f(corners.a.inverseSpread, corners.b.inverseSpread, corners.c.inverseSpread);
  return weights * (1.0 / (weights.x + weights.y + weights.z));
}

fn smallSample(corners: Corners, pixel: vec2f, winding: f32) -> Sample {
  var sample: Sample;
  sample.weights = weightsOf(corners, edgesAt(corners, pixel, winding));
  // As differences, so that a sheet facing the eye has one depth however it is triangulated.
  let rise = vec2f(corners.b.position.z, corners.c.position.z) - corners.a.position.z;
  sample.depth = corners.a.position.z + dot(rise, sample.weights.yz);
  if (COORDS == 1u) {
    let across = weightsOf(corners, edgesAt(corners, pixel + vec2f(frame.density.x, 0.0), winding));
    let down = weightsOf(corners, edgesAt(corners, pixel + vec2f(0.0, frame.density.y), winding));
    sample.slopes = mat2x2f(coordsAt(corners, across - sample.weights), coordsAt(corners, down - sample.weights));
  }
  return sample;
}

struct Search {
  pixel: vec2f,
  found: bool,
}

// Finds the first covered pixel after `start` in reading order. Finding is cheap and emitting is dear, so threads
// search apart and then emit together.
fn nextCovered(corners: Corners, start: vec2f, pixels: vec4f, winding: f32, ties: vec3f) -> Search {
  var search = Search(start, false);
  loop {
    let pixel = search.pixel;
    search.pixel = select(vec2f(pixel.x + 1.0, pixel.y), vec2f(pixels.x, pixel.y + 1.0), pixel.x >= pixels.z);
    let edges = edgesAt(corners, search.pixel, winding) + ties;
    search.found = all(edges > vec3f(0.0)) & (search.pixel.y <= pixels.w);
    continuing {
      break if search.found | (search.pixel.y + f32(search.pixel.x >= pixels.z) > pixels.w);
    }
  }
  return search;
}

fn drawSmall(corners: Corners, pixels: vec4f) {
  let a = corners.a.screen;
  let b = corners.b.screen;
  let c = corners.c.screen;
  let winding = select(1.0, -1.0, wedge(b - a, c - a) < 0.0);
  let ties = vec3f(tieBreak(b, c, winding), tieBreak(c, a, winding), tieBreak(a, b, winding));
  var search = nextCovered(corners, vec2f(pixels.x - 1.0, pixels.y), pixels, winding, ties);
  if (search.found) {
    loop {
      emit(corners, search.pixel, smallSample(corners, search.pixel, winding));
      search = nextCovered(corners, search.pixel, pixels, winding, ties);
      continuing {
        break if !search.found;
      }
    }
  }
}
