// The fast marcher for nearest samples. It goes from each voxel's face to the next.

// The point just past where the march has come. Voxels are centred on their samples, so it is moved by half a cell.
fn probePoint() -> vec3f {
  return path.origin + path.step * (reached + NUDGE - 0.5) + 0.5;
}

fn marchVoxels(shift: vec3f, end: f32) {
  let stepLength = path.stepDepth * length(eyeRay.direction);
  loop {
    let probe = probePoint();
    let next = min(reached + NUDGE + stepsToNextVoxel(path, probe), end);
    let texel = clamp(floor(probe), vec3f(0.0), volume.cellCounts) + shift;
    let medium = litMediumAt(sampleAt(vec3i(texel)), gradientAt(texel), 0.5 * (reached + next));
    addBehind(medium.rgb, 1.0 - exp2(medium.a * stepLength * (reached - next)));
    reached = next;
    continuing {
      break if reached >= end;
    }
  }
}

fn marchTo(depth: f32) {
  let end = stepsAt(depth);
  if (isDone(end)) {
    return;
  }
  loop {
    var block: Block;
    var blockEnd: f32;
    loop {
      let probe = probePoint();
      block = blockAt(volume, probe);
      let side = select(BLOCK_CELLS, BRICK_CELLS, block.likeItsBrick);
      blockEnd = min(reached + NUDGE + max(stepsToLeave(volume, path, probe, block.cell, side), 0.0), end);
      reached = select(reached, blockEnd, block.empty);
      continuing {
        break if !block.empty | (reached >= end);
      }
    }
    if (!block.empty) {
      marchVoxels(block.shift, blockEnd);
    }
    continuing {
      break if isDone(end);
    }
  }
}
