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

fn draw(pageIndex: u32, corners: Corners) {
  let bounds = boundsOf(corners);
  var pixels = vec4f(max(ceil(bounds.xy), frame.first), min(floor(bounds.zw), frame.last));
  var small = true;
  var shows = all(pixels.xy <= pixels.zw);
  if (LARGE) {
    small = isOnGrid(corners) & all(bounds.zw - bounds.xy <= vec2f(SMALL_SIDE));
    if (!isOnGrid(corners)) {
      pixels = vec4f(frame.first, frame.last);
      shows = (sidesBeyond(corners.a.position) & sidesBeyond(corners.b.position) & sidesBeyond(corners.c.position)) == 0u;
    }
    if (shows & !small) {
      queueBands(pageIndex, corners, pixels.yw);
    }
  }
  if (shows & small) {
    drawSmall(corners, pixels);
  }
}

@compute @workgroup_size(CLUSTERS_PER_GROUP * LANES)
fn main(@builtin(global_invocation_id) thread: vec3u) {
  frame = frameUniform;
  if (thread.x / LANES >= clusterQueue.count) {
    return;
  }
  let name = clusters[thread.x / LANES];
  openPage(name >> 8u);
  var slot = (name & 0xffu) * CLUSTER_SLOTS + thread.x % LANES;
  let end = slot + CLUSTER_SLOTS;
  var corners: Corners;
  loop {
    let vertex = vertexAt(page, slot);
    if ((vertex.flags & KEEP_OLDEST) == 0u) {
      corners.a = corners.b;
    }
    corners.b = corners.c;
    corners.c = vertex;
    if ((vertex.flags & COMPLETES) != 0u) {
      draw(name >> 8u, corners);
    }
    continuing {
      slot += LANES;
      break if slot == end;
    }
  }
}
