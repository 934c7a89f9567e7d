// Keeps the pages that are in the draw's share, at its level of detail, and may show. It queues the meshlets of those
// that are in the batch's heap, and asks for those that are in no heap.

@group(0) @binding(20) var pageCandidates: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(21) var pages: texture_storage_2d<rgba32uint, read>;
// For each page's blob; see `surfaces/blob-pool.ts`.
@group(0) @binding(22) var pageStates: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(23) var<storage, read_write> pageUses: array<u32>;
// The nearest depth key at which each blob is wanted, or 0.
@group(0) @binding(24) var<storage, read_write> pageRequests: array<atomic<u32>>;
// As `meshlets` of `surfaces/meshlet.wgsl`, with the highest bit of z set if the page is early.
@group(0) @binding(25) var meshletCandidates: texture_storage_2d<rgba32uint, write>;

struct Page {
  box: OrientedBox,
  error: f32,
  meshlets: u32,
}

fn itemCount() -> u32 {
  return lengthOf(PAGE_CANDIDATES);
}

fn pageAt(index: u32, toEye: mat3x4f) -> Page {
  let least = floatsOf(pages, index * PAGE_ENTRIES);
  let greatest = entryOf(pages, index * PAGE_ENTRIES + 1u);
  return Page(orientedBox(toEye, least.xyz, bitcast<vec3f>(greatest.xyz)), least.w, greatest.w);
}

// A bound on how much a transform stretches any length, which is exact unless it shears.
fn stretchOf(toEye: mat3x4f) -> f32 {
  let size = max(largestOf(reachOf(linearPart(toEye))), 1e-37);
  let axes = linearPart(toEye) * (1.0 / size);
  return size * sqrt(largestOf(reachOf(transpose(axes) * axes)));
}

fn isTooCoarse(page: Page, stretch: f32) -> bool {
  let nearest = max(page.box.centre.z - reachOf(page.box.axes).z, draw.near);
  let pixels = page.error * stretch * max(abs(draw.focal.x), abs(draw.focal.y)) / perspectiveW(nearest);
  return (page.error > 0.0) & (pixels >= draw.errorPixels);
}

// A page near a face of the share belongs to both sides, so that drivers which round differently cannot both drop it.
fn isCentredInShare(box: OrientedBox) -> bool {
  let centre = draw.toWorld * box.centre;
  let slack = 1e-5 * (largestOf(centre) + largestOf(reachOf(box.axes)));
  return all(centre + slack >= draw.boxMin) & all(centre - slack <= draw.boxMax);
}

fn queueMeshlets(entry: vec4u, count: u32) {
  let start = reserve(MESHLET_CANDIDATES, count);
  var meshlet = 0u;
  loop {
    if (start + meshlet < capacityOf(MESHLET_CANDIDATES)) {
      textureStore(meshletCandidates, texelOf(start + meshlet), entry | vec4u(0u, 0u, meshlet << 12u, 0u));
    }
    continuing {
      meshlet++;
      break if meshlet >= count;
    }
  }
}

fn process(item: u32) {
  let candidate = entryOf(pageCandidates, item);
  let toEye = toEyeOf(candidate.x);
  let style = styleAt(candidate.w >> 1u);
  let page = pageAt(candidate.y, toEye);
  let links = entryOf(pages, candidate.y * PAGE_ENTRIES + 2u);
  let blob = links.x;
  let parent = links.y;

  // A parent is always coarser than its children, so each page can decide by itself whether it is the right level.
  let stretch = stretchOf(toEye);
  var isWanted = !isTooCoarse(page, stretch) & ((parent == candidate.y) | isTooCoarse(pageAt(parent, toEye), stretch));
  isWanted &= (candidate.z >= batch.pageRange.x) & (candidate.z < batch.pageRange.y);
  isWanted &= select(meetsShare(page.box, style), isCentredInShare(page.box), batch.ownsByCentre != 0u);
  let visibility = testBox(page.box, style, isWanted, (candidate.w & 1u) != 0u);
  if (visibility.inView) {
    pageUses[blob] = batch.stamp;
  }

  let state = entryOf(pageStates, blob);
  if (visibility.isKept & (state.y == 0u) & (state.z < batch.requestBefore)) {
    atomicMax(&pageRequests[blob], keyOfDepth(nearestDepth(page.box, style)));
    report(MISSING_PAGES, 1u);
  }
  if (visibility.isKept & (state.y != 0u) & (state.y == batch.heap) & (state.z >= batch.drawFrom)) {
    queueMeshlets(vec4u(candidate.x, state.x, page.meshlets | (u32(visibility.isEarly) << 31u), candidate.w >> 1u), page.meshlets);
  }
}
