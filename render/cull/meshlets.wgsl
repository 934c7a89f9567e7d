// Queues the meshlets that may show and have not been drawn yet.

@group(0) @binding(20) var meshletCandidates: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(21) var meshlets: texture_storage_2d<rgba32uint, write>;

fn itemCount() -> u32 {
  return lengthOf(MESHLET_CANDIDATES);
}

fn process(item: u32) {
  let candidate = entryOf(meshletCandidates, item);
  let bounds = candidate.y + 2u * ((candidate.z >> 12u) & 0xfffu);
  let box = orientedBox(toEyeOf(candidate.x), bitcast<vec3f>(heapEntry(bounds).xyz), bitcast<vec3f>(heapEntry(bounds + 1u).xyz));
  let style = styleAt(candidate.w);
  let visibility = testBox(box, style, (batch.ownsByCentre != 0u) | meetsShare(box, style), (candidate.z >> 31u) != 0u);
  if (visibility.isKept & !(visibility.isEarly & (batch.phase == LATE))) {
    let index = reserve(MESHLETS, 1u);
    if (index < capacityOf(MESHLETS)) {
      textureStore(meshlets, texelOf(index), candidate);
    }
  }
}
