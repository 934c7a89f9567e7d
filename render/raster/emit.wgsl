// Clips a covered pixel and hands it to one of the `store-*.wgsl` files.

// Whether fragments are clipped to the draw's box.
override BOXED: bool;

// `depth` is where it truly lies, and `key` is its depth key before the primitive's bias.
fn emitAt(primitive: Primitive, pixel: vec2i, depth: f32, key: u32) {
  let position = positionAt(pixel, depth);
  var kept = depth >= draw.near;
  if (BOXED) {
    // The position depends on the pixel and the depth alone, so exactly one box of a ray holds a fragment.
    let inWorld = draw.toWorld * position;
    kept &= all(inWorld >= draw.boxMin) & all(inWorld < draw.boxMax);
  }
  if (PLANES) {
    kept &= isKeptBy(resolvePlaneList(primitive.planeList), position);
  }
  if (kept) {
    store(pixel, key - primitive.bias, primitive.id, primitive.place);
  }
}

fn emit(primitive: Primitive, pixel: vec2i, depth: f32) {
  emitAt(primitive, pixel, depth, keyOfDepth(depth));
}
