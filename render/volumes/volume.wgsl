// What all ray marchers share: a volume's place, its bricks, empty space skipping and lighting.
//
// A ray's path through a whole volume is cut into equal steps of at most one voxel. The steps do not depend on the box
// that is drawn, and a step that a box's face or a surface cuts counts by its length on each side, so there is no seam.

// Whether any volume is lit.
override SHADED: bool;
// Whether any volume has clipping planes.
override CLIPPED: bool;
override HAZE: bool;

const VOLUMES_MAX = 16u;
const BRICK_CELLS = 32;
const BLOCK_CELLS = 8;

// How a ray takes a volume's values. A step has the value at its middle.
const MIDPOINT = 0u;
// A step runs from the value at its start to the value at its end, so that no band of the transfer function is missed.
const ENDPOINTS = 1u;
// The way through each voxel has that voxel's value.
const NEAREST = 2u;
// The same, and a sample is a packed colour. It shows in that colour, or in the transfer function's.
const OWN_COLORS = 3u;
const MAPPED_COLORS = 4u;
// The way through each tetrahedron has the values of its points, or its own.
const TETRAHEDRA = 5u;
const TETRAHEDRA_BY_CELL = 6u;

struct Volume {
  // A row vector in eye space times this is in the grid of samples.
  toGrid: mat3x4f,
  // The box that it fills, in the grid.
  boxMin: vec3f,
  // Where its entries start in `bricks`.
  firstBrickEntry: u32,
  boxMax: vec3f,
  // One of the constants above.
  sampling: u32,
  cellCounts: vec3f,
  // Times a gradient's length, this gives how much of the lighting applies. It is 0 if the volume is not lit.
  reliefScale: f32,
  // The box of bricks that have entries.
  firstBrick: vec3i,
  firstTransferEntry: u32,
  brickCounts: vec3i,
  segmentCount: u32,
  // A value's entry in the transfer table is value * x + y, at most z.
  table: vec3f,
  // How strongly it tints the volumes that it overlaps; 0 if it only mixes with them.
  overlay: f32,
  // Only values strictly between these two absorb light.
  visibleValues: vec2f,
  // Its clipping planes, in `bricks`. A plane keeps the points p of eye space with dot(xyz, p) <= w.
  firstPlaneEntry: u32,
  planeCount: u32,
}

// A transfer function as colour and opacity at its first point, and what each segment adds to those.
struct Ramps {
  first: vec4f,
  changes: mat4x4f,
  // The value at which each segment starts, and one over its width.
  starts: vec4f,
  slopes: vec4f,
  // From halvings of light in the unit distance to those in one unit of length.
  extinctionScale: f32,
}

struct Volumes {
  inverseAtlasSize: vec3f,
  count: u32,
  // Of the first volume.
  ramps: Ramps,
  all: array<Volume, VOLUMES_MAX>,
}

@group(0) @binding(9) var<uniform> volumes: Volumes;
// For each brick: the atlas texel of its first sample, as x | y << 16 and z, and a bit for each block that is not empty.
// A volume of cells has the tree of its chunks here instead.
@group(0) @binding(10) var bricks: texture_storage_2d<rgba32uint, read>;
// Each volume's transfer function. Extinction is counted in halvings of light in one unit of length.
@group(0) @binding(11) var transfers: texture_storage_2d<rgba32uint, read>;

var<private> inverseAtlasSize: vec3f;

// A ray in a volume's grid. Positions along it are counted in steps from where it enters.
struct Path {
  // The middle of the first step.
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
  let depths = overlap(depthsIn(origin, direction, volume.boxMin, volume.boxMax), vec2f(draw.near, FAR));
  if (depths.x >= depths.y) {
    return Path(vec3f(0.0), vec3f(1.0), vec3f(1.0), 0.0, 0.0, 1.0);
  }
  let steps = max(ceil((depths.y - depths.x) * length(direction)), 1.0);
  let stepDepth = (depths.y - depths.x) / steps;
  let step = direction * stepDepth;
  return Path(origin + direction * depths.x + step * 0.5, step, inverseOf(step), steps, depths.x, stepDepth);
}

