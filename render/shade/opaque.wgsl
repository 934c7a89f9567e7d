// Shades the logged fragments that are still the nearest of their pixels. It sets aside those that tie in depth, and
// runs over them again once `ties.wgsl` has found which is earliest in the scene.

struct ShadeStep {
  shadesTies: u32,
}

@group(0) @binding(20) var<uniform> shadeStep: ShadeStep;
@group(0) @binding(21) var<storage> depthKeys: array<u32>;
@group(0) @binding(22) var<storage, read_write> places: array<u32>;
@group(0) @binding(23) var<storage, read_write> colors: array<u32>;
// Indices into the log.
@group(0) @binding(24) var<storage, read_write> ties: array<u32>;

var<private> shadesTies: bool;

fn itemCount() -> u32 {
  shadesTies = shadeStep.shadesTies != 0u;
  return select(lengthOf(CANDIDATES), lengthOf(TIES), shadesTies);
}

fn process(item: u32) {
  var index = item;
  if (shadesTies) {
    index = ties[item];
  }
  let fragment = fragmentAt(index);
  let pixel = pixelIndex(fragment.pixel);
  var wins = (fragment.key != 0u) & (fragment.key == depthKeys[pixel]);
  if (shadesTies) {
    wins = fragment.place == places[pixel];
  } else if (wins & fragment.isTie) {
    wins = false;
    let tie = reserve(TIES, 1u);
    if (tie < capacityOf(TIES)) {
      ties[tie] = index;
    }
  }
  if (wins) {
    colors[pixel] = packColor(shade(fragment).color.rgb) | 0xff000000u;
    places[pixel] = fragment.place;
  }
}

fn finish() {
  reportMissingTiles();
}
