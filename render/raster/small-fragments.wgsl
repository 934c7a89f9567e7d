// Emits the fragments of small triangles. Most such triangles cover no pixel, so few of the threads that run in step
// have a fragment at the same time, and a software driver pays dearly for stores by only some of them. There each
// thread first collects its fragments, and then all emit theirs together.

override BUFFERS_FRAGMENTS: bool;

// By Pick's theorem, no small triangle covers more pixel centres than half of a square does.
const TRIANGLE_PIXELS_MAX = u32((SMALL_SIDE + 1) * (SMALL_SIDE + 2) / 2);
const BUFFER_LENGTH = TRIANGLE_PIXELS_MAX + 19u;

// Each has its pixel in the region and its step of the strip, as x | y << 14 | step << 27; and its linear depth, whose
// sign is that of its triangle's area.
// llvmpipe's time to compile a private array grows with the square of its size.
var<private> buffer: array<vec2u, BUFFER_LENGTH>;
var<private> bufferedCount: u32;

fn emitSmall(fragment: vec2u) {
  let primitive = primitiveAt(meshlet, firstId + (fragment.x >> 27u) * LANES, style.planeList);
  let pixel = draw.first + vec2i(vec2u(fragment.x & 0x3fffu, (fragment.x >> 14u) & 0x1fffu));
  if (select(primitive.frontSign, -primitive.frontSign, i32(fragment.y) < 0) >= 0.0) {
    emit(primitive, pixel, flipDepth(bitcast<f32>(fragment.y & 0x7fffffffu)));
  }
}

fn addFragment(step: u32, winding: i32, pixel: vec2i, linearDepth: f32) {
  let local = vec2u(pixel - draw.first);
  let fragment = vec2u(local.x | (local.y << 14u) | (step << 27u), bitcast<u32>(linearDepth) | (u32(winding) & 0x80000000u));
  if (BUFFERS_FRAGMENTS) {
    buffer[bufferedCount] = fragment;
    bufferedCount++;
  } else {
    emitSmall(fragment);
  }
}

// Whether the fragments of one more primitive may not fit.
fn mustFlush() -> bool {
  return BUFFERS_FRAGMENTS && bufferedCount + TRIANGLE_PIXELS_MAX > BUFFER_LENGTH;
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
