// What every pass knows about the rectangle that is being drawn. Eye space has x right, y up and z forward, so z is
// depth. Pixel centres lie at whole coordinates of the view's grid, whichever rectangle of it is drawn.
//
// The shaders also have to run well on Mesa 22.3's llvmpipe, which explains three habits. It runs both sides of every
// `if`, and every loop at least once, so loops test at their end. It fetches uniforms anew in every iteration, so they
// are copied to private variables. And it silently ends a thread's loops after 65,535 iterations in all.

struct DrawRegion {
  focal: vec2f,
  // Where the forward axis meets the grid.
  centre: vec2f,
  // The first and the last pixel drawn.
  first: vec2i,
  last: vec2i,
  // Grid pixels to one pixel of the picture.
  density: vec2f,
  near: f32,
  // 1 for a perspective view, 0 for an orthographic one.
  perspective: f32,
  // From eye space to the world's axes, with the eye as origin. The box is given there.
  toWorld: mat3x3f,
  boxMin: vec3f,
  // Pixels from one row of a plane to the next.
  stride: u32,
  boxMax: vec3f,
  placeShift: u32,
  // The eye in the world, as the sum of two floats.
  eyeHigh: vec3f,
  // From the world's units to those of eye space. It is a power of two.
  inverseUnit: f32,
  eyeLow: vec3f,
  // Added to the bits of a depth, this takes it to the world's units.
  unitBits: u32,
  // The least x and y, and the greatest, of the guard band where w is 1.
  guard: vec4f,
  keyLight: vec3f,
  hazeStart: f32,
  headLight: vec3f,
  hazeSlope: f32,
  halfway: vec3f,
  // The error in grid pixels that a level of detail may have.
  errorPixels: f32,
  hazeColor: vec3f,
  // The scene's clipping planes; see `clip.wgsl`.
  planeList: u32,
  // A colour that is mixed into everything, and its share.
  tint: vec4f,
  // Where the point clouds start along `headLight`, and 1 over their depth.
  depthCue: vec2f,
  // The camera's up.
  upward: vec3f,
  // Always 0, which the compiler cannot know.
  zero: u32,
  // Multiplies the widths of points and lines.
  pixelRatio: f32,
}

@group(0) @binding(0) var<uniform> drawUniform: DrawRegion;

var<private> draw: DrawRegion;

const FAR = 1e30;

// The w of homogeneous coordinates: what x and y are divided by at a depth.
fn perspectiveW(depth: f32) -> f32 {
  return select(1.0, depth, draw.perspective > 0.0);
}

// The eye-space x and y of a pixel's centre where w is 1.
fn pixelToViewXY(pixel: vec2f) -> vec2f {
  return (pixel - draw.centre) / draw.focal;
}

fn positionAt(pixel: vec2i, depth: f32) -> vec3f {
  return vec3f(pixelToViewXY(vec2f(pixel)) * perspectiveW(depth), depth);
}

// The points of a ray are origin + depth * direction.
struct Ray {
  origin: vec3f,
  direction: vec3f,
}

fn rayThrough(pixel: vec2f) -> Ray {
  let viewXY = pixelToViewXY(pixel);
  return Ray(vec3f(viewXY * (1.0 - draw.perspective), 0.0), vec3f(viewXY * draw.perspective, 1.0));
}

fn pixelIndex(pixel: vec2i) -> u32 {
  let local = vec2u(pixel - draw.first);
  return local.y * draw.stride + local.x;
}

// A depth key is a depth as a word that grows towards the eye (reversed depth), so that 0 means an empty pixel.
fn keyOfDepth(depth: f32) -> u32 {
  return ~bitcast<u32>(depth);
}

fn depthOfKey(key: u32) -> f32 {
  return bitcast<f32>(~key);
}

// Returns the value unchanged, but keeps the compiler from reordering the arithmetic before it with that after it.
fn pinned(value: vec3f) -> vec3f {
  return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(draw.zero));
}

fn largestOf(v: vec3f) -> f32 {
  return max(abs(v.x), max(abs(v.y), abs(v.z)));
}

fn hazed(color: vec3f, position: vec3f) -> vec3f {
  return mix(color, draw.hazeColor, saturate((length(position) - draw.hazeStart) * draw.hazeSlope));
}
