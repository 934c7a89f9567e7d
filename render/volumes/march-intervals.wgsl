// The general ray marcher, for any volumes, which may overlap. Between the ends of any volume's stretches (see
// `stretches.wgsl`), all are mixed and integrated in closed form, so it does not matter where boxes cut the ray.

// 1 or 2, which lets the compiler keep all state in registers, or else 0.
override FIXED_COUNT: u32;

var<private> firstVolume: Volume;
var<private> cursors: array<Cursor, VOLUMES_MAX>;
var<private> stretches: array<Stretch, VOLUMES_MAX>;
// The depths between which each volume's clipping planes keep it.
var<private> keptDepths: array<vec2f, VOLUMES_MAX>;
// How far the march has come and may go, as depths.
var<private> reached: f32;
var<private> limit: f32;
// Whether a volume of cells needs a search. Those are costly, so a group's threads all wait to make theirs together.
var<private> needsSearch: bool;

fn volumeAt(index: u32) -> Volume {
  if (FIXED_COUNT == 1u) {
    return firstVolume;
  }
  return volumes.all[index];
}

fn startVolume(index: u32) {
  let volume = volumeAt(index);
  let kept = unclipped(volume, eyeRay, vec2f(reached, limit));
  var cursor: Cursor;
  cursor.path = pathThrough(volume, eyeRay);
  cursor.step = clamp(floor((kept.x - cursor.path.entryDepth) / cursor.path.stepDepth), 0.0, cursor.path.steps);
  cursor.walk = startWalk(cursor.path);
  // No value lies in this, so the first interval looks its segment up.
  cursor.segment.values = vec2f(FAR);
  cursors[index] = cursor;
  keptDepths[index] = kept;
  let start = select(cursor.path.entryDepth + cursor.step * cursor.path.stepDepth, reached, hasCells(volume));
  stretches[index] = Stretch(vec2f(start), mat2x4f());
}

fn startMarch(ray: Ray, depths: vec2f) {
  inverseAtlasSize = volumes.inverseAtlasSize;
  firstVolume = volumes.all[0];
  eyeRay = ray;
  cuts = 0u;
  reached = depths.x;
  limit = depths.y;
  if (FIXED_COUNT == 0u) {
    for (var index = 0u; index < volumes.count; index++) {
      startVolume(index);
    }
  } else {
    startVolume(0u);
    if (FIXED_COUNT == 2u) {
      startVolume(1u);
    }
  }
}

fn isClippedAway(index: u32) -> bool {
  return CLIPPED && (reached < keptDepths[index].x || reached >= keptDepths[index].y);
}

// Searches for the next cell of a volume, if its walk has ended and the march has passed its last stretch.
fn findCell(index: u32) {
  let volume = volumeAt(index);
  if (isLost(volume, cursors[index]) & (stretches[index].depths.y <= reached)) {
    var walk = cursors[index].walk;
    let kept = keptDepths[index];
    searchTetrahedra(volume, cursors[index].path, vec2f(max(reached, kept.x), kept.y), &walk);
    cursors[index].walk = walk;
    cursors[index].segment = loadSegment(volume, findSegment(volume, walk.crossing.y));
    stretches[index] = Stretch(vec2f(reached, walk.crossing.x), mat2x4f());
  }
}

// The depth up to which a volume's stretch holds. It moves on to the next stretch if the march has passed this one.
fn stretchEnd(index: u32) -> f32 {
  let volume = volumeAt(index);
  let isPassed = (stretches[index].depths.y <= reached) & !isClippedAway(index);
  let waits = isPassed & isLost(volume, cursors[index]);
  needsSearch |= waits;
  if (isPassed & !waits) {
    var cursor = cursors[index];
    stretches[index] = nextStretch(volume, &cursor);
    cursors[index] = cursor;
  }
  let end = max(stretches[index].depths.y, reached);
  if (CLIPPED) {
    let kept = keptDepths[index];
    return select(select(min(end, kept.y), FAR, reached >= kept.y), kept.x, reached < kept.x);
  }
  return end;
}

