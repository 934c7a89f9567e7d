// What every pass knows about the draw. Eye space has x right, y up and z forward, so z is depth.
// Pixel centres lie at whole coordinates of the view's grid, whichever rectangle of it is drawn.

struct Frame {
  focal: vec2f,
  centre: vec2f,
  // The first and last pixel drawn.
  first: vec2f,
  last: vec2f,
  density: vec2f,
  near: f32,
  // 1 for a perspective view, 0 for an orthographic one.
  perspective: f32,
  // From eye space to the world's axes, with the eye as origin. The box is given there.
  toWorld: mat3x3f,
  boxMin: vec3f,
  stride: u32,
  boxMax: vec3f,
  placeShift: u32,
  keyLight: vec3f,
  hazeStart: f32,
  headLight: vec3f,
  hazeSlope: f32,
  halfway: vec3f,
  hazeColor: vec3f,
  clipPlane: vec4f,
}

@group(0) @binding(0) var<uniform> frameUniform: Frame;

// A kernel starts by copying its uniforms, because a software driver would otherwise fetch them anew in every loop.
var<private> frame: Frame;

const FAR = 1e30;

// What x and y are divided by at a depth.
fn spreadAt(depth: f32) -> f32 {
  return select(1.0, depth, frame.perspective > 0.0);
}

// The eye-space x and y of a pixel's centre where the spread is 1.
fn aimAt(pixel: vec2f) -> vec2f {
  return (pixel - frame.centre) / frame.focal;
}

// Points of a ray are origin + depth * direction.
struct Ray {
  origin: vec3f,
  direction: vec3f,
}

fn rayThrough(pixel: vec2f) -> Ray {
  let aim = aimAt(pixel);
  return Ray(vec3f(aim * (1.0 - frame.perspective), 0.0), vec3f(aim * frame.perspective, 1.0));
}

fn indexOf(pixel: vec2f) -> u32 {
  let local = vec2u(vec2i(pixel - frame.first));
  return local.y * frame.stride + local.x;
}

// A depth as a word that grows towards the eye, so that a cleared buffer means "nothing here".
fn nearnessOf(depth: f32) -> u32 {
  return ~bitcast<u32>(depth);
}

fn hazed(color: vec3f, position: vec3f) -> vec3f {
  return mix(color, frame.hazeColor, saturate((length(position) - frame.hazeStart) * frame.hazeSlope));
}
