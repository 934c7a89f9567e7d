// What `litInScene` needs to know of a fragment, in eye space.
struct LitSurface {
  position: vec3f,
  // Of any length. They are 0 on a flat point or line that has no normal.
  normal: vec3f,
  face: vec3f,
  // Whether its colour comes from a colour map, and so gets no white and no gloss.
  isMapped: bool,
}
