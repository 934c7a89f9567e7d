// The heap of pages on a card.

@group(0) @binding(3) var<storage> heap: array<vec4u>;

fn heapEntry(index: u32) -> vec4u {
  return heap[index];
}
