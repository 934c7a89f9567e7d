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

fn mediumAt(value: f32) -> vec4f {
  if (RAMPS == 0u) {
    return floatsOf(transfers, u32(i32(clamp(value * volume.table.x + volume.table.y, 0.0, volume.table.z))));
  }
  let shares = saturate((value - ramps.starts) * ramps.slopes);
  var sum = ramps.first + ramps.changes[0] * shares.x;
  sum += select(vec4f(0.0), ramps.changes[1] * shares.y, RAMPS > 1u);
  sum += select(vec4f(0.0), ramps.changes[2] * shares.z, RAMPS > 2u);
  sum += select(vec4f(0.0), ramps.changes[3] * shares.w, RAMPS > 3u);
  return vec4f(sum.rgb, select(0.0, -log2(1.0 - sum.a) * ramps.extinctionScale, sum.a > 0.0));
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
