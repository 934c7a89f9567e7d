// Blends, front to back, what a pixel's ray meets in one subvolume: the fragments of its list in the A-buffer,
// volumes, and the opaque surface that ends it. A file of `volumes/` or `flatten-surfaces.wgsl` supplies the entry
// point, `startMarch` and `marchTo`.

// Whether there are any transparent fragments.
override SURFACES: bool;
// The longest list that a thread sorts.
override LIST_MAX: u32;
// Whether the subvolume is the only one, and so is all of space.
override UNDIVIDED: bool;

// Early ray termination: what lies behind this much transmittance adds less than half a level of 255.
const TRANSMITTANCE_MIN = 1.0 / 1024.0;

struct Subvolume {
  min: vec3f,
  // Whether subvolumes in front have been blended already.
  resumes: u32,
  max: vec3f,
  // Whether the opaque surfaces are this draw's own, and so are blended too.
  ownsOpaque: u32,
  // The first and the last pixel of this dispatch.
  first: vec2i,
  last: vec2i,
  // The word of `counters` to set if a list has more than LIST_MAX nodes.
  longListCounter: u32,
}

@group(0) @binding(20) var<uniform> subvolumeUniform: Subvolume;
@group(0) @binding(21) var heads: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(22) var nodes: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(23) var depthKeys: texture_storage_2d<rgba32uint, read>;
// A sampled texture, since some passes have eight storage textures without it.
@group(0) @binding(24) var places: texture_2d<u32>;
@group(0) @binding(25) var colors: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(26) var<storage, read_write> counters: array<u32>;
// Premultiplied, with 16 bits a component.
@group(0) @binding(27) var<storage, read_write> blended: array<vec2u>;

var<private> subvolume: Subvolume;
var<private> hasLongList: bool;
var<private> gathered: vec3f;
// The share of light from behind that still reaches the eye.
var<private> transmittance: f32;

fn addBehind(color: vec3f, alpha: f32) {
  let weight = transmittance * alpha;
  gathered += color * weight;
  transmittance -= weight;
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

// Sorted front to back, and named one by one so that they stay in registers. An empty one has the key 0.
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
    let fragment = entryOf(nodes, index);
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
  hasLongList |= walked > LIST_MAX;
  return select(count, 0u, walked > LIST_MAX);
}

// Each walk of the list takes its next few layers, as in a k-buffer.
fn blendSurfaces(head: u32, first: vec4u, before: vec4u) {
  var after = first;
  loop {
    var layers: Layers;
    let count = takeLayers(head, after, before, &layers);
    if (count > 0u) {
      loop {
        after = layers.a;
        marchTo(depthOfKey(after.x));
        let color = colorOf(after);
        addBehind(color.rgb, color.a);
        layers = Layers(layers.b, layers.c, layers.d, layers.e, layers.f, vec4u(0u));
        continuing {
          break if layers.a.x == 0u;
        }
      }
    }
    continuing {
      break if (count <= LAYERS) | (transmittance < TRANSMITTANCE_MIN);
    }
  }
}

fn flattenPixel(pixel: vec2i) {
  gathered = vec3f(0.0);
  transmittance = 1.0;
  let index = pixelIndex(pixel);
  let opaqueKey = wordOf(depthKeys, index);
  let ray = rayThrough(vec2f(pixel));
  let origin = draw.toWorld * ray.origin;
  let direction = draw.toWorld * ray.direction;
  var depths = vec2f(draw.near, FAR);
  if (!UNDIVIDED) {
    depths = overlap(depthsIn(origin, direction, subvolume.min, subvolume.max), depths);
  }
  if (depths.x >= depths.y) {
    return;
  }
  if (!UNDIVIDED && subvolume.resumes != 0u) {
    let sofar = blended[index];
    gathered = vec3f(unpack2x16unorm(sofar.x), unpack2x16unorm(sofar.y).x);
    transmittance = 1.0 - unpack2x16unorm(sofar.y).y;
  }
  let endsHere = opaqueKey > keyOfDepth(depths.y);
  let end = select(depths.y, depthOfKey(opaqueKey), endsHere);
  startMarch(ray, overlap(vec2f(depths.x, end), depthsIn(origin, direction, draw.boxMin, draw.boxMax)));
  if (SURFACES) {
    let head = wordOf(heads, index);
    var before = vec4u(keyOfDepth(end), 0u, 0u, 0u);
    if (endsHere & (head != 0u)) {
      before.y = componentOf(textureLoad(places, texelOf(index / 4u), 0), index);
    }
    blendSurfaces(head, vec4u(keyOfDepth(depths.x) + 1u, vec3u(0xffffffffu)), before);
  }
  marchTo(end);
  if (endsHere & (end >= depths.x) & (subvolume.ownsOpaque != 0u)) {
    let color = unpack4x8unorm(wordOf(colors, index));
    addBehind(color.rgb, color.a);
  }
  if (transmittance < 1.0) {
    let alpha = select(1.0 - transmittance, 1.0, transmittance < TRANSMITTANCE_MIN);
    let levels = vec4u(vec4i(saturate(vec4f(gathered, alpha)) * 65535.0 + 0.5));
    blended[index] = levels.xz | (levels.yw << vec2u(16u));
  }
}

fn reportLongList() {
  if (hasLongList) {
    counters[subvolume.longListCounter] = 1u;
  }
}
