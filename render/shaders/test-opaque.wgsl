// An opaque fragment is listed if nothing nearer came before it. Ties are listed too, and settled by `nearest.wgsl`.

const OPAQUE = true;

@group(0) @binding(4) var<storage, read_write> solidNearness: array<atomic<u32>>;

fn passesDepth(pixel: u32, nearness: u32) -> bool {
  return nearness >= atomicMax(&solidNearness[pixel], nearness);
}
