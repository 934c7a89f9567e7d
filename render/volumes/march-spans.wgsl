// The general ray marcher, for any volumes, which may overlap. Each volume gives spans along which its value is linear.
// A span is cut where its value passes from one segment of the transfer function to the next, which leaves stretches
// along which colour and extinction are linear. Between the ends of any volume's stretches, all are mixed and integrated
// in closed form. So no band of a transfer function is too thin, and it does not matter where boxes cut the ray.

// 1 or 2, which lets the compiler keep all state in registers, or else 0.
override FIXED_COUNT: u32;

// Mesa 22.3 silently ends a thread's loops after 65,535 iterations in all. So on noisy data, with a transfer function of
// hundreds of segments, a ray that has made this many cuts gives each further span the value at its middle.
const CUTS_MAX = 12000u;

struct Stretch {
  depths: vec2f,
  // The colour, and in `a` the extinction, at its two ends.
  media: mat2x4f,
}

// How far the march has come in one volume.
struct Cursor {
  path: Path,
  // The end of the last span.
  step: f32,
  // What is left of that span after the last stretch, if `isCut`.
  span: Span,
  isCut: bool,
  segment: Segment,
}

var<private> eyeRay: Ray;
var<private> firstVolume: Volume;
var<private> cursors: array<Cursor, VOLUMES_MAX>;
var<private> stretches: array<Stretch, VOLUMES_MAX>;
var<private> cuts: u32;
// How far the march has come and may go, as depths.
var<private> reached: f32;
var<private> limit: f32;

fn volumeAt(index: u32) -> Volume {
  if (FIXED_COUNT == 1u) {
    return firstVolume;
  }
  return volumes.all[index];
}

fn startVolume(index: u32) {
  var cursor: Cursor;
  cursor.path = pathThrough(volumeAt(index), eyeRay);
  cursor.step = clamp(floor((reached - cursor.path.entryDepth) / cursor.path.stepDepth), 0.0, cursor.path.steps);
  cursors[index] = cursor;
  stretches[index] = Stretch(vec2f(0.0, cursor.path.entryDepth + cursor.step * cursor.path.stepDepth), mat2x4f());
}

fn startMarch(ray: Ray, depths: vec2f) {
  inverseAtlasSize = volumes.inverseAtlasSize;
  firstVolume = volumes.all[0];
  eyeRay = ray;
  cuts = 0u;
  let kept = unclipped(ray, depths);
  reached = kept.x;
  limit = kept.y;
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

fn withLighting(volume: Volume, span: Span, unlit: Stretch) -> Stretch {
  var front = select(unlit.media[0].rgb, span.detail, volume.sampling == OWN_COLORS);
  var back = select(unlit.media[1].rgb, span.detail, volume.sampling == OWN_COLORS);
  let frontPosition = eyeRay.origin + eyeRay.direction * unlit.depths.x;
  if (SHADED) {
    if (volume.reliefScale * (unlit.media[0].a + unlit.media[1].a) > 0.0) {
      let gradient = gradientAt(span.detail);
      front = shade(volume, front, gradient, frontPosition);
      back = shade(volume, back, gradient, frontPosition);
    }
  }
  if (EFFECTS) {
    front = hazed(front, frontPosition);
    back = hazed(back, eyeRay.origin + eyeRay.direction * unlit.depths.y);
  }
  return Stretch(unlit.depths, mat2x4f(vec4f(front, unlit.media[0].a), vec4f(back, unlit.media[1].a)));
}

// Takes the front of the cursor's span, as far as it lies in one segment of the transfer function.
fn cutStretch(volume: Volume, cursor: ptr<function, Cursor>) -> Stretch {
  var span = cursor.span;
  if (cuts >= CUTS_MAX) {
    span.values = vec2f(0.5 * (span.values.x + span.values.y));
    cursor.isCut = false;
  }
  let isOutside = (span.values.x < cursor.segment.values.x) | (span.values.x >= cursor.segment.values.y);
  if (cursor.isCut | isOutside) {
    var index = cursor.segment.index + select(0xffffffffu, 1u, span.values.y > span.values.x);
    if (!cursor.isCut) {
      index = findSegment(volume, span.values.x);
    }
    cursor.segment = loadSegment(volume, index);
  }
  let endValue = clamp(span.values.y, cursor.segment.values.x, cursor.segment.values.y);
  cursor.isCut = endValue != span.values.y;
  cuts += u32(cursor.isCut);
  let share = saturate((endValue - span.values.x) / (span.values.y - span.values.x));
  let endDepth = select(span.depths.y, mix(span.depths.x, span.depths.y, share), cursor.isCut);
  cursor.span.depths.x = endDepth;
  cursor.span.values.x = endValue;
  let media = mediaIn(cursor.segment, vec2f(span.values.x, endValue));
  return withLighting(volume, span, Stretch(vec2f(span.depths.x, endDepth), media));
}

fn advance(index: u32) {
  let volume = volumeAt(index);
  var cursor = cursors[index];
  if (!cursor.isCut) {
    let isPastEnd = cursor.step >= cursor.path.steps;
    var step = cursor.step;
    cursor.span = nextSampleSpan(volume, cursor.path, &step);
    cursor.step = step;
    cursor.span.empty |= isPastEnd;
    cursor.span.depths.y = select(cursor.span.depths.y, FAR, isPastEnd);
  }
  var stretch = Stretch(cursor.span.depths, mat2x4f());
  if (!cursor.span.empty) {
    stretch = cutStretch(volume, &cursor);
  }
  cursors[index] = cursor;
  stretches[index] = stretch;
}

// The depth up to which a volume's stretch holds. It moves on to the next stretch if the march has passed this one.
fn stretchEnd(index: u32) -> f32 {
  if (stretches[index].depths.y <= reached) {
    advance(index);
  }
  return max(stretches[index].depths.y, reached);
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
  let front = mix(stretch.media[0], stretch.media[1], shares.x);
  let back = mix(stretch.media[0], stretch.media[1], shares.y);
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

fn marchTo(depth: f32) {
  let end = min(depth, limit);
  if ((reached >= end) | (transmittance < TRANSMITTANCE_MIN)) {
    return;
  }
  let lengthPerDepth = length(eyeRay.direction);
  loop {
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
    continuing {
      // Early ray termination.
      break if (reached >= end) | (transmittance < TRANSMITTANCE_MIN);
    }
  }
}
