// Shades the logged transparent fragments, and links each into its pixel's list in the A-buffer.

@group(0) @binding(20) var<storage, read_write> heads: array<atomic<u32>>;
@group(0) @binding(21) var nodes: texture_storage_2d<rgba32uint, write>;
// How many nodes there are before this batch, and after it. The two words swap roles from one batch to the next.
@group(0) @binding(22) var<storage, read_write> nodeCounts: array<u32, 2>;

var<private> firstNode: u32;

fn itemCount() -> u32 {
  firstNode = nodeCounts[batch.parity] + 1u;
  return lengthOf(FRAGMENTS);
}

fn process(item: u32) {
  let fragment = fragmentAt(item);
  let node = firstNode + item;
  if ((fragment.key != 0u) & (node < capacityOf(NODES))) {
    let shaded = shade(fragment);
    if (shaded.isKept) {
      let next = atomicExchange(&heads[pixelIndex(fragment.pixel)], node);
      textureStore(nodes, texelOf(node), packNode(fragment.key, fragment.place, packColor(shaded.color.rgb), shaded.color.a, next));
    }
  }
}

// Every thread writes the same values.
fn finish() {
  let end = firstNode + atomicLoad(&counters[batch.firstCounter + FRAGMENTS]);
  nodeCounts[1u - batch.parity] = end - 1u;
  report(NODES, end);
  reportMissingTiles();
}
