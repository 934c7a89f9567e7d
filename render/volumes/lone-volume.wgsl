// What the fast ray marchers share. They serve a subvolume with one image, whose transfer function fits a table.

// A transfer function of at most four segments is computed as a sum of this many ramps, which is faster than a fetch
// from the table. 0 means the table.
override RAMPS: u32;

var<private> volume: Volume;
var<private> ramps: Ramps;
var<private> eyeRay: Ray;
var<private> path: Path;
// How far the march has come and may go, in steps of the path.
var<private> reached: f32;
var<private> limit: f32;

fn startMarch(ray: Ray, depths: vec2f) {
  volume = volumes.all[0];
  ramps = volumes.ramps;
  inverseAtlasSize = volumes.inverseAtlasSize;
  eyeRay = ray;
  path = pathThrough(volume, ray);
  let steps = clamp((unclipped(volume, ray, depths) - path.entryDepth) / path.stepDepth, vec2f(0.0), vec2f(path.steps));
  reached = steps.x;
  limit = steps.y;
}

// These two polynomials are within 1 in 10,000. A software driver takes twice as long over the built-in functions.
fn fastLog2(value: f32) -> f32 {
  // The mantissa is taken between the square roots of 1/2 and 2, so that values near 1 keep their precision.
  let exponent = (bitcast<i32>(value) - 0x3f3504f3) >> 23u;
  let x = bitcast<f32>(bitcast<i32>(value) - (exponent << 23u)) - 1.0;
  return f32(exponent) + x * (1.442639 - 0.720645 * x + x * x * (0.485827 - 0.389424 * x + 0.249356 * x * x));
}

// The opacity of a medium that halves the light so many times.
fn opacityOf(halvings: vec4f) -> vec4f {
  let power = max(-halvings, vec4f(-32.0));
  let whole = round(power);
  let x = power - whole;
  let scale = bitcast<vec4f>((vec4i(whole) + 127) << vec4u(23u));
  return 1.0 - scale - scale * x * (0.693137 + 0.240234 * x + x * x * (0.055837 + 0.009608 * x));
}

fn mediumAt(value: f32) -> vec4f {
  if (RAMPS == 0u) {
    return floatsOf(transfers, u32(i32(clamp(value * volume.table.x + volume.table.y, 0.0, volume.table.z))));
  }
  let shares = saturate((value - ramps.starts) * ramps.slopes);
  var sum = ramps.first + ramps.changes[0] * shares.x;
  sum += select(vec4f(0.0), ramps.changes[1] * shares.y, RAMPS > 1u);
  sum += select(vec4f(0.0), ramps.changes[2] * shares.z, RAMPS > 2u);
  sum += select(vec4f(0.0), ramps.changes[3] * shares.w, RAMPS > 3u);
  return vec4f(sum.rgb, max(-fastLog2(1.0 - sum.a), 0.0) * ramps.extinctionScale);
}

// The colour, and in `a` the extinction, of a value that lies this many steps along the path.
fn litMediumAt(value: f32, gradient: vec3f, step: f32) -> vec4f {
  let medium = mediumAt(value);
  let position = eyeRay.origin + eyeRay.direction * (path.entryDepth + step * path.stepDepth);
  var color = medium.rgb;
  if (SHADED) {
    color = shade(volume, color, gradient, position);
  }
  color = shadowedMedium(color, position);
  if (HAZE) {
    color = hazed(color, position);
  }
  return select(vec4f(color, medium.a), vec4f(0.0), isMissing(value));
}

fn stepsAt(depth: f32) -> f32 {
  return min((depth - path.entryDepth) / path.stepDepth, limit);
}

// The second test is early ray termination.
fn isDone(end: f32) -> bool {
  return (reached >= end) | (transmittance < TRANSMITTANCE_MIN);
}
