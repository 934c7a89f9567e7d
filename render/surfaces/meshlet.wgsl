// Reads the meshlets of a batch that may show. `scene/page-format.ts` has their layout.
// A primitive's id is its meshlet's index in `meshlets`, times MESHLET_SLOTS, plus the slot that completes it.

// Each has its instance, its page's first entry in the heap, the page's count of meshlets | its index << 12, and its material.
@group(0) @binding(5) var meshlets: texture_storage_2d<rgba32uint, read>;

// Whether there are clipping planes.
override PLANES: bool;

struct Meshlet {
  toEye: mat3x4f,
  material: u32,
  // The heap's entry for the vertex of its first slot, and the heap's word for that slot's index.
  vertices: u32,
  indices: u32,
  // Its first slot in its page, and the number of slots there.
  firstSlot: u32,
  pageSlots: u32,
  // The instance's first place in the scene.
  place: u32,
  // The depth bias of its first primitive, and the increase for each further one; see `depth-bias.ts`.
  bias: vec2f,
  // The sign of a front face's area on the screen, or 0 if both faces are drawn.
  frontSign: f32,
}

fn openMeshlet(index: u32) -> Meshlet {
  let entry = entryOf(meshlets, index);
  let count = entry.z & 0xfffu;
  let firstSlot = ((entry.z >> 12u) & 0xfffu) * MESHLET_SLOTS;
  let vertices = entry.y + 2u * count;
  let indices = (vertices + count * MESHLET_SLOTS) * 4u + firstSlot;
  let order = entryOf(visibleInstances, entry.x * 4u + 3u);
  let floats = bitcast<vec3f>(order.yzw);
  return Meshlet(toEyeOf(entry.x), entry.w, vertices + firstSlot, indices, firstSlot, count * MESHLET_SLOTS, order.x, floats.xy, floats.z);
}

fn heapWord(index: u32) -> u32 {
  return componentOf(heapEntry(index / 4u), index);
}

// Every pass must round a vertex alike, or triangles that share it could leave a gap.
fn toEyeSpace(toEye: mat3x4f, vertex: vec4u) -> vec3f {
  let stored = bitcast<vec3f>(vertex.xyz);
  let columns = transpose(toEye);
  var sum = pinned(fma(columns[2], stored.zzz, columns[3]));
  sum = pinned(fma(columns[1], stored.yyy, sum));
  return pinned(fma(columns[0], stored.xxx, sum));
}

// The slots and vertices of a primitive. A line has only b and c, and a point only c.
struct Corners {
  slots: vec3u,
  a: vec4u,
  b: vec4u,
  c: vec4u,
}

// Walks back along the strip to the last slot that replaced the oldest corner.
fn cornersAt(meshlet: Meshlet, slot: u32) -> Corners {
  let b = heapEntry(meshlet.vertices + slot - LANES);
  let c = heapEntry(meshlet.vertices + slot);
  var oldest = slot - LANES;
  var keeps = vec2u(c.w, b.w);
  var a: vec4u;
  loop {
    oldest -= LANES;
    a = heapEntry(meshlet.vertices + oldest);
    let isFound = (keeps.x & KEEP_OLDEST) == 0u;
    keeps = vec2u(keeps.y, a.w);
    continuing {
      break if isFound | (oldest >= MESHLET_SLOTS);
    }
  }
  return Corners(vec3u(oldest, slot - LANES, slot), a, b, c);
}

// What decides which of two fragments is in front, beside their depths.
struct Primitive {
  id: u32,
  place: u32,
  bias: u32,
  planeList: u32,
  frontSign: f32,
}

fn primitiveAt(meshlet: Meshlet, id: u32, planeList: u32) -> Primitive {
  let word = heapWord(meshlet.indices + id % MESHLET_SLOTS);
  let index = word & ~REVERSED;
  let bias = u32(i32(meshlet.bias.x + meshlet.bias.y * f32(i32(index))));
  let frontSign = select(meshlet.frontSign, -meshlet.frontSign, word != index);
  return Primitive(id, meshlet.place + (index >> draw.placeShift), bias, planeList, frontSign);
}

// The cofactor matrix of an instance's transform, scaled so that its entries stay near 1. A row vector times it takes a
// normal to eye space.
fn normalMatrix(toEye: mat3x4f) -> mat3x3f {
  let scale = 1.0 / linearSize(toEye);
  let x = toEye[0].xyz * scale;
  let y = toEye[1].xyz * scale;
  let z = toEye[2].xyz * scale;
  return mat3x3f(cross(y, z), cross(z, x), cross(x, y));
}

fn linearSize(toEye: mat3x4f) -> f32 {
  return max(largestOf(max(abs(toEye[0].xyz), max(abs(toEye[1].xyz), abs(toEye[2].xyz)))), 1e-37);
}
