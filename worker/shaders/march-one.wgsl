// Marches through the only volume of a cell.

var<private> eyeRay: Ray;
var<private> path: Path;
// How far the march has come and may go, in steps.
var<private> reached: f32;
var<private> limit: f32;

fn startMarch(ray: Ray, depths: vec2f) {
  eyeRay = ray;
  path = pathThrough(volumes.all[0], ray);
  let steps = clamp((unclipped(ray, depths) - path.entryDepth) / path.stepDepth, vec2f(0.0), vec2f(path.steps));
  reached = steps.x;
  limit = steps.y;
}

fn skipEmptySpace(end: f32) -> Run {
  var run: Run;
  loop {
    run = runAt(volumes.all[0], path, floor(reached));
    reached = select(reached, min(run.end, end), run.empty);
    continuing {
      break if !run.empty | (reached >= end);
    }
  }
  return run;
}

fn marchRun(run: Run, end: f32) {
  let origin = path.origin + run.shift;
  let stepLength = path.stepDepth * length(eyeRay.direction);
  var step = floor(reached);
  loop {
    let position = eyeRay.origin + eyeRay.direction * (path.entryDepth + (step + 0.5) * path.stepDepth);
    let matter = matterAt(volumes.all[0], 0u, origin + path.step * step, position);
    step += 1.0;
    let next = min(step, end);
    addBehind(matter.color, 1.0 - exp2(matter.absorption * stepLength * (reached - next)));
    reached = next;
    continuing {
      break if reached >= end;
    }
  }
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
