// A table is an array of four-word entries that is kept in a texture. Every driver reads those through a cache, and
// software drivers read them several times faster than storage buffers. They read a storage texture fastest, since it
// has no mip levels. A pass may declare at most eight.

fn texelOf(index: u32) -> vec2u {
  return vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH);
}

fn entryOf(table: texture_storage_2d<rgba32uint, read>, index: u32) -> vec4u {
  return textureLoad(table, texelOf(index));
}

fn floatsOf(table: texture_storage_2d<rgba32uint, read>, index: u32) -> vec4f {
  return bitcast<vec4f>(entryOf(table, index));
}

// Only the two lowest bits of the index count.
fn componentOf(entry: vec4u, index: u32) -> u32 {
  let pair = select(entry.xy, entry.zw, (index & 2u) != 0u);
  return select(pair.x, pair.y, (index & 1u) != 0u);
}

fn wordOf(table: texture_storage_2d<rgba32uint, read>, index: u32) -> u32 {
  return componentOf(entryOf(table, index / 4u), index);
}

// The index of the lowest bit that is set.
fn lowestBit(mask: u32) -> u32 {
  return countOneBits(~mask & (mask - 1u));
}
