// Shades the logged fragments that are still the nearest of their pixels. It sets aside those that tie in depth, and
// runs over them again once `ties.wgsl` has found which is earliest in the scene.

struct ShadeStep {
  shadesTies: u32,
}

@group(0) @binding(20) var<uniform> shadeStep: ShadeStep;
@group(0) @binding(21) var depthKeys: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(22) var<storage, read_write> places: array<u32>;
@group(0) @binding(23) var<storage, read_write> colors: array<u32>;
// Indices into the log.
@group(0) @binding(24) var<storage, read_write> ties: array<u32>;

// An item is a run of this many entries, 32 at most. A thread first finds the winners of its run and then shades only
// those, since a software driver takes as long to skip a fragment as to shade it.
override SHADE_RUN: u32;

var<private> shadesTies: bool;
var<private> entryCount: u32;

fn itemCount() -> u32 {
  shadesTies = shadeStep.shadesTies != 0u;
  entryCount = lengthOf(CANDIDATES);
  return select((entryCount + SHADE_RUN * WORKGROUP - 1u) / (SHADE_RUN * WORKGROUP) * WORKGROUP, lengthOf(TIES), shadesTies);
}

fn setTiesAside(first: u32, tied: u32) {
  var slot = reserve(TIES, countOneBits(tied));
  for (var left = tied; left != 0u; left &= left - 1u) {
    if (slot < capacityOf(TIES)) {
      ties[slot] = first + lowestBit(left) * WORKGROUP;
    }
    slot++;
  }
}

// Returns a bit for each entry of a run that is the nearest of its pixel, and ties with no earlier entry.
fn findWinners(first: u32) -> u32 {
  var nearest = 0u;
  var tied = 0u;
  for (var step = 0u; step < SHADE_RUN; step++) {
    let fragment = fragmentAt(first + step * WORKGROUP);
    let isNearest = (fragment.key != 0u) & (fragment.key == wordOf(depthKeys, pixelIndex(fragment.pixel)));
    nearest |= u32(isNearest & (first + step * WORKGROUP < entryCount)) << step;
    tied |= u32(fragment.isTie) << step;
  }
  if ((nearest & tied) != 0u) {
    setTiesAside(first, nearest & tied);
  }
  return nearest & ~tied;
}

// The runs of a workgroup are interleaved, so that its threads read entries beside each other. A tie is a run of one.
fn process(item: u32) {
  var first = item / WORKGROUP * WORKGROUP * SHADE_RUN + item % WORKGROUP;
  var winners: u32;
  if (shadesTies) {
    first = ties[item];
    let fragment = fragmentAt(first);
    winners = u32(fragment.place == places[pixelIndex(fragment.pixel)]);
  } else {
    winners = findWinners(first);
  }
  if (winners != 0u) {
    loop {
      let fragment = fragmentAt(first + lowestBit(winners) * WORKGROUP);
      let pixel = pixelIndex(fragment.pixel);
      colors[pixel] = packColor(shade(fragment).color.rgb) | 0xff000000u;
      places[pixel] = fragment.place;
      continuing {
        winners &= winners - 1u;
        break if winners == 0u;
      }
    }
  }
}

fn finish() {
  reportMissingTiles();
}
