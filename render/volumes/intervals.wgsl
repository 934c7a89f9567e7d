// Cuts a ray's path through a grid of samples into intervals, along each of which the value is linear.

// Which ways of sampling the volumes use. The code of the others is compiled out.
override INTERPOLATED: bool;
override ENDPOINT_VALUES: bool;
override VOXELS: bool;

struct Interval {
  depths: vec2f,
  values: vec2f,
  empty: bool,
  // For samples, where in the atlas it takes its gradient, or else its own colour. For a tetrahedron, its gradient.
  detail: vec3f,
}

// Returns the interval that starts `step` steps along the path, and moves `step` to its end.
fn nextSampleInterval(volume: Volume, path: Path, step: ptr<function, f32>) -> Interval {
  let start = *step;
  let isNearest = VOXELS && (!INTERPOLATED || volume.sampling >= NEAREST);
  let isMidpoint = volume.sampling == MIDPOINT;
  // The point that decides the block. Voxels are centred on their samples, and so are cells moved by a half.
  let probeStep = start + select(NUDGE, 0.5, isMidpoint);
  let probe = path.origin + path.step * (probeStep - 0.5) + select(0.0, 0.5, isNearest);
  let block = blockAt(volume, probe);
  let side = select(BLOCK_CELLS, BRICK_CELLS, block.likeItsBrick);
  let blockEnd = probeStep + max(stepsToLeave(volume, path, probe, block.cell, side), 0.0);
  var end = select(blockEnd, floor(blockEnd + 0.5), isMidpoint);
  var interval = Interval(vec2f(0.0), vec2f(0.0), block.empty, vec3f(0.0));
  if (!block.empty) {
    if (isNearest) {
      let voxel = clamp(floor(probe), vec3f(0.0), volume.cellCounts);
      end = probeStep + stepsToNextVoxel(path, probe);
      interval.detail = voxel + block.shift;
      let sample = sampleAt(vec3i(interval.detail));
      interval.values = vec2f(sample);
      interval.empty = isMissing(sample);
      if (volume.sampling >= OWN_COLORS) {
        let levels = vec3f((vec3i(i32(sample)) >> vec3u(0u, 8u, 16u)) & vec3i(255));
        interval.values = vec2f(length(levels));
        interval.detail = levels / 255.0;
      }
    } else {
      end = min(min(end, floor(probeStep) + 1.0), path.steps);
      let middle = path.origin + path.step * (0.5 * (start + end) - 0.5);
      interval.detail = clamp(middle, vec3f(0.0), volume.cellCounts) + block.shift;
      let reach = path.step * select(0.5 * (end - start), 0.0, isMidpoint);
      interval.values = vec2f(valueAt(clamp(middle - reach, vec3f(0.0), volume.cellCounts) + block.shift));
      if (ENDPOINT_VALUES && !isMidpoint) {
        interval.values.y = valueAt(clamp(middle + reach, vec3f(0.0), volume.cellCounts) + block.shift);
      }
      interval.empty = isMissing(interval.values.x) | isMissing(interval.values.y);
    }
  }
  *step = min(end, path.steps);
  interval.depths = path.entryDepth + vec2f(start, *step) * path.stepDepth;
  return interval;
}
