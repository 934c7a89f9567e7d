// Blends, front to back, what a pixel's ray meets in one cell of space: transparent fragments, volumes, and the
// opaque surface that ends it. One of the `march-*.wgsl` files supplies the volumes, and one of the `flatten-*.wgsl`
// files deals out the pixels.

// Whether there are any transparent fragments.
override SURFACES: bool;

// Each walk of a list takes its next few layers. Mesa 22.3 silently ends a thread's loops after 65,535 turns in
// all, so longer lists are thinned on the CPU.
const LIST_MAX = 256u;
// What lies behind this much light adds less than half a level of 255.
const DARK = 1.0 / 1024.0;

struct Cell {
  min: vec3f,
  // Whether cells in front have been blended already.
  resumes: u32,
  max: vec3f,
  // Whether the opaque surfaces are this draw's own, and so are blended too.
  ownsSolids: u32,
  first: vec2f,
  last: vec2f,
}

@group(0) @binding(1) var<uniform> cellUniform: Cell;
@group(0) @binding(2) var heads: texture_2d<u32>;
@group(0) @binding(3) var fragments: texture_2d<u32>;
@group(0) @binding(4) var solidNearness: texture_2d<u32>;
@group(0) @binding(5) var<storage> solidPlaces: array<u32>;
@group(0) @binding(6) var<storage> solidColors: array<u32>;
@group(0) @binding(7) var<storage, read_write> tally: Tally;
// Premultiplied, with 16 bits a component.
@group(0) @binding(8) var<storage, read_write> blended: array<vec2u>;

var<private> cell: Cell;
var<private> gathered: vec3f;
// The share of light from behind that still reaches the eye.
var<private> clearness: f32;

fn addBehind(color: vec3f, alpha: f32) {
  let weight = clearness * alpha;
  gathered += color * weight;
  clearness -= weight;
}

// A component of 0 counts as slightly positive.
fn inverseOf(direction: vec3f) -> vec3f {
  return 1.0 / select(direction, vec3f(1e-18), abs(direction) < vec3f(1e-18));
}

// The depths at which a ray enters and leaves a box. Two boxes get the same depth for a face that they share, and a
// ray that runs in such a face is in the upper box.
fn depthsIn(origin: vec3f, direction: vec3f, least: vec3f, greatest: vec3f) -> vec2f {
  let inverse = inverseOf(direction);
  let lower = (least - origin) * inverse;
  let upper = (greatest - origin) * inverse;
  let enters = min(lower, upper);
  let leaves = max(lower, upper);
  return vec2f(max(enters.x, max(enters.y, enters.z)), min(leaves.x, min(leaves.y, leaves.z)));
}

fn overlap(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(max(a.x, b.x), min(a.y, b.y));
}

// No two fragments of a list have the same link, so this orders them all.
fn isInFront(a: vec4u, b: vec4u) -> bool {
  return select(a.x > b.x, select(a.y < b.y, a.w < b.w, a.y == b.y), a.x == b.x);
}

// Sorted front to back, and named one by one so that they stay in registers. An empty one has nearness 0.
struct Layers {
  a: vec4u,
  b: vec4u,
  c: vec4u,
  d: vec4u,
  e: vec4u,
  f: vec4u,
}

const LAYERS = 6u;

// Leaves the front one of the two in `layer`, and returns the other.
fn keepFront(layer: ptr<function, vec4u>, fragment: vec4u) -> vec4u {
  let held = *layer;
  let wins = isInFront(fragment, held);
  *layer = select(held, fragment, wins);
  return select(fragment, held, wins);
}

// Takes the front layers of a list that lie between two others, and counts all that do.
fn takeLayers(head: u32, after: vec4u, before: vec4u, layers: ptr<function, Layers>) -> u32 {
  var index = head;
  var walked = 0u;
  var count = 0u;
  loop {
    let fragment = entryOf(fragments, index);
    let between = isInFront(after, fragment) & isInFront(fragment, before) & (index != 0u);
    var carried = select(vec4u(0u), fragment, between);
    carried = keepFront(&layers.a, carried);
    carried = keepFront(&layers.b, carried);
    carried = keepFront(&layers.c, carried);
    carried = keepFront(&layers.d, carried);
    carried = keepFront(&layers.e, carried);
    keepFront(&layers.f, carried);
    count += u32(between);
    continuing {
      index = nextOf(fragment);
      walked++;
      break if (index == 0u) | (walked > LIST_MAX);
    }
  }
  if (walked > LIST_MAX) {
    atomicStore(&tally.tooDeep, 1u);
    return 0u;
  }
  return count;
}

fn blendSurfaces(head: u32, first: vec4u, before: vec4u) {
  var after = first;
  loop {
    var layers: Layers;
    let count = takeLayers(head, after, before, &layers);
    if (count > 0u) {
      loop {
        after = layers.a;
        marchTo(depthOf(after));
        let color = colorOf(after);
        addBehind(color.rgb, color.a);
        layers = Layers(layers.b, layers.c, layers.d, layers.e, layers.f, vec4u(0u));
        continuing {
          break if layers.a.x == 0u;
        }
      }
    }
    continuing {
      break if (count <= LAYERS) | (clearness < DARK);
    }
  }
}

fn flattenPixel(pixel: vec2f, head: u32, solid: u32) {
  gathered = vec3f(0.0);
  clearness = 1.0;
  let index = indexOf(pixel);
  let ray = rayThrough(pixel);
  let origin = frame.toWorld * ray.origin;
  let direction = frame.toWorld * ray.direction;
  let depths = overlap(depthsIn(origin, direction, cell.min, cell.max), vec2f(frame.near, FAR));
  if (depths.x >= depths.y) {
    return;
  }
  if (cell.resumes != 0u) {
    let sofar = blended[index];
    gathered = vec3f(unpack2x16unorm(sofar.x), unpack2x16unorm(sofar.y).x);
    clearness = 1.0 - unpack2x16unorm(sofar.y).y;
  }
  let endsHere = solid > nearnessOf(depths.y);
  let end = select(depths.y, bitcast<f32>(~solid), endsHere);
  startMarch(ray, overlap(vec2f(depths.x, end), depthsIn(origin, direction, frame.boxMin, frame.boxMax)));
  if (SURFACES) {
    var before = vec4u(nearnessOf(end), 0u, 0u, 0u);
    if (endsHere & (head != 0u)) {
      before.y = solidPlaces[index];
    }
    blendSurfaces(head, vec4u(nearnessOf(depths.x) + 1u, vec3u(0xffffffffu)), before);
  }
  marchTo(end);
  if (endsHere & (end >= depths.x) & (cell.ownsSolids != 0u)) {
    let color = unpack4x8unorm(solidColors[index]);
    addBehind(color.rgb, color.a);
  }
  if (clearness < 1.0) {
    let alpha = select(1.0 - clearness, 1.0, clearness < DARK);
    let levels = vec4u(vec4i(saturate(vec4f(gathered, alpha)) * 65535.0 + 0.5));
    blended[index] = levels.xz | (levels.yw << vec2u(16u));
  }
}
