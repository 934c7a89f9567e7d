// The alpha test of cut-out materials: only the fragments that pass it reach the visibility buffer.

fn itemCount() -> u32 {
  return lengthOf(FRAGMENTS);
}

fn process(item: u32) {
  let fragment = fragmentAt(item);
  if ((fragment.key != 0u) && shade(fragment).isKept) {
    store(fragment.pixel, fragment.key, fragment.id, fragment.place);
  }
}

fn finish() {
  closeStore();
  reportMissingTiles();
}
