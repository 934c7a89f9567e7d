// The heap of pages on a software driver.

@group(0) @binding(3) var heap: texture_storage_2d<rgba32uint, read>;

fn heapEntry(index: u32) -> vec4u {
  return entryOf(heap, index);
}
