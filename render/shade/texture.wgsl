// Samples paged textures. Each level of a texture is cut into tiles, and the tiles in use lie anywhere in one heap, so
// one dispatch serves any number of textures. Filtering is done here, which also makes it the same on every driver.

// For each level of each texture: its width, its height, its first tile, and flags.
@group(0) @binding(14) var textureLevels: texture_storage_2d<rgba32uint, read>;
// For each tile; see `surfaces/blob-pool.ts`.
// This table is bound as a sampled texture, since some passes have eight storage textures without it.
@group(0) @binding(15) var tileStates: texture_2d<u32>;
@group(0) @binding(16) var<storage, read_write> tileUses: array<u32>;
@group(0) @binding(17) var texels: texture_storage_2d<rgba32uint, read>;

var<private> missesTile: bool;

fn texelAt(level: vec4u, at: vec2u) -> vec4f {
  let corner = at / TEXTURE_TILE_SIDE;
  let tile = level.z + corner.y * ((level.x + TEXTURE_TILE_SIDE - 1u) / TEXTURE_TILE_SIDE) + corner.x;
  let state = textureLoad(tileStates, texelOf(tile), 0);
  if (tileUses[tile] != batch.stamp) {
    tileUses[tile] = batch.stamp;
  }
  missesTile |= state.y == 0u;
  let width = min(level.x - corner.x * TEXTURE_TILE_SIDE, TEXTURE_TILE_SIDE);
  let inTile = at % TEXTURE_TILE_SIDE;
  return unpack4x8unorm(wordOf(texels, state.x * 4u + inTile.y * width + inTile.x));
}

// `at` is at most one texel outside the level. Mirroring has been applied already, and there it acts as clamping does.
fn wrapped(at: vec2i, level: vec4u) -> vec2u {
  let size = vec2i(level.xy);
  let repeated = at + select(vec2i(0), size, at < vec2i(0)) - select(vec2i(0), size, at >= size);
  return vec2u(clamp(select(at, repeated, (vec2u(level.w) & vec2u(REPEATS_U, REPEATS_V)) != vec2u(0u)), vec2i(0), size - 1));
}

fn sampleLevel(level: vec4u, coords: vec2f, isNearest: bool) -> vec4f {
  let position = coords * vec2f(level.xy) - 0.5;
  let fraction = select(fract(position), step(vec2f(0.5), fract(position)), isNearest);
  let low = wrapped(vec2i(floor(position)), level);
  let high = wrapped(vec2i(floor(position)) + 1, level);
  let upper = mix(texelAt(level, low), texelAt(level, vec2u(high.x, low.y)), fraction.x);
  return mix(upper, mix(texelAt(level, vec2u(low.x, high.y)), texelAt(level, high), fraction.x), fraction.y);
}

// Trilinear filtering. `slopes` holds the change of the coordinates to the next pixel across and down.
fn sampleTexture(firstLevel: u32, coords: vec2f, slopes: mat2x2f) -> vec4f {
  let full = entryOf(textureLevels, firstLevel);
  let size = vec2f(full.xy);
  let mirrored = 1.0 - abs(1.0 - 2.0 * fract(coords * 0.5));
  var inside = select(coords, mirrored, (vec2u(full.w) & vec2u(MIRRORS_U, MIRRORS_V)) != vec2u(0u));
  inside = saturate(select(inside, fract(coords), (vec2u(full.w) & vec2u(REPEATS_U, REPEATS_V)) != vec2u(0u)));
  let footprint = max(length(slopes[0] * size), length(slopes[1] * size));
  let lastLevel = firstLeadingBit(max(full.x, full.y));
  let detail = min(log2(max(footprint, 1.0)), f32(lastLevel));
  let finer = min(u32(detail), lastLevel);
  var color = sampleLevel(entryOf(textureLevels, firstLevel + finer), inside, (footprint <= 1.0) & ((full.w & NEAREST_TEXEL) != 0u));
  if (detail > f32(finer)) {
    color = mix(color, sampleLevel(entryOf(textureLevels, firstLevel + finer + 1u), inside, false), detail - f32(finer));
  }
  return color;
}

fn reportMissingTiles() {
  if (missesTile) {
    report(MISSING_TEXTURE_TILES, 1u);
  }
}
