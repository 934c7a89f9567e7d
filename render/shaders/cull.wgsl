// Queues the clusters that may show: one workgroup a page.

// Whether fragments are clipped to the box, so that a cluster outside it has none.
override CLIPPED: bool;

// Queues what the pyramid of an earlier frame does not hide. That only orders the work: REST follows it.
const GUESS = 0u;
// Queues what GUESS passed over and this frame's pyramid does not hide.
const REST = 1u;

struct Test {
  // From this frame's eye space to that of the pyramid, and on to the pyramid's pixels.
  toEye: mat3x4f,
  focal: vec2f,
  centre: vec2f,
  last: vec2f,
  mode: u32,
  firstPage: u32,
  levels: array<Level, PYRAMID_LEVELS>,
}

@group(0) @binding(4) var<uniform> test: Test;
@group(0) @binding(5) var pyramid: texture_2d<u32>;
@group(0) @binding(6) var<storage, read_write> passedOver: array<u32>;
@group(0) @binding(7) var<storage, read_write> clusterQueue: Filling;
@group(0) @binding(8) var<storage, read_write> clusters: array<u32>;

// A box in eye space: its centre, and three vectors to the middles of its faces.
struct Solid {
  centre: vec3f,
  axes: mat3x3f,
}

fn reachOf(axes: mat3x3f) -> vec3f {
  return abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
}

fn widened(bounds: vec4f, corner: vec3f) -> vec4f {
  let aim = corner.xy / spreadAt(corner.z);
  return vec4f(min(bounds.xy, aim), max(bounds.zw, aim));
}

// The first and last pixel centre that a box may cover.
fn pixelsOf(solid: Solid, focal: vec2f, centre: vec2f, margin: vec2f) -> vec4f {
  let axes = solid.axes;
  let near = solid.centre - axes[2];
  let far = solid.centre + axes[2];
  let along = axes[0] + axes[1];
  let across = axes[0] - axes[1];
  var bounds = vec4f(FAR, FAR, -FAR, -FAR);
  bounds = widened(widened(widened(widened(bounds, near - along), near + along), near - across), near + across);
  bounds = widened(widened(widened(widened(bounds, far - along), far + along), far - across), far + across);
  let ends = bounds * focal.xyxy + centre.xyxy;
  let pixels = vec4f(ceil(min(ends.xy, ends.zw) - margin), floor(max(ends.xy, ends.zw) + margin));
  let passesEye = spreadAt(solid.centre.z - reachOf(axes).z) <= frame.near * 0.5 * frame.perspective;
  return select(pixels, vec4f(-FAR, -FAR, FAR, FAR), passesEye);
}

fn meetsBox(solid: Solid, margin: vec2f) -> bool {
  let depth = solid.centre.z + reachOf(solid.axes).z;
  let aside = margin / abs(frame.focal) * spreadAt(depth);
  let reach = reachOf(frame.toWorld * solid.axes) + aside.x + aside.y + 1e-5 * length(solid.centre);
  let centre = frame.toWorld * solid.centre;
  return all(centre + reach >= frame.boxMin) && all(centre - reach <= frame.boxMax);
}

// Whether all of a box is strictly farther than what the pyramid holds. `wanted` is false for a thread that is done.
fn isHidden(current: Solid, margin: vec2f, wanted: bool) -> bool {
  let turn = transpose(mat3x3f(test.toEye[0].xyz, test.toEye[1].xyz, test.toEye[2].xyz));
  let solid = Solid(vec4f(current.centre, 1.0) * test.toEye, turn * current.axes);
  let pixels = vec4u(vec4i(clamp(pixelsOf(solid, test.focal, test.centre, margin), vec4f(0.0), test.last.xyxy)));
  let last = max(pixels.xy, pixels.zw);
  let side = max(last.x - pixels.x, last.y - pixels.y);
  let index = min(firstLeadingBit(max(side / 6u, 1u)) / 2u, PYRAMID_LEVELS - 1u);
  let level = test.levels[index];
  let cells = vec4u(pixels.xy, last) >> vec4u(2u + 2u * index);
  let nearest = solid.centre.z - reachOf(solid.axes).z - 1e-5 * abs(solid.centre.z);
  let nearness = nearnessOf(max(nearest, frame.near * 0.5));
  var cell = cells.xy;
  var hidden = wanted;
  loop {
    hidden &= nearness < wordOf(pyramid, level.start + cell.y * level.width + cell.x);
    cell = select(vec2u(cell.x + 1u, cell.y), vec2u(cells.x, cell.y + 1u), cell.x == cells.z);
    continuing {
      break if !hidden | (cell.y > cells.w);
    }
  }
  return hidden;
}

fn cull(page: Page, index: u32, cluster: u32) {
  let least = floatsOf(bank, page.start + cluster * 2u).xyz;
  let greatest = floatsOf(bank, page.start + cluster * 2u + 1u).xyz;
  let half = (greatest - least) * 0.5;
  let turn = transpose(mat3x3f(page.toEye[0].xyz, page.toEye[1].xyz, page.toEye[2].xyz));
  let axes = mat3x3f(turn[0] * half.x, turn[1] * half.y, turn[2] * half.z);
  let solid = Solid(vec4f(least + half, 1.0) * page.toEye, axes);
  // The slack covers the snapping of vertices, and rounding.
  let margin = page.radius * frame.density + 0.05;
  let pixels = pixelsOf(solid, frame.focal, frame.centre, margin);
  var wanted = all(max(pixels.xy, frame.first) <= min(pixels.zw, frame.last));
  wanted &= (solid.centre.z + reachOf(axes).z >= frame.near * 0.5) & (cluster < page.clusters);
  if (CLIPPED) {
    wanted &= meetsBox(solid, margin);
  }
  if (wanted & (test.mode == REST)) {
    wanted = passedOver[page.firstCluster + cluster] != 0u;
  }
  let hidden = isHidden(solid, margin, wanted);
  if (wanted & (test.mode == GUESS)) {
    passedOver[page.firstCluster + cluster] = u32(hidden);
  }
  if (wanted & !hidden) {
    let slot = atomicAdd(&clusterQueue.count, 1u);
    clusters[slot] = clusterName(index, cluster);
    if (slot % CLUSTERS_PER_GROUP == 0u) {
      atomicAdd(&clusterQueue.groups, 1u);
    }
  }
}

@compute @workgroup_size(32)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  frame = frameUniform;
  let index = test.firstPage + group.x;
  let page = pageAt(index);
  var cluster = thread;
  loop {
    cull(page, index, cluster);
    continuing {
      cluster += 32u;
      break if cluster >= page.clusters;
    }
  }
}
