// A queue of work for a later kernel opens with the arguments of that kernel's indirect dispatch.

const CLUSTERS_PER_GROUP = 16u;
const BANDS_PER_GROUP = 16u;
const BAND_ROWS = 8u;

struct Filling {
  groups: atomic<u32>,
  unused: array<u32, 2>,
  count: atomic<u32>,
}

struct Filled {
  groups: vec3u,
  count: u32,
}
