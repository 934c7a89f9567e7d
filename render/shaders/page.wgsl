// The pages that a batch draws, and the items that place them. `scene/page-format.ts` has a page's layout.

// One entry a page: its item, its first entry in the bank, its count of clusters, and its first cluster in the batch.
@group(0) @binding(1) var pages: texture_2d<u32>;
@group(0) @binding(2) var items: texture_2d<u32>;
@group(0) @binding(3) var bank: texture_2d<u32>;

const ITEM_ENTRIES = 6u;
const LANES = 4u;
const LANE_SLOTS = 32u;
const CLUSTER_SLOTS = LANES * LANE_SLOTS;

struct Page {
  // A row vector times this is in eye space.
  toEye: mat3x4f,
  color: vec4f,
  place: u32,
  // Half the width of a point or line, in picture pixels.
  radius: f32,
  // 0 for an unlit item; otherwise it brings transformed normals to about unit length.
  normalScale: f32,
  // The least alpha that is drawn. It is negative if the alpha of vertices and texels is blended.
  cutoff: f32,
  // From a scalar to its place in the colour map: a factor and an offset.
  mapping: vec2f,
  // Whether vertex colours and the texture give only their alpha.
  recolored: bool,
  start: u32,
  clusters: u32,
  firstCluster: u32,
}

fn pageAt(index: u32) -> Page {
  let entry = entryOf(pages, index);
  let item = entry.x * ITEM_ENTRIES;
  let toEye = mat3x4f(floatsOf(items, item), floatsOf(items, item + 1u), floatsOf(items, item + 2u));
  let words = entryOf(items, item + 4u);
  let floats = bitcast<vec3f>(words.yzw);
  let paint = floatsOf(items, item + 5u);
  return Page(toEye, floatsOf(items, item + 3u), words.x, floats.x, floats.y, floats.z, paint.xy, paint.z != 0.0, entry.y, entry.z, entry.w);
}

// A cluster is named by its page's index, shifted left by 8, and its own index in the page.
fn clusterName(page: u32, cluster: u32) -> u32 {
  return (page << 8u) | cluster;
}
