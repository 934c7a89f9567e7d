// The entry point of every pass that works through a queue, which an earlier pass has filled on the GPU. The threads
// are persistent: their number is fixed, and they share out however many items there are. A pass supplies
// `itemCount()`, `process(item)` and `finish()`.

override WORKGROUP: u32;
// Whether the batch draws spheres and tubes, and whether any of those are tubes.
override ROUND: bool;
override TUBES: bool;

struct Batch {
  // Where its words start in `counters`.
  firstCounter: u32,
  // EARLY, LATE or SINGLE; see `cull/bounds.wgsl`.
  phase: u32,
  // Its instances are firstInstance + i * instanceStep, for i below instanceCount.
  firstInstance: u32,
  instanceStep: u32,
  instanceCount: u32,
  // It draws the pages of this heap, counted from 1, that were loaded at `drawFrom` or later. With heap 0 it draws none.
  heap: u32,
  drawFrom: u32,
  // It requests missing pages, except those that this sweep has drawn and then evicted, which is at this time or later.
  requestBefore: u32,
  // It has only the pages whose number in scene order is in this range.
  pageRange: vec2u,
  // Whether it has only the pages whose centre is in the box.
  ownsByCentre: u32,
  // What it marks the pages and texture tiles that it uses with.
  stamp: u32,
  // Takes a place in the scene to the range from 0 to 32.
  placeScale: f32,
  // Which word of `nodeCounts` holds the size of the A-buffer before it.
  parity: u32,
  capacities: array<vec4u, 3>,
}

@group(0) @binding(1) var<uniform> batchUniform: Batch;
// They count on past a queue's capacity, so that the next attempt can be given enough room.
@group(0) @binding(2) var<storage, read_write> counters: array<atomic<u32>>;

var<private> batch: Batch;

fn capacityOf(queue: u32) -> u32 {
  return batch.capacities[queue / 4u][queue % 4u];
}

fn lengthOf(queue: u32) -> u32 {
  return min(atomicLoad(&counters[batch.firstCounter + queue]), capacityOf(queue));
}

// Returns the first of `count` new slots in a queue. Those past its capacity must not be written.
fn reserve(queue: u32, count: u32) -> u32 {
  return atomicAdd(&counters[batch.firstCounter + queue], count);
}

fn report(counter: u32, value: u32) {
  atomicStore(&counters[batch.firstCounter + counter], value);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
  draw = drawUniform;
  batch = batchUniform;
  let count = itemCount();
  let share = (count + groups.x * WORKGROUP - 1u) / (groups.x * WORKGROUP) * WORKGROUP;
  // A software driver gives each core consecutive workgroups, so those are spread over the queue. `groups` is a power of two.
  let start = ((group.x * 13u) & (groups.x - 1u)) * share;
  let end = min(start + share, count);
  var item = start + thread;
  if (item < end) {
    loop {
      process(item);
      continuing {
        item += WORKGROUP;
        break if item >= end;
      }
    }
  }
  finish();
}
