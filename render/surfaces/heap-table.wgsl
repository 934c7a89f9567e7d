// The heap of pages on a software driver.

@group(0) @binding(3) var heap: texture_2d<u32>;

fn heapEntry(index: u32) -> vec4u {
  return entryOf(heap, index);
}
