// What `litInScene` needs to know of a fragment, in eye space.
struct LitSurface {
  position: vec3f,
  // Of any length. They are 0 on a flat point or line that has no normal.
  normal: vec3f,
  face: vec3f,
  // Whether it gets no white and no gloss, as a colour map must not.
  isMatte: bool,
}

// The unit vector along `vector` or against it, whichever agrees with `side`. It points to the camera if there is none.
fn unitTowards(vector: vec3f, side: vec3f) -> vec3f {
  let scaled = vector / max(largestOf(vector), 1e-37);
  let turned = scaled * (inverseSqrt(max(dot(scaled, scaled), 1e-30)) * select(1.0, -1.0, dot(scaled, side) < 0.0));
  return select(turned, draw.headLight, all(vector == vec3f(0.0)));
}

fn towardsEye(position: vec3f) -> vec3f {
  return -vec3f(position.xy * draw.perspective, position.z);
}