// Narrows depths to the kept side of a volume's clipping planes.
fn unclipped(volume: Volume, ray: Ray, depths: vec2f) -> vec2f {
  var kept = depths;
  for (var index = 0u; CLIPPED && index < volume.planeCount; index++) {
    let plane = floatsOf(bricks, volume.firstPlaneEntry + index);
    let start = vec3f(dot(plane.xyz, ray.origin));
    kept = overlap(kept, depthsIn(start, vec3f(dot(plane.xyz, ray.direction)), vec3f(-1e18), vec3f(plane.w)));
  }
  return kept;
}

// What the brick table says of the block around a position.
struct Block {
  // From the grid to the atlas.
  shift: vec3f,
  // The cell at the position, or the nearest one.
  cell: vec3i,
  empty: bool,
  // Whether all blocks of its brick are empty, or none is.
  likeItsBrick: bool,
}

fn blockAt(volume: Volume, position: vec3f) -> Block {
  let cell = vec3i(clamp(position, vec3f(0.0), volume.cellCounts - 0.5));
  let brick = cell >> vec3u(5u);
  let listed = brick - volume.firstBrick;
  let counts = volume.brickCounts;
  var entry = entryOf(bricks, volume.firstBrickEntry + u32((listed.z * counts.y + listed.y) * counts.x + listed.x));
  entry = select(vec4u(0u), entry, all(vec3u(listed) < vec3u(counts)));
  let block = vec3u((cell >> vec3u(3u)) & vec3i(3));
  let bit = block.z * 16u + block.y * 4u + block.x;
  let empty = ((select(entry.z, entry.w, bit >= 32u) >> (bit % 32u)) & 1u) == 0u;
  let texel = vec3i(vec3u(entry.x & 0xffffu, entry.x >> 16u, entry.y));
  let likeItsBrick = ((entry.z | entry.w) == 0u) | ((entry.z & entry.w) == 0xffffffffu);
  return Block(vec3f(texel - brick * BRICK_CELLS), cell, empty, likeItsBrick);
}

// How many steps from `position` the path leaves the aligned cube of `side` cells that holds `cell`. The outermost
// cubes reach on past the grid, since a volume of cell values is half a voxel larger.
fn stepsToLeave(volume: Volume, path: Path, position: vec3f, cell: vec3i, side: i32) -> f32 {
  let faces = vec3f((cell & vec3i(-side)) + select(vec3i(0), vec3i(side), path.inverseStep > vec3f(0.0)));
  let ahead = select((faces - position) * path.inverseStep, vec3f(FAR), (faces <= vec3f(0.0)) | (faces >= volume.cellCounts));
  return min(ahead.x, min(ahead.y, ahead.z));
}

fn stepsToNextVoxel(path: Path, position: vec3f) -> f32 {
  let ahead = (select(vec3f(0.0), vec3f(1.0), path.inverseStep > vec3f(0.0)) - fract(position)) * path.inverseStep;
  return min(ahead.x, min(ahead.y, ahead.z));
}

// A position this many steps past a face is safely beyond it.
const NUDGE = 1.0 / 128.0;

// `gradient` is in the grid. Where the values hardly change there is no surface to light, and the gradient is noise.
fn shade(volume: Volume, color: vec3f, gradient: vec3f, position: vec3f) -> vec3f {
  let largest = max(abs(gradient.x), max(abs(gradient.y), abs(gradient.z)));
  let direction = gradient / max(largest, 1e-37);
  // A step between two voxels is no smooth surface, and fully lit it would leave flat faces nearly black.
  let relief = min(length(direction) * largest * volume.reliefScale, select(1.0, 0.6, volume.sampling == NEAREST));
  let normal = (volume.toGrid * direction).xyz;
  return select(mix(color, litMedium(color, normal, position), relief), color, isMissing(gradient.x + gradient.y + gradient.z));
}

// By central differences.
fn gradientAt(texel: vec3f) -> vec3f {
  return vec3f(
    valueAt(texel + vec3f(0.5, 0.0, 0.0)) - valueAt(texel - vec3f(0.5, 0.0, 0.0)),
    valueAt(texel + vec3f(0.0, 0.5, 0.0)) - valueAt(texel - vec3f(0.0, 0.5, 0.0)),
    valueAt(texel + vec3f(0.0, 0.0, 0.5)) - valueAt(texel - vec3f(0.0, 0.0, 0.5)),
  );
}
