// A triangle that `setup.wgsl` has clipped and snapped, and its exact spans of pixels.

// TRIANGLE_ENTRIES for each: a and b; c, its id and its place; its depth plane and bias; its depth range and planes.
@group(0) @binding(12) var triangles: texture_storage_2d<rgba32uint, read>;

// Its three edge functions. A pixel is inside if across * (x - column) + down * (y - row) + offset >= 0 for each.
struct Edges {
  across: vec3i,
  down: vec3i,
  column: vec3i,
  row: vec3i,
  offset: vec3i,
}

struct Triangle {
  edges: Edges,
  // The pixels of the region that it may cover.
  pixels: vec4i,
  primitive: Primitive,
  // Its linear depth: the change across and down, and the value at `draw.centre`; and the least and the greatest.
  plane: vec3f,
  range: vec2f,
}

// An edge function in 1/256 of a pixel needs 48 bits. Pixel centres are multiples of 256, so it is divided by that and
// rounded down, which keeps its sign. Near the edge the rest then fits 32 bits, even if its terms wrap around.
fn edgesOf(xs: vec3i, ys: vec3i) -> Edges {
  let across = ys - ys.yzx;
  let down = xs.yzx - xs;
  let x = xs & vec3i(255);
  let y = ys & vec3i(255);
  let high = (across >> vec3u(8u)) * x + (down >> vec3u(8u)) * y;
  let low = (across & vec3i(255)) * x + (down & vec3i(255)) * y + vec3i(!ownsEdges(across, down));
  return Edges(across, down, xs >> vec3u(8u), ys >> vec3u(8u), (-low >> vec3u(8u)) - high);
}

fn triangleAt(index: u32) -> Triangle {
  let first = index * TRIANGLE_ENTRIES;
  let ab = bitcast<vec4i>(entryOf(triangles, first));
  let named = entryOf(triangles, first + 1u);
  let plane = entryOf(triangles, first + 2u);
  let range = entryOf(triangles, first + 3u);
  let c = bitcast<vec2i>(named.xy);
  let pixels = pixelsBetween(min(min(ab.xy, ab.zw), c), max(max(ab.xy, ab.zw), c));
  let edges = edgesOf(vec3i(ab.xz, c.x), vec3i(ab.yw, c.y));
  return Triangle(edges, pixels, Primitive(named.z, named.w, plane.w, range.z, 0.0), bitcast<vec3f>(plane.xyz), bitcast<vec2f>(range.xy));
}

const UNBOUNDED = 300000;

// For each edge, the first column of a row that is inside it, or else -UNBOUNDED; and likewise the last.
struct EdgeBounds {
  first: vec3i,
  last: vec3i,
}

// Floats give each crossing to within a few pixels, and the integer edge function corrects it.
fn edgeBoundsAt(edges: Edges, row: i32) -> EdgeBounds {
  let rows = row - edges.row;
  let isLevel = edges.across == vec3i(0);
  let slope = select(edges.across, vec3i(1), isLevel);
  let estimate = vec3f(edges.column) - (vec3f(edges.down) * vec3f(rows) + vec3f(edges.offset)) / vec3f(slope);
  let guess = vec3i(clamp(estimate, vec3f(-UNBOUNDED), vec3f(UNBOUNDED)));
  let value = edges.across * (guess - edges.column) + edges.down * rows + edges.offset;
  var steps = vec3i(floor(vec3f(value) / vec3f(abs(slope))));
  let remainder = value - steps * abs(slope);
  steps += vec3i(remainder >= abs(slope)) - vec3i(remainder < vec3i(0));
  steps = select(steps, vec3i(0), abs(guess) == vec3i(UNBOUNDED));
  let isShut = isLevel & (edges.down * clamp(rows, vec3i(-3), vec3i(3)) + edges.offset < vec3i(0));
  let first = select(select(vec3i(-UNBOUNDED), vec3i(UNBOUNDED), isShut), guess - steps, edges.across > vec3i(0));
  return EdgeBounds(first, select(vec3i(UNBOUNDED), guess + steps, edges.across < vec3i(0)));
}

// The first and the last column that are inside all three edges.
fn spanOf(bounds: EdgeBounds) -> vec2i {
  return vec2i(max(bounds.first.x, max(bounds.first.y, bounds.first.z)), min(bounds.last.x, min(bounds.last.y, bounds.last.z)));
}
