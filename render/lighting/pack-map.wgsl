// Turns the depth keys of a view from a light into a map. Each texel gets four 16-bit depths, its own and those of its
// neighbours to the right and below, so that one fetch serves a bilinear test.

struct MapPlace {
  // Of the map in its texture.
  corner: vec2i,
  side: i32,
  // A depth in eye space times x, plus y, is from 0 to 1.
  toFraction: vec2f,
}

@group(0) @binding(20) var<uniform> mapPlace: MapPlace;
@group(0) @binding(21) var<storage> depthKeys: array<u32>;
// The whole map, which may be drawn in several regions.
@group(0) @binding(22) var<storage, read_write> mapDepths: array<f32>;
@group(0) @binding(23) var maps: texture_storage_2d<rgba16uint, write>;

@compute @workgroup_size(8, 8)
fn copyRegion(@builtin(global_invocation_id) thread: vec3u) {
  draw = drawUniform;
  let pixel = draw.first + vec2i(thread.xy);
  if (all(pixel <= draw.last)) {
    let key = depthKeys[pixelIndex(pixel)];
    let fraction = depthOfKey(key) * mapPlace.toFraction.x + mapPlace.toFraction.y;
    // The rim stays empty, since it also stands for all that lies outside.
    let isRim = any(pixel < vec2i(2)) | any(pixel >= vec2i(mapPlace.side - 2));
    mapDepths[pixel.y * mapPlace.side + pixel.x] = select(fraction, 1.0, (key == 0u) | isRim);
  }
}

@compute @workgroup_size(8, 8)
fn packMap(@builtin(global_invocation_id) thread: vec3u) {
  let side = mapPlace.side;
  let texel = vec2i(thread.xy);
  let next = min(texel + 1, vec2i(side - 1));
  let upper = vec2f(mapDepths[texel.y * side + texel.x], mapDepths[texel.y * side + next.x]);
  let lower = vec2f(mapDepths[next.y * side + texel.x], mapDepths[next.y * side + next.x]);
  textureStore(maps, mapPlace.corner + texel, vec4u(round(saturate(vec4f(upper, lower)) * 65535.0)));
}
