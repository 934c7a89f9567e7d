// A transparent fragment is listed unless an opaque surface is nearer. Ties are settled by `flatten.wgsl`.

const OPAQUE = false;

@group(0) @binding(4) var solidNearness: texture_2d<u32>;

fn passesDepth(pixel: u32, nearness: u32) -> bool {
  return nearness >= wordOf(solidNearness, pixel);
}