// Media between two depths, summed over volumes.
struct Mixture {
  // The colours at the two depths, each volume's weighted by its mean extinction.
  front: vec3f,
  back: vec3f,
  extinctions: vec2f,
  // The same for the volumes that are overlays, whose weight is in `a`, and the greatest strength among those.
  overlay: vec4f,
  overlayStrength: f32,
}

fn mixIn(index: u32, end: f32, mixture: ptr<function, Mixture>) {
  let stretch = stretches[index];
  let shares = saturate((vec2f(reached, end) - stretch.depths.x) / max(stretch.depths.y - stretch.depths.x, 1e-37));
  let front = select(mix(stretch.media[0], stretch.media[1], shares.x), vec4f(0.0), isClippedAway(index));
  let back = select(mix(stretch.media[0], stretch.media[1], shares.y), vec4f(0.0), isClippedAway(index));
  let weight = front.a + back.a;
  mixture.front += front.rgb * weight;
  mixture.back += back.rgb * weight;
  mixture.extinctions += vec2f(front.a, back.a);
  if (FIXED_COUNT != 1u) {
    let strength = select(0.0, volumeAt(index).overlay, weight > 0.0);
    mixture.overlay += vec4f(front.rgb, 1.0) * select(0.0, weight, strength > 0.0);
    mixture.overlayStrength = max(mixture.overlayStrength, strength);
  }
}

fn blendMixture(mixture: Mixture, distance: f32) {
  let weight = mixture.extinctions.x + mixture.extinctions.y;
  let inverseWeight = 1.0 / max(weight, 1e-30);
  let halvings = min(0.5 * weight * distance, 1e6);
  // The light comes on average from this far along: the centroid of the extinction, and less deep where it is opaque.
  let centroid = (0.5 + (mixture.extinctions.y - mixture.extinctions.x) * inverseWeight * (1.0 / 6.0)) / (1.0 + halvings * (0.1 + min(0.02 * halvings, 0.2)));
  var color = mix(mixture.front, mixture.back, centroid) * inverseWeight;
  if (FIXED_COUNT != 1u) {
    color = mix(color, mixture.overlay.rgb / max(mixture.overlay.a, 1e-30), mixture.overlayStrength);
  }
  addBehind(color, 1.0 - exp2(-halvings));
}

// Blends up to the nearest end of a stretch.
fn marchStretch(end: f32, lengthPerDepth: f32) {
  var next = end;
  var mixture: Mixture;
  if (FIXED_COUNT == 0u) {
    for (var index = 0u; index < volumes.count; index++) {
      next = min(next, stretchEnd(index));
    }
    for (var index = 0u; index < volumes.count; index++) {
      mixIn(index, next, &mixture);
    }
  } else {
    next = min(next, stretchEnd(0u));
    if (FIXED_COUNT == 2u) {
      next = min(next, stretchEnd(1u));
      mixIn(1u, next, &mixture);
    }
    mixIn(0u, next, &mixture);
  }
  blendMixture(mixture, (next - reached) * lengthPerDepth);
  reached = next;
}

fn marchTo(depth: f32) {
  let end = min(depth, limit);
  if ((reached >= end) | (transmittance < TRANSMITTANCE_MIN)) {
    return;
  }
  let lengthPerDepth = length(eyeRay.direction);
  loop {
    needsSearch = false;
    if (CELLS) {
      if (FIXED_COUNT == 0u) {
        for (var index = 0u; index < volumes.count; index++) {
          findCell(index);
        }
      } else {
        findCell(0u);
        if (FIXED_COUNT == 2u) {
          findCell(1u);
        }
      }
    }
    loop {
      marchStretch(end, lengthPerDepth);
      continuing {
        // The second test is early ray termination.
        break if (reached >= end) | (transmittance < TRANSMITTANCE_MIN) | needsSearch;
      }
    }
    continuing {
      break if !(CELLS && needsSearch);
    }
  }
}
