// The fast marcher for interpolated samples. Each step takes the value at its middle.

// Looking for empty space costs more than a step, so in a brick that is partly empty this many are taken unchecked.
const UNCHECKED_STEPS = 16.0;

// Steps in a row whose middles lie in one brick, and that are either all skipped or all taken.
struct StepRun {
  shift: vec3f,
  end: f32,
  empty: bool,
}

fn runFrom(step: f32) -> StepRun {
  let position = path.origin + path.step * step;
  let block = blockAt(volume, position);
  let side = select(BRICK_CELLS, BLOCK_CELLS, block.empty & !block.likeItsBrick);
  let steps = 1.0 + floor(max(stepsToLeave(volume, path, position, block.cell, side), 0.0));
  let end = step + min(steps, select(UNCHECKED_STEPS, FAR, block.empty | block.likeItsBrick));
  return StepRun(block.shift, min(end, path.steps), block.empty);
}

fn skipEmptySpace(end: f32) -> StepRun {
  var run: StepRun;
  loop {
    run = runFrom(floor(reached));
    reached = select(reached, min(run.end, end), run.empty);
    continuing {
      break if !run.empty | (reached >= end);
    }
  }
  return run;
}

fn mediumOfStep(step: f32, value: f32, texel: vec3f) -> vec4f {
  return litMediumAt(value, gradientAt(texel), step + 0.5);
}

// Four steps an iteration, with all their samples fetched before any is used, so that the fetches overlap.
// Steps past the end repeat the last one, and have no length.
fn marchRun(run: StepRun, end: f32) {
  let origin = path.origin + run.shift;
  let stepLength = path.stepDepth * length(eyeRay.direction);
  var first = floor(reached);
  loop {
    let starts = first + vec4f(0.0, 1.0, 2.0, 3.0);
    let steps = starts - max(starts + 1.0 - run.end, vec4f(0.0));
    let texels = mat4x3f(origin + path.step * steps.x, origin + path.step * steps.y, origin + path.step * steps.z, origin + path.step * steps.w);
    let values = vec4f(valueAt(texels[0]), valueAt(texels[1]), valueAt(texels[2]), valueAt(texels[3]));
    let a = mediumOfStep(steps.x, values.x, texels[0]);
    let b = mediumOfStep(steps.y, values.y, texels[1]);
    let c = mediumOfStep(steps.z, values.z, texels[2]);
    let d = mediumOfStep(steps.w, values.w, texels[3]);
    let lengths = (saturate(end - starts) - saturate(reached - starts)) * stepLength;
    let alphas = opacityOf(vec4f(a.a, b.a, c.a, d.a) * lengths);
    addBehind(a.rgb, alphas.x);
    addBehind(b.rgb, alphas.y);
    addBehind(c.rgb, alphas.z);
    addBehind(d.rgb, alphas.w);
    continuing {
      first += 4.0;
      break if first >= end;
    }
  }
  reached = end;
}

fn marchTo(depth: f32) {
  let end = stepsAt(depth);
  if (isDone(end)) {
    return;
  }
  loop {
    let run = skipEmptySpace(end);
    if (!run.empty) {
      marchRun(run, min(run.end, end));
    }
    continuing {
      break if isDone(end);
    }
  }
}
