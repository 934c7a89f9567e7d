// Emits the fragments of small triangles. Most such triangles cover no pixel, so few of the threads that run in step
// have a fragment at the same time, and a software driver pays dearly for stores by only some of them. There each
// thread first collects its fragments, and then all emit theirs together.

override BUFFERS_FRAGMENTS: bool;

const BUFFER_LENGTH = 112u;

// Each has its pixel as x | y << 16 in the region, its linear depth, and its primitive's id << 1 | whether its area is negative.
var<private> buffer: array<vec3u, BUFFER_LENGTH>;
var<private> bufferedCount: u32;

fn emitSmall(fragment: vec3u) {
  let primitive = primitiveAt(meshlet, fragment.z >> 1u, style.planeList);
  if (select(primitive.frontSign, -primitive.frontSign, (fragment.z & 1u) != 0u) >= 0.0) {
    emit(primitive, draw.first + vec2i(vec2u(fragment.x & 0xffffu, fragment.x >> 16u)), flipDepth(bitcast<f32>(fragment.y)));
  }
}

fn addFragment(id: u32, winding: i32, pixel: vec2i, linearDepth: f32) {
  let local = vec2u(pixel - draw.first);
  let fragment = vec3u(local.x | (local.y << 16u), bitcast<u32>(linearDepth), (id << 1u) | u32(winding < 0));
  if (BUFFERS_FRAGMENTS) {
    buffer[bufferedCount] = fragment;
    bufferedCount++;
  } else {
    emitSmall(fragment);
  }
}

// Whether the fragments of one more primitive may not fit.
fn mustFlush() -> bool {
  return BUFFERS_FRAGMENTS && bufferedCount + (SMALL_SIDE + 1) * (SMALL_SIDE + 1) > BUFFER_LENGTH;
}

fn flushFragments() {
  if (BUFFERS_FRAGMENTS && bufferedCount > 0u) {
    var index = 0u;
    loop {
      emitSmall(buffer[index]);
      continuing {
        index++;
        break if index >= bufferedCount;
      }
    }
    bufferedCount = 0u;
  }
}
