// Takes vertices to the screen.

// A primitive this many pixels a side, or fewer, is drawn by the thread that walks its strip.
const SMALL_SIDE = 8;

struct ScreenVertex {
  exact: vec2f,
  // In 1/256 of a pixel, on the grid of the whole view. Coverage follows from these integers alone.
  snapped: vec2i,
  // What is linear across the screen: 1 / depth, or the depth in an orthographic view. It is negative behind the eye.
  linearDepth: f32,
}

fn project(position: vec3f) -> ScreenVertex {
  let inverse = pinned(vec3f(1.0 / max(perspectiveW(position.z), 1e-30))).x;
  let viewXY = pinned(position * inverse).xy;
  let exact = clamp(pinned(vec3f(fma(viewXY, draw.focal, draw.centre), 0.0)).xy, vec2f(-0x1p21), vec2f(0x1p21));
  let isInverse = (draw.perspective > 0.0) & (position.z > 0.0);
  return ScreenVertex(exact, vec2i(round(exact * 256.0)), select(position.z, inverse, isInverse));
}

// Takes a linear depth to a depth, and also back.
fn flipDepth(value: f32) -> f32 {
  return select(value, 1.0 / value, draw.perspective > 0.0);
}

// The first and the last pixel of the region whose centres lie between two snapped points.
fn pixelsBetween(least: vec2i, greatest: vec2i) -> vec4i {
  return vec4i(max((least + 255) >> vec2u(8u), draw.first), min(greatest >> vec2u(8u), draw.last));
}

// How far a point in eye space is inside each side of the guard band, which lies around the whole view.
fn guardDistances(position: vec3f) -> vec4f {
  let sides = pinned(vec3f(draw.guard.xy * perspectiveW(position.z), 0.0)).xy;
  let others = pinned(vec3f(draw.guard.zw * perspectiveW(position.z), 0.0)).xy;
  return vec4f(position.xy - sides, others - position.xy);
}

// Of two triangles that share an edge, exactly one owns the pixel centres on it: the top-left rule. (x, y) points inwards.
fn ownsEdges(x: vec3i, y: vec3i) -> vec3<bool> {
  return select(x, y, x == vec3i(0)) > vec3i(0);
}
