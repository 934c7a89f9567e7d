// Cuts a ray's path through a volume of cells into intervals, one for each tetrahedron, along which the value is linear.
//
// The ray walks from a tetrahedron to its neighbour. Vertices are projected along the ray, so that it is the point
// (0, 0), and a face is crossed if its triangle holds that point: each step then needs one new vertex. Where there is no
// neighbour, or only clear ones, the ray searches for the next tetrahedron; see `tetrahedra-search.wgsl`.
// `tetrahedron-chunks.ts` has the layout of a chunk.

@group(0) @binding(14) var chunks: texture_storage_2d<rgba32uint, read>;

// Whether any volume of cells shows a cell array.
override CELL_VALUES: bool;

const NO_NEIGHBOUR = 0xffffu;
const NO_CHUNK = 0xffffffffu;
// After this many steps in a row that show nothing, a search is cheaper than walking on. It also ends a walk that goes
// round in circles in a folded mesh.
const IDLE_STEPS_MAX = 20u;

struct Walk {
  // A row vector from `origin`, times `axes`, is its place across the ray and its depth after `entryDepth`.
  origin: vec3f,
  axes: mat3x3f,
  entryDepth: f32,
  // The entries at which the current chunk starts, and its tetrahedra, vertices and cell values.
  chunk: u32,
  starts: vec3u,
  // The tetrahedron that comes next, and the face by which the ray enters it: three vertices, anticlockwise, each with
  // its projected place and its value.
  next: u32,
  ids: vec3u,
  face: mat3x4f,
  // The depth and the value at that face.
  crossing: vec2f,
  idleSteps: u32,
  // Where the ray leaves the tetrahedron that the last search found.
  searchedDepth: f32,
}

fn startWalk(path: Path) -> Walk {
  var walk: Walk;
  let along = normalize(path.step);
  // No mesh is aligned with these directions, so rounding decides for a ray that runs exactly along an edge.
  let across = normalize(cross(along, select(vec3f(0.8, 0.36, 0.48), vec3f(-0.36, 0.93, 0.07), (abs(along.x) > 0.6) | (abs(along.z) > 0.4))));
  walk.origin = path.origin - 0.5 * path.step;
  walk.axes = mat3x3f(across, cross(along, across), along * (path.stepDepth / length(path.step)));
  walk.entryDepth = path.entryDepth;
  walk.next = NO_NEIGHBOUR;
  walk.chunk = NO_CHUNK;
  walk.searchedDepth = select(FAR, -FAR, path.steps > 0.0);
  return walk;
}

fn projectVertex(walk: Walk, entry: u32) -> vec4f {
  let vertex = floatsOf(chunks, entry);
  return vec4f((vertex.xyz - walk.origin) * walk.axes + vec3f(0.0, 0.0, walk.entryDepth), vertex.w);
}

fn halves(words: vec2u) -> vec4u {
  return vec4u(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u);
}

// Positive if the ray passes to the left of the edge from a to b.
fn edgeSide(a: vec4f, b: vec4f) -> f32 {
  return a.x * b.y - a.y * b.x;
}

// The depth and the value where the ray crosses a face, by barycentric weights.
fn crossFace(face: mat3x4f) -> vec2f {
  let weights = max(vec3f(edgeSide(face[1], face[2]), edgeSide(face[2], face[0]), edgeSide(face[0], face[1])), vec3f(1e-36));
  let shares = weights.yz / (weights.x + weights.y + weights.z);
  return face[0].zw + (face[1].zw - face[0].zw) * shares.x + (face[2].zw - face[0].zw) * shares.y;
}

fn isVisible(volume: Volume, low: f32, high: f32) -> bool {
  return (high > volume.visibleValues.x) & (low < volume.visibleValues.y);
}

// In the volume's grid.
fn tetrahedronGradient(walk: Walk, apex: vec4f) -> vec3f {
  let a = walk.face[0] - apex;
  let b = walk.face[1] - apex;
  let c = walk.face[2] - apex;
  let size = dot(a.xyz, cross(b.xyz, c.xyz));
  let scaled = a.w * cross(b.xyz, c.xyz) + b.w * cross(c.xyz, a.xyz) + c.w * cross(a.xyz, b.xyz);
  return walk.axes * clamp(scaled / select(size, 1.0, abs(size) < 1e-36), vec3f(-1e30), vec3f(1e30));
}

// Walks through the next tetrahedron.
fn nextTetrahedronInterval(volume: Volume, state: ptr<function, Walk>) -> Interval {
  var walk = *state;
  let record = entryOf(chunks, walk.starts.x + walk.next);
  let ids = halves(record.xy);
  let apexId = ids.x ^ ids.y ^ ids.z ^ ids.w ^ walk.ids.x ^ walk.ids.y ^ walk.ids.z;
  let apex = projectVertex(walk, walk.starts.y + apexId);
  var interval: Interval;
  if (SHADED) {
    interval.detail = tetrahedronGradient(walk, apex);
  }
  // The apex replaces the one vertex without which the triangle still holds the ray.
  let sides = vec3f(edgeSide(apex, walk.face[0]), edgeSide(apex, walk.face[1]), edgeSide(apex, walk.face[2])) >= vec3f(0.0);
  let first = sides.y & !sides.z;
  let second = sides.z & !sides.x;
  let third = !(first | second);
  let droppedId = select(select(walk.ids.z, walk.ids.y, second), walk.ids.x, first);
  walk.ids = select(walk.ids, vec3u(apexId), vec3(first, second, third));
  walk.face = mat3x4f(select(walk.face[0], apex, first), select(walk.face[1], apex, second), select(walk.face[2], apex, third));
  let exit = crossFace(walk.face);
  interval.depths = vec2f(walk.crossing.x, max(exit.x, walk.crossing.x));
  interval.values = vec2f(walk.crossing.y, exit.y);
  if (CELL_VALUES) {
    if (volume.sampling == TETRAHEDRA_BY_CELL) {
      interval.values = vec2f(bitcast<f32>(wordOf(chunks, 4u * walk.starts.z + walk.next)));
    }
  }
  interval.empty = !isVisible(volume, min(interval.values.x, interval.values.y), max(interval.values.x, interval.values.y)) | (interval.depths.y <= interval.depths.x);
  let pair = select(record.w, record.z, (droppedId == ids.x) | (droppedId == ids.y));
  let neighbour = select(pair >> 16u, pair & 0xffffu, (droppedId == ids.x) | (droppedId == ids.z));
  walk.idleSteps = select(0u, walk.idleSteps + 1u, interval.empty);
  walk.next = select(neighbour, NO_NEIGHBOUR, walk.idleSteps >= IDLE_STEPS_MAX);
  walk.crossing = vec2f(interval.depths.y, exit.y);
  *state = walk;
  return interval;
}
