// Marches through the only volume of a cell.

var<private> volume: Volume;
var<private> eyeRay: Ray;
var<private> path: Path;
// How far the march has come and may go, in steps.
var<private> reached: f32;
var<private> limit: f32;

fn startMarch(ray: Ray, depths: vec2f) {
  volume = volumes.all[0];
  inverseAtlasSize = volumes.inverseAtlasSize;
  eyeRay = ray;
  path = pathThrough(volume, ray);
  let steps = clamp((unclipped(ray, depths) - path.entryDepth) / path.stepDepth, vec2f(0.0), vec2f(path.steps));
  reached = steps.x;
  limit = steps.y;
}

fn skipEmptySpace(end: f32) -> Run {
  var run: Run;
  loop {
    run = runAt(volume, path, floor(reached));
    reached = select(reached, min(run.end, end), run.empty);
    continuing {
      break if !run.empty | (reached >= end);
    }
  }
  return run;
}

fn matterOfStep(step: f32, value: f32, texel: vec3f) -> Matter {
  let position = eyeRay.origin + eyeRay.direction * (path.entryDepth + (step + 0.5) * path.stepDepth);
  return matterOf(volume, 0u, value, texel, position);
}

// Four steps a turn, with all their samples fetched before any is used, so that the fetches overlap.
// Steps past the end repeat the last one, and have no length.
fn marchRun(run: Run, end: f32) {
  let origin = path.origin + run.shift;
  let stepLength = path.stepDepth * length(eyeRay.direction);
  var first = floor(reached);
  loop {
    let starts = first + vec4f(0.0, 1.0, 2.0, 3.0);
    let steps = min(starts, vec4f(run.end - 1.0));
    let texels = mat4x3f(origin + path.step * steps.x, origin + path.step * steps.y, origin + path.step * steps.z, origin + path.step * steps.w);
    let values = vec4f(valueAt(texels[0]), valueAt(texels[1]), valueAt(texels[2]), valueAt(texels[3]));
    let a = matterOfStep(steps.x, values.x, texels[0]);
    let b = matterOfStep(steps.y, values.y, texels[1]);
    let c = matterOfStep(steps.z, values.z, texels[2]);
    let d = matterOfStep(steps.w, values.w, texels[3]);
    let lengths = max(min(starts + 1.0, vec4f(end)) - max(starts, vec4f(reached)), vec4f(0.0)) * stepLength;
    let alphas = 1.0 - exp2(-vec4f(a.absorption, b.absorption, c.absorption, d.absorption) * lengths);
    addBehind(a.color, alphas.x);
    addBehind(b.color, alphas.y);
    addBehind(c.color, alphas.z);
    addBehind(d.color, alphas.w);
    continuing {
      first += 4.0;
      break if first >= end;
    }
  }
  reached = end;
}

fn marchTo(depth: f32) {
  let end = min((depth - path.entryDepth) / path.stepDepth, limit);
  if ((reached >= end) | (clearness < DARK)) {
    return;
  }
  loop {
    let run = skipEmptySpace(end);
    if (!run.empty) {
      marchRun(run, min(run.end, end));
    }
    continuing {
      break if (reached >= end) | (clearness < DARK);
    }
  }
}
