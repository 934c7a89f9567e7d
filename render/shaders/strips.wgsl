// Walks the strips of the queued clusters, one thread each. It draws small primitives and queues the rows of others.

// Whether these pages may hold a primitive that is not small.
override LARGE: bool;

// Edge functions are exact up to this many pixels a side.
const SMALL_SIDE = 15.0;

@group(0) @binding(10) var<storage> clusterQueue: Filled;
@group(0) @binding(11) var<storage> clusters: array<u32>;
@group(0) @binding(12) var<storage, read_write> bandQueue: Filling;
// Each holds a page, the slots of a and b, the slot of c, and a first row.
@group(0) @binding(13) var<storage, read_write> bands: array<vec4u>;

// Which sides of the drawn part of the frustum a point is beyond.
fn sidesBeyond(position: vec3f) -> u32 {
  let spread = spreadAt(position.z);
  let screen = position.xy * frame.focal + frame.centre * spread;
  let before = screen < (frame.first - 1.0) * spread;
  let after = screen > (frame.last + 1.0) * spread;
  return dot(vec4u(vec4(before, after)), vec4u(1u, 2u, 4u, 8u)) + 16u * u32(position.z < frame.near);
}

fn queueBands(pageIndex: u32, corners: Corners, rows: vec2f) {
  let count = u32(rows.y - rows.x) / BAND_ROWS + 1u;
  let first = atomicAdd(&bandQueue.count, count);
  if (first + count > arrayLength(&bands)) {
    atomicMax(&tally.bands, first + count);
    return;
  }
  atomicMax(&bandQueue.groups, (first + count + BANDS_PER_GROUP - 1u) / BANDS_PER_GROUP);
  var band = 0u;
  loop {
    let row = bitcast<u32>(rows.x + f32(band * BAND_ROWS));
    bands[first + band] = vec4u(pageIndex, corners.a.slot | (corners.b.slot << 16u), corners.c.slot, row);
    continuing {
      band++;
      break if band == count;
    }
  }
}

fn pixelsOf(corners: Corners) -> vec4f {
  let bounds = boundsOf(corners);
  return vec4f(max(ceil(bounds.xy), frame.first), min(floor(bounds.zw), frame.last));
}

fn isSmall(corners: Corners) -> bool {
  let bounds = boundsOf(corners);
  return !LARGE | (isOnGrid(corners) & all(bounds.zw - bounds.xy <= vec2f(SMALL_SIDE)));
}

fn queueLarge(pageIndex: u32, corners: Corners) {
  let pixels = select(vec4f(frame.first, frame.last), pixelsOf(corners), isOnGrid(corners));
  let beyond = sidesBeyond(corners.a.position) & sidesBeyond(corners.b.position) & sidesBeyond(corners.c.position);
  if (all(pixels.xy <= pixels.zw) & (isOnGrid(corners) | (beyond == 0u))) {
    queueBands(pageIndex, corners, pixels.yw);
  }
}

// Moves on to a slot, and says whether that completes a primitive.
fn advance(corners: ptr<function, Corners>, slot: u32) -> bool {
  let vertex = vertexAt(page, slot);
  if ((vertex.flags & KEEP_OLDEST) == 0u) {
    corners.a = corners.b;
  }
  corners.b = corners.c;
  corners.c = vertex;
  return (vertex.flags & COMPLETES) != 0u;
}

// Returns a bit for each step whose primitive is not small.
fn drawSmallOnes(firstSlot: u32) -> u32 {
  var corners: Corners;
  var step = 0u;
  var others = 0u;
  loop {
    let completes = advance(&corners, firstSlot + step * LANES);
    let pixels = pixelsOf(corners);
    others |= u32(completes & !isSmall(corners)) << step;
    if (completes & isSmall(corners) & all(pixels.xy <= pixels.zw)) {
      drawSmall(corners, pixels);
    }
    continuing {
      step++;
      break if step == LANE_SLOTS;
    }
  }
  return others;
}

// A second walk, so that the first stays short for the many strips that need none.
fn queueOthers(pageIndex: u32, firstSlot: u32, others: u32) {
  var corners: Corners;
  var slot = firstSlot;
  var waiting = others;
  loop {
    if (advance(&corners, slot) & ((waiting & 1u) != 0u)) {
      queueLarge(pageIndex, corners);
    }
    continuing {
      slot += LANES;
      waiting >>= 1u;
      break if waiting == 0u;
    }
  }
}

@compute @workgroup_size(CLUSTERS_PER_GROUP * LANES)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  if (thread.x / LANES >= clusterQueue.count) {
    return;
  }
  let name = clusters[thread.x / LANES];
  let firstSlot = (name & 0xffu) * CLUSTER_SLOTS + thread.x % LANES;
  openPage(name >> 8u);
  let others = drawSmallOnes(firstSlot);
  if (LARGE & (others != 0u)) {
    queueOthers(name >> 8u, firstSlot, others);
  }
}
