// Cuts a ray's path through a grid of samples into spans, along each of which the value is linear.

// A step has the value at its middle, as in `march-table.wgsl`.
const MIDPOINT = 0u;
// A step runs from the value at its start to the value at its end, so that no band of the transfer function is missed.
const ENDPOINTS = 1u;
// A span is the way through one voxel.
const NEAREST = 2u;
// The same, and a sample is a packed colour. It shows in that colour, or in the transfer function's.
const OWN_COLORS = 3u;
const MAPPED_COLORS = 4u;

// A position this many steps past a face is safely beyond it.
const NUDGE = 1.0 / 128.0;

struct Span {
  depths: vec2f,
  values: vec2f,
  empty: bool,
  // Where in the atlas it takes its gradient, or else its own colour.
  detail: vec3f,
}

// Returns the span that starts `step` steps along the path, and moves `step` to its end.
fn nextSampleSpan(volume: Volume, path: Path, step: ptr<function, f32>) -> Span {
  let start = *step;
  let isNearest = volume.sampling >= NEAREST;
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
      let ahead = (floor(probe) + select(vec3f(0.0), vec3f(1.0), path.inverseStep > vec3f(0.0)) - probe) * path.inverseStep;
      end = probeStep + min(ahead.x, min(ahead.y, ahead.z));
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
      if (!isMidpoint) {
        span.values.y = valueAt(clamp(middle + reach, vec3f(0.0), volume.cellCounts) + block.shift);
      }
      span.empty = isMissing(span.values.x) | isMissing(span.values.y);
    }
  }
  *step = min(end, path.steps);
  span.depths = path.entryDepth + vec2f(start, *step) * path.stepDepth;
  return span;
}
