// Marches through volumes that may overlap. Between the ends of any of their steps all matter is constant, so it is
// mixed and integrated exactly, and the result does not depend on where boxes cut the ray.

// The step or the stretch of empty space that the march is in.
struct Stretch {
  matter: Matter,
  // Where it ends, in steps and as a depth.
  endStep: f32,
  endDepth: f32,
}

var<private> eyeRay: Ray;
var<private> paths: array<Path, VOLUMES_MAX>;
var<private> stretches: array<Stretch, VOLUMES_MAX>;
// How far the march has come and may go, as depths.
var<private> reached: f32;
var<private> limit: f32;

fn startMarch(ray: Ray, depths: vec2f) {
  inverseAtlasSize = volumes.inverseAtlasSize;
  eyeRay = ray;
  let kept = unclipped(ray, depths);
  reached = kept.x;
  limit = kept.y;
  for (var i = 0u; i < volumes.count; i++) {
    let path = pathThrough(volumes.all[i], ray);
    let step = clamp(floor((reached - path.entryDepth) / path.stepDepth), 0.0, path.steps);
    paths[i] = path;
    stretches[i] = Stretch(Matter(), step, path.entryDepth + step * path.stepDepth);
  }
}

fn stretchFrom(index: u32, step: f32) -> Stretch {
  let path = paths[index];
  if (step >= path.steps) {
    return Stretch(Matter(), step, FAR);
  }
  let volume = volumes.all[index];
  let run = runAt(volume, path, step);
  let end = select(step + 1.0, min(run.end, path.steps), run.empty);
  var stretch = Stretch(Matter(), end, path.entryDepth + end * path.stepDepth);
  if (!run.empty) {
    let position = eyeRay.origin + eyeRay.direction * (stretch.endDepth - 0.5 * path.stepDepth);
    let texel = path.origin + run.shift + path.step * step;
    stretch.matter = matterOf(volume, index, valueAt(texel), texel, position);
  }
  return stretch;
}

fn marchTo(depth: f32) {
  let end = min(depth, limit);
  if ((reached >= end) | (clearness < DARK)) {
    return;
  }
  loop {
    var next = end;
    var mixed = vec4f(0.0);
    var i = 0u;
    loop {
      var stretch = stretches[i];
      if (stretch.endDepth <= reached) {
        stretch = stretchFrom(i, stretch.endStep);
        stretches[i] = stretch;
      }
      mixed += vec4f(stretch.matter.color, 1.0) * stretch.matter.absorption;
      next = min(next, max(stretch.endDepth, reached));
      continuing {
        i++;
        break if i == volumes.count;
      }
    }
    addBehind(mixed.rgb / max(mixed.a, 1e-30), 1.0 - exp2(mixed.a * length(eyeRay.direction) * (reached - next)));
    reached = next;
    continuing {
      break if (reached >= end) | (clearness < DARK);
    }
  }
}
