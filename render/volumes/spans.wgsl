// Cuts a ray's path through a grid of samples into spans, along each of which the value is linear.

// Which ways of sampling the volumes use. The code of the others is compiled out.
override INTERPOLATED: bool;
override ENDPOINT_VALUES: bool;
override VOXELS: bool;

struct Span {
  depths: vec2f,
  values: vec2f,
  empty: bool,
  // For samples, where in the atlas it takes its gradient, or else its own colour. For a tetrahedron, its gradient.
  detail: vec3f,
}

// Returns the span that starts `step` steps along the path, and moves `step` to its end.
fn nextSampleSpan(volume: Volume, path: Path, step: ptr<function, f32>) -> Span {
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
  var span = Span(vec2f(0.0), vec2f(0.0), block.empty, vec3f(0.0));
  if (!block.empty) {
    if (isNearest) {
      let voxel = clamp(floor(probe), vec3f(0.0), volume.cellCounts);
      end = probeStep + stepsToNextVoxel(path, probe);
      span.detail = voxel + block.shift;
      let sample = sampleAt(vec3i(span.detail));
      span.values = vec2f(sample);
      span.empty = isMissing(sample);
      if (volume.sampling >= OWN_COLORS) {
        let levels = vec3f((vec3i(i32(sample)) >> vec3u(0u, 8u, 16u)) & vec3i(255));
        span.values = vec2f(length(levels));
        span.detail = levels / 255.0;
      }
    } else {
      end = min(min(end, floor(probeStep) + 1.0), path.steps);
      let middle = path.origin + path.step * (0.5 * (start + end) - 0.5);
      span.detail = clamp(middle, vec3f(0.0), volume.cellCounts) + block.shift;
      let reach = path.step * select(0.5 * (end - start), 0.0, isMidpoint);
      span.values = vec2f(valueAt(clamp(middle - reach, vec3f(0.0), volume.cellCounts) + block.shift));
      if (ENDPOINT_VALUES && !isMidpoint) {
        span.values.y = valueAt(clamp(middle + reach, vec3f(0.0), volume.cellCounts) + block.shift);
      }
      span.empty = isMissing(span.values.x) | isMissing(span.values.y);
    }
  }
  *step = min(end, path.steps);
  span.depths = path.entryDepth + vec2f(start, *step) * path.stepDepth;
  return span;
}
