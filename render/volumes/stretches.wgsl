// Follows a ray through one volume. The volume gives intervals, along which its value is linear. An interval is cut where its
// value passes from one segment of the transfer function to the next, which leaves stretches along which colour and
// extinction are linear. So no band of a transfer function is too thin to be seen, as with pre-integration.

// Whether any volume is one of cells.
override CELLS: bool;

// Mesa 22.3 silently ends a thread's loops after 65,535 iterations in all. So on noisy data, with a transfer function of
// hundreds of segments, a ray that has made this many cuts gives each further interval the value at its middle.
const CUTS_MAX = 12000u;

struct Stretch {
  depths: vec2f,
  // The colour, and in `a` the extinction, at its two ends.
  media: mat2x4f,
}

// How far the march has come in one volume.
struct Cursor {
  path: Path,
  // The end of the last interval, among samples or among cells.
  step: f32,
  walk: Walk,
  // What is left of that interval after the last stretch, if `isCut`.
  interval: Interval,
  isCut: bool,
  segment: Segment,
}

var<private> eyeRay: Ray;
var<private> cuts: u32;

fn hasCells(volume: Volume) -> bool {
  return CELLS && (!(INTERPOLATED || VOXELS) || volume.sampling >= TETRAHEDRA);
}

fn withLighting(volume: Volume, interval: Interval, unlit: Stretch) -> Stretch {
  var front = select(unlit.media[0].rgb, interval.detail, VOXELS && volume.sampling == OWN_COLORS);
  var back = select(unlit.media[1].rgb, interval.detail, VOXELS && volume.sampling == OWN_COLORS);
  let frontPosition = eyeRay.origin + eyeRay.direction * unlit.depths.x;
  if (SHADED) {
    if (volume.reliefScale * (unlit.media[0].a + unlit.media[1].a) > 0.0) {
      var gradient = interval.detail;
      if (!hasCells(volume)) {
        gradient = gradientAt(interval.detail);
      }
      front = shade(volume, front, gradient, frontPosition);
      back = shade(volume, back, gradient, frontPosition);
    }
  }
  front = shadowedMedium(front, frontPosition);
  back = shadowedMedium(back, eyeRay.origin + eyeRay.direction * unlit.depths.y);
  if (HAZE) {
    front = hazed(front, frontPosition);
    back = hazed(back, eyeRay.origin + eyeRay.direction * unlit.depths.y);
  }
  return Stretch(unlit.depths, mat2x4f(vec4f(front, unlit.media[0].a), vec4f(back, unlit.media[1].a)));
}

// Takes the front of the cursor's interval, as far as it lies in one segment of the transfer function.
fn cutStretch(volume: Volume, cursor: ptr<function, Cursor>) -> Stretch {
  var interval = cursor.interval;
  let mayCut = cuts < CUTS_MAX;
  interval.values = select(vec2f(0.5 * (interval.values.x + interval.values.y)), interval.values, mayCut);
  let sides = sidesOf(cursor.segment, interval.values);
  if (any(sides)) {
    if (!(INTERPOLATED || VOXELS || CELL_VALUES)) {
      // From one tetrahedron to the next, values never jump.
      cursor.segment = neighbourSegment(volume, cursor.segment, sides.y);
    } else {
      var index = cursor.segment.index + select(0xffffffffu, 1u, sides.y);
      if (!(cursor.isCut & mayCut)) {
        index = findSegment(volume, interval.values.x);
      }
      cursor.segment = loadSegment(volume, index);
    }
  }
  // A segment that is still not the right one gives a stretch of no length.
  let isOutside = any(sidesOf(cursor.segment, interval.values));
  let endValue = select(clamp(interval.values.y, cursor.segment.values.x, cursor.segment.values.y), interval.values.x, isOutside);
  cursor.isCut = mayCut & (isOutside | (endValue != interval.values.y));
  cuts += u32(cursor.isCut);
  let share = select(saturate((endValue - interval.values.x) / (interval.values.y - interval.values.x)), 0.0, isOutside);
  let endDepth = select(interval.depths.y, mix(interval.depths.x, interval.depths.y, share), cursor.isCut);
  cursor.interval.depths.x = endDepth;
  cursor.interval.values.x = endValue;
  let media = mediaIn(cursor.segment, vec2f(interval.values.x, endValue));
  return withLighting(volume, interval, Stretch(vec2f(interval.depths.x, endDepth), media));
}

// Whether a walk through cells has ended, and must search for the next before it can go on.
fn isLost(volume: Volume, cursor: Cursor) -> bool {
  return hasCells(volume) & (cursor.walk.next == NO_NEIGHBOUR) & !cursor.isCut;
}

fn nextStretch(volume: Volume, cursor: ptr<function, Cursor>) -> Stretch {
  if (!cursor.isCut) {
    if (hasCells(volume)) {
      var walk = cursor.walk;
      cursor.interval = nextTetrahedronInterval(volume, &walk);
      cursor.walk = walk;
    } else {
      let isPastEnd = cursor.step >= cursor.path.steps;
      var step = cursor.step;
      cursor.interval = nextSampleInterval(volume, cursor.path, &step);
      cursor.step = step;
      cursor.interval.empty |= isPastEnd;
      cursor.interval.depths.y = select(cursor.interval.depths.y, FAR, isPastEnd);
    }
  }
  var stretch = Stretch(cursor.interval.depths, mat2x4f());
  if (!cursor.interval.empty) {
    stretch = cutStretch(volume, cursor);
  }
  return stretch;
}
