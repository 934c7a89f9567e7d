// A table is an array of four-word entries kept in a texture, which every driver reads through a cache and which
// software drivers read several times faster than a storage buffer.

const TABLE_WIDTH = 512u;

fn entryOf(table: texture_2d<u32>, index: u32) -> vec4u {
  return textureLoad(table, vec2u(index % TABLE_WIDTH, index / TABLE_WIDTH), 0);
}

fn floatsOf(table: texture_2d<u32>, index: u32) -> vec4f {
  return bitcast<vec4f>(entryOf(table, index));
}

// Only the two lowest bits of the index count.
fn componentOf(entry: vec4u, index: u32) -> u32 {
  let pair = select(entry.xy, entry.zw, (index & 2u) != 0u);
  return select(pair.x, pair.y, (index & 1u) != 0u);
}

fn wordOf(table: texture_2d<u32>, index: u32) -> u32 {
  return componentOf(entryOf(table, index / 4u), index);
}
