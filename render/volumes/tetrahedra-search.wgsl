// Finds the next tetrahedron along a ray, in two levels of bounding volume hierarchies: the volume's tree of chunks, in
// `bricks`, and each chunk's own. Both are walked front to back without a stack; `bvh.ts` has their layout.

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
