// Samples volumes. A ray's path through a whole volume is cut into equal steps of at most one voxel, and each step
// takes the value at its middle. The steps do not depend on the box, and a step that a box's face or a surface cuts
// counts by its length on each side, so there is no seam.

override SHADED: bool;
// Whether there is a clipping plane or haze.
override EFFECTS: bool;

const VOLUMES_MAX = 16u;
const BRICK_CELLS = 32;
const BLOCK_CELLS = 8;
const TRANSFER_ENTRIES = 4096u;

struct Volume {
  // A row vector in eye space times this is in the grid of samples.
  toGrid: mat3x4f,
  cells: vec3f,
  // Where its bricks start in `bricks`.
  start: u32,
  // The bricks that are listed.
  firstBrick: vec3i,
  // From a value in the atlas to an entry of the transfer table.
  transferScale: f32,
  brickCounts: vec3i,
  transferOffset: f32,
  shaded: f32,
}

struct Volumes {
  inverseAtlasSize: vec3f,
  count: u32,
  all: array<Volume, VOLUMES_MAX>,
}

@group(0) @binding(9) var<uniform> volumes: Volumes;
// Each has the atlas texel of its first sample, as x | y << 16 and z, and a bit for each block that is not empty.
@group(0) @binding(10) var bricks: texture_2d<u32>;
// Each entry has a colour, and how much light is lost in a unit of length, as a power of two.
@group(0) @binding(11) var transfers: texture_2d<u32>;

var<private> inverseAtlasSize: vec3f;

// A ray in a volume. Positions along it are counted in steps from where it enters.
struct Path {
  origin: vec3f,
  step: vec3f,
  inverseStep: vec3f,
  steps: f32,
  entryDepth: f32,
  stepDepth: f32,
}

fn pathThrough(volume: Volume, ray: Ray) -> Path {
  let origin = vec4f(ray.origin, 1.0) * volume.toGrid;
  let direction = vec4f(ray.direction, 0.0) * volume.toGrid;
  let depths = overlap(depthsIn(origin, direction, vec3f(0.0), volume.cells), vec2f(frame.near, FAR));
  if (depths.x >= depths.y) {
    return Path(vec3f(0.0), vec3f(1.0), vec3f(1.0), 0.0, 0.0, 1.0);
  }
  let steps = max(ceil((depths.y - depths.x) * length(direction)), 1.0);
  let stepDepth = (depths.y - depths.x) / steps;
  let step = direction * stepDepth;
  return Path(origin + direction * depths.x + step * 0.5, step, inverseOf(step), steps, depths.x, stepDepth);
}

// Narrows depths to the kept side of the clipping plane.
fn unclipped(ray: Ray, depths: vec2f) -> vec2f {
  if (!EFFECTS) {
    return depths;
  }
  let start = vec3f(dot(frame.clipPlane.xyz, ray.origin));
  let slope = vec3f(dot(frame.clipPlane.xyz, ray.direction));
  return overlap(depths, depthsIn(start, slope, vec3f(-1e18), vec3f(frame.clipPlane.w)));
}

// Looking for empty space costs more than a step, so in a brick that is partly empty this many are taken unchecked.
const RUN_STEPS = 16.0;

// Steps in a row whose middles lie in one brick, and that are either all skipped or all taken.
struct Run {
  // From the grid to the atlas.
  shift: vec3f,
  end: f32,
  empty: bool,
}

fn runAt(volume: Volume, path: Path, step: f32) -> Run {
  let position = path.origin + path.step * step;
  let voxel = vec3i(clamp(position, vec3f(0.0), volume.cells - 0.5));
  let brick = voxel >> vec3u(5u);
  let listed = brick - volume.firstBrick;
  let counts = volume.brickCounts;
  var entry = entryOf(bricks, volume.start + u32((listed.z * counts.y + listed.y) * counts.x + listed.x));
  entry = select(vec4u(0u), entry, all(vec3u(listed) < vec3u(counts)));
  let block = vec3u((voxel >> vec3u(3u)) & vec3i(3));
  let bit = block.z * 16u + block.y * 4u + block.x;
  let empty = ((select(entry.z, entry.w, bit >= 32u) >> (bit % 32u)) & 1u) == 0u;
  let side = select(BRICK_CELLS, BLOCK_CELLS, empty & ((entry.z | entry.w) != 0u));
  let faces = vec3f((voxel & vec3i(-side)) + select(vec3i(0), vec3i(side), path.inverseStep > vec3f(0.0)));
  let ahead = (faces - position) * path.inverseStep;
  let texel = vec3i(vec3u(entry.x & 0xffffu, entry.x >> 16u, entry.y));
  let steps = 1.0 + floor(max(min(ahead.x, min(ahead.y, ahead.z)), 0.0));
  let stepsMax = select(RUN_STEPS, FAR, empty | ((entry.z & entry.w) == 0xffffffffu));
  return Run(vec3f(texel - brick * BRICK_CELLS), step + min(steps, stepsMax), empty);
}

struct Matter {
  color: vec3f,
  absorption: f32,
}

fn matterOf(volume: Volume, index: u32, value: f32, texel: vec3f, position: vec3f) -> Matter {
  let entry = clamp(value * volume.transferScale + volume.transferOffset, 0.0, f32(TRANSFER_ENTRIES - 1u));
  let mapped = floatsOf(transfers, index * TRANSFER_ENTRIES + u32(i32(entry)));
  var matter = Matter(mapped.rgb, select(mapped.a, 0.0, isMissing(value)));
  if (SHADED) {
    let gradient = vec3f(
      valueAt(texel + vec3f(0.5, 0.0, 0.0)) - valueAt(texel - vec3f(0.5, 0.0, 0.0)),
      valueAt(texel + vec3f(0.0, 0.5, 0.0)) - valueAt(texel - vec3f(0.0, 0.5, 0.0)),
      valueAt(texel + vec3f(0.0, 0.0, 0.5)) - valueAt(texel - vec3f(0.0, 0.0, 0.5)),
    ) * volume.transferScale;
    // Where the values hardly change, there is no surface to light, and the gradient is only noise.
    let relief = saturate(length(gradient) * (64.0 / f32(TRANSFER_ENTRIES))) * volume.shaded;
    let normal = (volume.toGrid * gradient).xyz;
    let shaded = lit(matter.color, normal, normal, position);
    matter.color = select(mix(matter.color, shaded, relief), matter.color, isMissing(gradient.x + gradient.y + gradient.z));
  }
  if (EFFECTS) {
    matter.color = hazed(matter.color, position);
  }
  matter.color = select(matter.color, vec3f(0.0), isMissing(value));
  return matter;
}
