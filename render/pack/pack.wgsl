// Packs the covered pixels of a region into a tile, so that nothing else is read back. Its entry points run in the order
// in which they stand here: stream compaction by a prefix sum, over blocks of 32 pixels in a row.
//
// `packed` gets the number of runs, the number of pixels and two spare words; then the runs; then each plane in turn.

// Whether the colours are blended ones, of two words a pixel, or else opaque ones.
override BLENDED: bool;
// How many words of colour a pixel gets in the tile, and whether it gets a depth and a place.
override COLOR_WORDS: u32;
override DEPTH: bool;

@group(0) @binding(1) var pixelColors: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(2) var depthKeys: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(3) var places: texture_storage_2d<rgba32uint, read>;
// For each block: a bit for each covered pixel, and how many covered pixels its row has before it.
@group(0) @binding(4) var<storage, read_write> blocks: array<vec2u>;
// For each row: its runs and its covered pixels, and then the sums of those of all earlier rows.
@group(0) @binding(5) var<storage, read_write> rows: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> packed: array<u32>;

const HEADER_WORDS = 4u;
const SCAN_THREADS = 64u;

var<workgroup> sums: array<vec2u, SCAN_THREADS>;

// In blocks and rows.
fn regionSize() -> vec2u {
  return vec2u(drawUniform.stride / 32u, u32(drawUniform.last.y - drawUniform.first.y + 1));
}

// A bit for each of four pixels that has any alpha.
fn coverageAt(group: u32) -> u32 {
  var words = entryOf(pixelColors, group);
  if (BLENDED) {
    words = vec4u(entryOf(pixelColors, 2u * group).yw, entryOf(pixelColors, 2u * group + 1u).yw);
  }
  let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), words != vec4u(0u));
  return bits.x | bits.y | bits.z | bits.w;
}

@compute @workgroup_size(4, 16)
fn findCoverage(@builtin(global_invocation_id) thread: vec3u) {
  if (all(thread.xy < regionSize())) {
    let block = thread.y * regionSize().x + thread.x;
    var mask = 0u;
    for (var group = 0u; group < 8u; group++) {
      mask |= coverageAt(block * 8u + group) << (4u * group);
    }
    blocks[block].x = mask;
  }
}

@compute @workgroup_size(64)
fn countRows(@builtin(global_invocation_id) thread: vec3u) {
  let size = regionSize();
  if (thread.x < size.y) {
    var counts = vec2u(0u);
    var carry = 0u;
    for (var block = thread.x * size.x; block < (thread.x + 1u) * size.x; block++) {
      let mask = blocks[block].x;
      blocks[block].y = counts.y;
      counts += countOneBits(vec2u(mask & ~((mask << 1u) | carry), mask));
      carry = mask >> 31u;
    }
    rows[thread.x] = counts;
  }
}

@compute @workgroup_size(SCAN_THREADS)
fn sumRows(@builtin(local_invocation_index) thread: u32) {
  let share = (regionSize().y + SCAN_THREADS - 1u) / SCAN_THREADS;
  let end = min((thread + 1u) * share, regionSize().y);
  var sum = vec2u(0u);
  for (var row = thread * share; row < end; row++) {
    sum += rows[row];
  }
  sums[thread] = sum;
  workgroupBarrier();
  sum = vec2u(0u);
  for (var earlier = 0u; earlier < thread; earlier++) {
    sum += sums[earlier];
  }
  for (var row = thread * share; row < end; row++) {
    let counts = rows[row];
    rows[row] = sum;
    sum += counts;
  }
  if (thread == SCAN_THREADS - 1u) {
    packed[0] = sum.x;
    packed[1] = sum.y;
  }
}

@compute @workgroup_size(64)
fn writeRuns(@builtin(global_invocation_id) thread: vec3u) {
  let size = regionSize();
  let first = vec2u(drawUniform.first);
  if (thread.x >= size.y) {
    return;
  }
  var at = HEADER_WORDS + 3u * rows[thread.x].x;
  var start = 0u;
  var carry = 0u;
  // One step past the last block ends a run that reaches the edge.
  for (var block = 0u; block <= size.x; block++) {
    let mask = select(blocks[thread.x * size.x + block].x, 0u, block == size.x);
    for (var changes = mask ^ ((mask << 1u) | carry); changes != 0u; changes &= changes - 1u) {
      let bit = lowestBit(changes);
      if (((mask >> bit) & 1u) != 0u) {
        start = 32u * block + bit;
      } else {
        packed[at] = first.y + thread.x;
        packed[at + 1u] = first.x + start;
        packed[at + 2u] = 32u * block + bit - start;
        at += 3u;
      }
    }
    carry = mask >> 31u;
  }
}

// From 8 bits a component to 16.
fn widened(color: u32) -> vec2u {
  return ((vec2u(color, color >> 16u) & vec2u(0xffu)) | ((vec2u(color << 8u, color >> 8u)) & vec2u(0xff0000u))) * 257u;
}

@compute @workgroup_size(16, 4)
fn writePixels(@builtin(global_invocation_id) thread: vec3u) {
  // Threads beside each other take blocks above each other, whose coverage is most alike.
  if (any(thread.yx >= regionSize())) {
    return;
  }
  let block = thread.x * regionSize().x + thread.y;
  let firstColor = HEADER_WORDS + 3u * packed[0];
  let count = packed[1];
  let unitBits = drawUniform.unitBits;
  var mask = blocks[block].x;
  var index = rows[thread.x].y + blocks[block].y;
  if (mask == 0u) {
    return;
  }
  loop {
    let pixel = 32u * block + lowestBit(mask);
    if (COLOR_WORDS == 1u) {
      packed[firstColor + index] = wordOf(pixelColors, pixel);
    } else if (COLOR_WORDS == 2u) {
      var color = widened(wordOf(pixelColors, pixel));
      if (BLENDED) {
        let pair = entryOf(pixelColors, pixel / 2u);
        color = select(pair.xy, pair.zw, pixel % 2u == 1u);
      }
      packed[firstColor + 2u * index] = color.x;
      packed[firstColor + 2u * index + 1u] = color.y;
    }
    if (DEPTH) {
      packed[firstColor + COLOR_WORDS * count + index] = ~wordOf(depthKeys, pixel) + unitBits;
      packed[firstColor + (COLOR_WORDS + 1u) * count + index] = wordOf(places, pixel);
    }
    continuing {
      index++;
      mask &= mask - 1u;
      break if mask == 0u;
    }
  }
}
