// Draws spheres and tubes; `surfaces/round.wgsl` has their shape.

// The least x and y on the grid, and the greatest, of the part of a box in eye space that is past the near plane.
fn gridBounds(least: vec3f, greatest: vec3f) -> vec4f {
  let sides = vec4f(least.xy, greatest.xy);
  let near = sides / perspectiveW(max(least.z, draw.near));
  let far = sides / perspectiveW(max(greatest.z, draw.near));
  let ends = vec4f(min(near.xy, far.xy), max(near.zw, far.zw)) * draw.focal.xyxy + draw.centre.xyxy;
  return vec4f(min(ends.xy, ends.zw) - 0.01, max(ends.xy, ends.zw) + 0.01);
}

// Two rectangles of the grid whose convex hull holds a tube.
fn outlineOf(tube: Tube) -> mat2x4f {
  let start = mat2x3f(tube.start.xyz - tube.start.w, tube.start.xyz + tube.start.w);
  let end = mat2x3f(tube.end.xyz - tube.end.w, tube.end.xyz + tube.end.w);
  if (!TUBES) {
    let bounds = gridBounds(end[0], end[1]);
    return mat2x4f(bounds, bounds);
  }
  let whole = gridBounds(min(start[0], end[0]), max(start[1], end[1]));
  let isCut = min(start[0].z, end[0].z) < draw.near;
  return mat2x4f(select(gridBounds(start[0], start[1]), whole, isCut), select(gridBounds(end[0], end[1]), whole, isCut));
}

// The first and the last pixel of `within` whose centres lie in either of two rectangles, or between them.
fn pixelsUnder(a: vec4f, b: vec4f, within: vec4i) -> vec4i {
  let bounds = clamp(vec4f(min(a.xy, b.xy), max(a.zw, b.zw)), vec4f(-0x1p22), vec4f(0x1p22));
  return vec4i(max(vec2i(ceil(bounds.xy)), within.xy), min(vec2i(floor(bounds.zw)), within.zw));
}

fn directionOf(vector: vec3f) -> vec3f {
  return vector / max(length(vector), 1e-18);
}

// A transparent tube must not show inside the next, so each joint is cut by the plane halfway between the two. This
// returns the normals of those planes, which point forwards. An end whose neighbour is not in the strip is cut square.
fn mitresOf(meshlet: Meshlet, slot: u32, tube: Tube) -> mat2x3f {
  let axis = directionOf(tube.end.xyz - tube.start.xyz);
  let hasBefore = (slot >= 2u * LANES) & ((heapEntry(meshlet.vertices + slot - LANES).w & COMPLETES) != 0u);
  let before = toEyeSpace(meshlet.toEye, heapEntry(meshlet.vertices + slot - 2u * LANES));
  let next = heapEntry(meshlet.vertices + slot + LANES);
  let hasAfter = (slot + LANES < MESHLET_SLOTS) & ((next.w & COMPLETES) != 0u);
  return mat2x3f(
    axis + select(axis, directionOf(tube.start.xyz - before), hasBefore),
    axis + select(axis, directionOf(toEyeSpace(meshlet.toEye, next) - tube.end.xyz), hasAfter),
  );
}

fn isBetweenMitres(tube: Tube, mitres: mat2x3f, pixel: vec2i, depth: f32) -> bool {
  let position = positionAt(pixel, depth);
  return (dot(position - tube.start.xyz, mitres[0]) >= 0.0) & (dot(position - tube.end.xyz, mitres[1]) < 0.0);
}

fn drawTubePixels(meshlet: Meshlet, id: u32, style: Style, tube: Tube, pixels: vec4i) {
  let primitive = primitiveAt(meshlet, id, style.planeList);
  let isWhole = !(TUBES && TRANSPARENT && has(style, LINES));
  let mitres = mitresOf(meshlet, id % MESHLET_SLOTS, tube);
  var pixel = pixels.xy;
  loop {
    let hits = tubeHits(style, tube, pixel);
    let first = select(hits.x, hits.y, hits.x < draw.near);
    if ((hits.x <= hits.y) & (isWhole | isBetweenMitres(tube, mitres, pixel, first))) {
      emit(primitive, pixel, first);
    }
    // The far side shows through a transparent near side, and where a plane has cut that away.
    if ((TRANSPARENT || PLANES) && (hits.y > first) && (isWhole | isBetweenMitres(tube, mitres, pixel, hits.y))) {
      emit(primitive, pixel, hits.y);
    }
    continuing {
      pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(pixels.x, pixel.y + 1), pixel.x >= pixels.z);
      break if pixel.y > pixels.w;
    }
  }
}
