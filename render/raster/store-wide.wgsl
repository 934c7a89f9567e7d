// The visibility buffer on 64-bit atomics. `log-winners.wgsl` reads it.
//
// A pixel has two maxima: of (depth key, id), and of (depth key, place reversed). Ids cannot follow the order of the
// scene, so at equal depth the first may name another primitive than the second, which is the true winner. The id's
// spare bits hold a coarse place, which makes that rare.
enable atomic_vec2u_min_max;

@group(0) @binding(11) var<storage, read_write> visibility: array<atomic<vec2u>>;

fn store(pixel: vec2i, key: u32, id: u32, place: u32) {
  let precedence = 31u - min(u32(f32(place) * batch.placeScale), 31u);
  atomicStoreMax(&visibility[2u * pixelIndex(pixel)], vec2u((precedence << ID_BITS) | id, key));
  atomicStoreMax(&visibility[2u * pixelIndex(pixel) + 1u], vec2u(~place, key));
}

fn closeStore() {}
