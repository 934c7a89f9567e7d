// Cuts a ray's path through a volume of cells into spans, one for each tetrahedron, along which the value is linear.
//
// The ray walks from a tetrahedron to its neighbour. Vertices are projected along the ray, so that it is the point
// (0, 0), and a face is crossed if its triangle holds that point: each step then needs one new vertex. Where there is no
// neighbour, or only clear ones, the ray searches two levels of bounding volume hierarchies for the next tetrahedron: the
// volume's tree of chunks, in `bricks`, and each chunk's own. `tetrahedron-chunks.ts` and `bvh.ts` have the layouts.

@group(0) @binding(14) var chunks: texture_2d<u32>;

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
fn nextTetrahedronSpan(volume: Volume, state: ptr<function, Walk>) -> Span {
  var walk = *state;
  let record = entryOf(chunks, walk.starts.x + walk.next);
  let ids = halves(record.xy);
  let apexId = ids.x ^ ids.y ^ ids.z ^ ids.w ^ walk.ids.x ^ walk.ids.y ^ walk.ids.z;
  let apex = projectVertex(walk, walk.starts.y + apexId);
  var span: Span;
  if (SHADED) {
    span.detail = tetrahedronGradient(walk, apex);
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
  span.depths = vec2f(walk.crossing.x, max(exit.x, walk.crossing.x));
  span.values = vec2f(walk.crossing.y, exit.y);
  if (CELL_VALUES) {
    if (volume.sampling == TETRAHEDRA_BY_CELL) {
      span.values = vec2f(bitcast<f32>(wordOf(chunks, 4u * walk.starts.z + walk.next)));
    }
  }
  span.empty = !isVisible(volume, min(span.values.x, span.values.y), max(span.values.x, span.values.y)) | (span.depths.y <= span.depths.x);
  let pair = select(record.w, record.z, (droppedId == ids.x) | (droppedId == ids.y));
  let neighbour = select(pair >> 16u, pair & 0xffffu, (droppedId == ids.x) | (droppedId == ids.z));
  walk.idleSteps = select(0u, walk.idleSteps + 1u, span.empty);
  walk.next = select(neighbour, NO_NEIGHBOUR, walk.idleSteps >= IDLE_STEPS_MAX);
  walk.crossing = vec2f(span.depths.y, exit.y);
  *state = walk;
  return span;
}

// A search for the first tetrahedron that the ray leaves after a depth.
struct Search {
  after: f32,
  // From the grid to depths, on each axis.
  inverseDirection: vec3f,
  // The best so far: where the ray enters and leaves it, its chunk, its index, and the corner opposite its entry.
  depths: vec2f,
  chunk: u32,
  starts: vec3u,
  tetrahedron: u32,
  apex: u32,
}

// A place in a front-to-back walk over an implicit binary tree. `trail` has a bit for each level above, which is set if
// both children have been visited there. Node 0 is the end.
struct TreeCursor {
  node: u32,
  trail: u32,
}

// Nothing can come before a tetrahedron that the ray is in already.
fn isSettled(search: Search) -> bool {
  return search.depths.x <= search.after;
}

fn meetsNode(volume: Volume, walk: Walk, search: Search, least: vec4u, greatest: vec4u) -> bool {
  let low = bitcast<vec4f>(least);
  let high = bitcast<vec4f>(greatest);
  let lower = (low.xyz - walk.origin) * search.inverseDirection;
  let upper = (high.xyz - walk.origin) * search.inverseDirection;
  let enters = min(lower, upper);
  let leaves = max(lower, upper);
  let first = max(walk.entryDepth + max(enters.x, max(enters.y, enters.z)), search.after);
  let last = walk.entryDepth + min(leaves.x, min(leaves.y, leaves.z));
  return (first <= last) & (first < search.depths.x) & isVisible(volume, low.w, high.w);
}

fn nextNode(at: TreeCursor, descends: bool, axis: u32, search: Search) -> TreeCursor {
  let direction = search.inverseDirection;
  let isBackwards = select(select(direction.z, direction.y, axis == 1u), direction.x, axis == 0u) < 0.0;
  let finished = countOneBits(at.trail & ~(at.trail + 1u));
  let above = at.node >> finished;
  let node = select(select(above ^ 1u, 0u, above <= 1u), 2u * at.node + u32(isBackwards), descends);
  return TreeCursor(node, select((at.trail >> finished) | 1u, at.trail << 1u, descends));
}

fn testTetrahedron(walk: Walk, chunk: u32, starts: vec3u, index: u32, search: ptr<function, Search>) {
  let entries = halves(entryOf(chunks, starts.x + index).xy) + starts.y;
  let a = projectVertex(walk, entries.x);
  let b = projectVertex(walk, entries.y);
  let c = projectVertex(walk, entries.z);
  let d = projectVertex(walk, entries.w);
  // The barycentric weights in all four faces at once: bcd, acd, abd and abc.
  let u = vec4f(edgeSide(c, d), edgeSide(c, d), edgeSide(b, d), edgeSide(b, c));
  let v = -vec4f(edgeSide(b, d), edgeSide(a, d), edgeSide(a, d), edgeSide(a, c));
  let w = vec4f(edgeSide(b, c), edgeSide(a, c), edgeSide(a, b), edgeSide(a, b));
  let total = u + v + w;
  let crossed = ((min(u, min(v, w)) >= vec4f(0.0)) | (max(u, max(v, w)) <= vec4f(0.0))) & (total != vec4f(0.0));
  let depths = (u * vec4f(b.z, a.zzz) + v * vec4f(c.zz, b.zz) + w * vec4f(d.zzz, c.z)) / total;
  let enters = select(vec4f(FAR), depths, crossed);
  let leaves = select(vec4f(-FAR), depths, crossed);
  let first = min(min(enters.x, enters.y), min(enters.z, enters.w));
  let last = max(max(leaves.x, leaves.y), max(leaves.z, leaves.w));
  if ((last > search.after) & (last > first) & (first < search.depths.x)) {
    search.depths = vec2f(first, last);
    search.chunk = chunk;
    search.starts = starts;
    search.tetrahedron = index;
    search.apex = select(select(select(3u, 2u, enters.z == first), 1u, enters.y == first), 0u, enters.x == first);
  }
}

fn searchChunk(volume: Volume, walk: Walk, base: u32, search: ptr<function, Search>) {
  let header = entryOf(chunks, base);
  let starts = base + header.xyz;
  let firstLeaf = 1u << header.w;
  var at = TreeCursor(1u, 0u);
  loop {
    // All threads first move on to a leaf, and then test their leaves together.
    var leaf = 0u;
    loop {
      let greatest = entryOf(chunks, base + 2u * at.node + 1u);
      let meets = meetsNode(volume, walk, *search, entryOf(chunks, base + 2u * at.node), greatest);
      let isLeaf = at.node >= firstLeaf;
      leaf = select(0u, at.node, meets & isLeaf);
      at = nextNode(at, meets & !isLeaf, greatest.x & 3u, *search);
      continuing {
        break if (at.node == 0u) | (leaf != 0u);
      }
    }
    let items = select(0u, wordOf(chunks, 4u * (base + 4u * firstLeaf) + leaf - firstLeaf), leaf != 0u);
    var index = items & 0xffffu;
    if (index < (items >> 16u)) {
      loop {
        testTetrahedron(walk, base, starts, index, search);
        continuing {
          index++;
          break if (index >= (items >> 16u)) | isSettled(*search);
        }
      }
    }
    continuing {
      break if (at.node == 0u) | isSettled(*search);
    }
  }
}

// Stands the walk before the first tetrahedron that may show between two depths. If there is none, its crossing is FAR.
fn searchTetrahedra(volume: Volume, path: Path, depths: vec2f, state: ptr<function, Walk>) {
  var walk = *state;
  // Each search starts a little further on than the last, whatever the rounding.
  let after = max(depths.x, walk.searchedDepth);
  var search = Search(after + abs(after) * 4e-7, path.inverseStep * path.stepDepth, vec2f(depths.y), NO_CHUNK, vec3u(0u), NO_NEIGHBOUR, 0u);
  let base = volume.firstBrickEntry;
  let firstLeaf = 1u << entryOf(bricks, base).w;
  var at = TreeCursor(1u, 0u);
  // Only chunks that show are in this tree, so in place of its greatest value a leaf says where its chunk starts.
  // The ray has most likely left its chunk for another, so that one is searched last, if at all.
  var deferred = walk.chunk;
  loop {
    var chunk = NO_CHUNK;
    loop {
      let greatest = entryOf(bricks, base + 2u * at.node + 1u);
      let box = vec4u(greatest.xyz, bitcast<u32>(FAR));
      let meets = (at.node != 0u) & meetsNode(volume, walk, search, entryOf(bricks, base + 2u * at.node), box);
      let isLeaf = at.node >= firstLeaf;
      chunk = select(NO_CHUNK, greatest.w, meets & isLeaf & (greatest.w != walk.chunk));
      at = nextNode(at, meets & !isLeaf, greatest.x & 3u, search);
      continuing {
        break if (at.node == 0u) | (chunk != NO_CHUNK);
      }
    }
    if (chunk == NO_CHUNK) {
      chunk = deferred;
      deferred = NO_CHUNK;
    }
    if (chunk != NO_CHUNK) {
      searchChunk(volume, walk, chunk, &search);
    }
    continuing {
      break if isSettled(search) | ((at.node == 0u) & (deferred == NO_CHUNK));
    }
  }
  walk.next = search.tetrahedron;
  walk.chunk = search.chunk;
  walk.starts = search.starts;
  walk.searchedDepth = search.depths.y;
  walk.idleSteps = 0u;
  walk.crossing = vec2f(FAR, 0.0);
  if (walk.next != NO_NEIGHBOUR) {
    let ids = halves(entryOf(chunks, walk.starts.x + walk.next).xy);
    walk.ids = select(ids.xyz, ids.yzw, vec3u(0u, 1u, 2u) >= vec3u(search.apex));
    let a = projectVertex(walk, walk.starts.y + walk.ids.x);
    let b = projectVertex(walk, walk.starts.y + walk.ids.y);
    let c = projectVertex(walk, walk.starts.y + walk.ids.z);
    let isClockwise = edgeSide(a, b) + edgeSide(b, c) + edgeSide(c, a) < 0.0;
    walk.ids = select(walk.ids, walk.ids.xzy, isClockwise);
    walk.face = mat3x4f(a, select(b, c, isClockwise), select(c, b, isClockwise));
    walk.crossing = crossFace(walk.face);
  }
  *state = walk;
}
