// How an item looks. `materials.ts` writes the table, and defines the flags.

@group(0) @binding(6) var materials: texture_storage_2d<rgba32uint, read>;

// What culling and rasterising need of a material.
struct Style {
  // The high 16 bits hold the length of its colour map.
  flags: u32,
  planeList: u32,
  // Half the width of a point or line, and how far it is moved towards the eye, in picture pixels. Spheres and tubes
  // have here, in the world's units, their greatest radius and the factor on the radii of their vertices.
  radius: f32,
  pull: f32,
}

fn styleAt(material: u32) -> Style {
  let entry = entryOf(materials, material * MATERIAL_ENTRIES);
  // Spheres and tubes have their sizes in the world's units.
  let sizes = bitcast<vec2f>(entry.zw) * select(draw.pixelRatio, 1.0, ROUND);
  return Style(entry.x, entry.y, sizes.x, sizes.y);
}

fn has(style: Style, flag: u32) -> bool {
  return (style.flags & flag) != 0u;
}

// The depth at which a point or line counts, so that it does not sink into a surface that it lies on.
fn pulledDepth(style: Style, depth: f32) -> f32 {
  return max(depth - style.pull * draw.density.y / abs(draw.focal.y) * perspectiveW(depth), 0.5 * depth);
}
