// Reads a slot of a page and takes its vertex to the screen.

override COLORS: bool;
// 0 for none, 1 for texture coordinates, 2 for a scalar.
override COORDS: u32;

const KEEP_OLDEST = 1u << 30u;
const COMPLETES = 1u << 31u;
// With 8 bits below the pixel, whole coordinates up to here are exact in a float.
const SNAP_REACH = 60000.0;

struct Vertex {
  position: vec3f,
  // Snapped to 1/256 of a pixel, so that edge functions near a short edge are exact and the same on every GPU.
  screen: vec2f,
  inverseSpread: f32,
  // In the part's coordinates.
  normal: vec3f,
  color: vec4f,
  coords: vec2f,
  slot: u32,
  flags: u32,
}

fn normalOf(word: u32) -> vec3f {
  let folded = vec2f(vec2i(vec2u(word, word >> 15u) & vec2u(0x7fffu))) * (1.0 / 16383.0) - 1.0;
  let z = 1.0 - abs(folded.x) - abs(folded.y);
  let fold = vec2f(min(z, 0.0));
  let normal = vec3f(folded + select(-fold, fold, folded >= vec2f(0.0)), z);
  return normal * select(inverseSqrt(dot(normal, normal)), 0.0, (word << 2u) == 0u);
}

// Written out, so that every kernel rounds a shared vertex alike.
fn rowTimes(row: vec4f, p: vec3f) -> f32 {
  return fma(row.x, p.x, fma(row.y, p.y, fma(row.z, p.z, row.w)));
}

fn screenOf(position: vec3f, inverseSpread: f32) -> vec2f {
  return round(fma(position.xy * inverseSpread, frame.focal, frame.centre) * 256.0) * (1.0 / 256.0);
}

// The word of a page at which its indices start. Colours and coordinates follow them.
fn indicesStart(page: Page) -> u32 {
  return (page.start + page.clusters * (2u + CLUSTER_SLOTS)) * 4u;
}

fn vertexAt(page: Page, slot: u32) -> Vertex {
  let entry = entryOf(bank, page.start + page.clusters * 2u + slot);
  let stored = bitcast<vec3f>(entry.xyz);
  var vertex: Vertex;
  vertex.position = vec3f(rowTimes(page.toEye[0], stored), rowTimes(page.toEye[1], stored), rowTimes(page.toEye[2], stored));
  vertex.inverseSpread = 1.0 / max(spreadAt(vertex.position.z), 1e-20);
  vertex.screen = screenOf(vertex.position, vertex.inverseSpread);
  vertex.normal = normalOf(entry.w);
  vertex.slot = slot;
  vertex.flags = entry.w;
  let slots = page.clusters * CLUSTER_SLOTS;
  if (COLORS) {
    vertex.color = unpack4x8unorm(wordOf(bank, indicesStart(page) + slots + slot));
  }
  if (COORDS != 0u) {
    let pairs = floatsOf(bank, (indicesStart(page) + slots * select(1u, 2u, COLORS) + slot * 2u) / 4u);
    vertex.coords = select(pairs.xy, pairs.zw, slot % 2u == 1u);
  }
  return vertex;
}

fn isSnapped(vertex: Vertex) -> bool {
  return (spreadAt(vertex.position.z) > 1e-20) & all(abs(vertex.screen) < vec2f(SNAP_REACH));
}

// A point or line uses only the newest of these.
struct Corners {
  a: Vertex,
  b: Vertex,
  c: Vertex,
}
