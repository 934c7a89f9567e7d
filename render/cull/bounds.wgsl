// Frustum culling and two-pass Hi-Z occlusion culling of a box.
//
// The EARLY phase draws what the depth of the last frame does not hide. A Hi-Z pyramid is built from that, and the LATE
// phase draws what that pyramid does not hide and the early phase left out. So the last frame only orders the work, and
// nothing that shows is lost. A SINGLE phase tests against this frame's pyramid alone.

struct HiZView {
  // From this frame's eye space to that of the pyramid, and on to the pyramid's pixels.
  toEye: mat3x4f,
  focal: vec2f,
  centre: vec2f,
  last: vec2f,
  isBuilt: u32,
  // For each level: its first word in `hiZ`, and the words from one row to the next.
  starts: vec4u,
  strides: vec4u,
}

struct HiZViews {
  previous: HiZView,
  current: HiZView,
}

@group(0) @binding(8) var<uniform> hiZViews: HiZViews;
@group(0) @binding(9) var hiZ: texture_storage_2d<rgba32uint, read>;

// A box in eye space: its centre, and three vectors to the middles of its faces.
struct OrientedBox {
  centre: vec3f,
  axes: mat3x3f,
}

fn linearPart(rows: mat3x4f) -> mat3x3f {
  return transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
}

fn orientedBox(toEye: mat3x4f, least: vec3f, greatest: vec3f) -> OrientedBox {
  let half = (greatest - least) * 0.5;
  let axes = linearPart(toEye);
  return OrientedBox(vec4f(least + half, 1.0) * toEye, mat3x3f(axes[0] * half.x, axes[1] * half.y, axes[2] * half.z));
}

fn reachOf(axes: mat3x3f) -> vec3f {
  return abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
}

// The first and the last pixel centre that a box may cover. Its reach is measured from the ray through its centre, and
// projected at its least depth.
fn pixelBounds(box: OrientedBox, focal: vec2f, centre: vec2f, margin: vec2f) -> vec4f {
  let depthReach = reachOf(box.axes).z;
  let nearest = box.centre.z - depthReach;
  let middle = box.centre.xy / perspectiveW(box.centre.z);
  let slope = middle * draw.perspective;
  let axes = box.axes;
  let aside = abs(axes[0].xy - slope * axes[0].z) + abs(axes[1].xy - slope * axes[1].z) + abs(axes[2].xy - slope * axes[2].z);
  let reach = (aside / perspectiveW(nearest) * 1.0001 + 1e-6 * abs(middle)) * abs(focal) + margin;
  let pixel = middle * focal + centre;
  // Close to the eye's plane, rounding would spoil the projection.
  let passesEye = (draw.perspective > 0.0) & (nearest <= 1e-2 * depthReach);
  return select(vec4f(ceil(pixel - reach), floor(pixel + reach)), vec4f(-FAR, -FAR, FAR, FAR), passesEye);
}

// Whether a box is wholly beyond a side of the frustum. Unlike `pixelBounds`, this also works beside the eye.
fn isBesideFrustum(box: OrientedBox, margin: vec2f) -> bool {
  let reach = reachOf(box.axes) * 1.0001;
  let ends = vec4f(pixelToViewXY(vec2f(draw.first) - margin - 1.0), pixelToViewXY(vec2f(draw.last) + margin + 1.0));
  let sides = vec4f(min(ends.xy, ends.zw), max(ends.xy, ends.zw));
  let near = sides * perspectiveW(box.centre.z - reach.z);
  let far = sides * perspectiveW(box.centre.z + reach.z);
  return any(box.centre.xy + reach.xy < min(near.xy, far.xy)) | any(box.centre.xy - reach.xy > max(near.zw, far.zw));
}

// From a box around vertices to one around their spheres.
fn withRadius(box: OrientedBox, style: Style) -> OrientedBox {
  if (!ROUND) {
    return box;
  }
  let reach = reachOf(box.axes) + style.radius * draw.inverseUnit;
  return OrientedBox(box.centre, mat3x3f(reach.x, 0.0, 0.0, 0.0, reach.y, 0.0, 0.0, 0.0, reach.z));
}

// Whether a fragment of the box may lie in the draw's share of space.
fn meetsShare(vertices: OrientedBox, style: Style) -> bool {
  let box = withRadius(vertices, style);
  let aside = pixelMargin(style) / abs(draw.focal) * perspectiveW(box.centre.z + reachOf(box.axes).z);
  let extent = reachOf(draw.toWorld * box.axes);
  let reach = extent + aside.x + aside.y + 2e-5 * (largestOf(box.centre) + largestOf(extent));
  let centre = draw.toWorld * box.centre;
  return all(centre + reach >= draw.boxMin) & all(centre - reach <= draw.boxMax);
}

// The slack covers the snapping of vertices, and rounding.
fn pixelMargin(style: Style) -> vec2f {
  return select(style.radius, 0.0, ROUND) * draw.density + 0.05;
}

fn nearestDepth(box: OrientedBox, style: Style) -> f32 {
  let reach = reachOf(box.axes).z;
  let nearest = max(box.centre.z - reach - 1e-5 * (abs(box.centre.z) + reach), draw.near * 0.5);
  return select(min(nearest, pulledDepth(style, nearest)), nearest, ROUND);
}

// Whether all of these pixels hold something strictly nearer than `key`. It is false for a thread that is not `active`.
fn isOccluded(view: HiZView, bounds: vec4f, key: u32, isActive: bool) -> bool {
  let pixels = vec4u(vec4i(clamp(bounds, vec4f(0.0), view.last.xyxy)));
  let last = max(pixels.xy, pixels.zw);
  let side = max(last.x - pixels.x, last.y - pixels.y);
  let level = u32(side >= 24u) + u32(side >= 96u) + u32(side >= 384u);
  let start = componentOf(view.starts, level);
  let stride = componentOf(view.strides, level);
  let cells = vec4u(pixels.xy, last) >> vec4u(2u + 2u * level);
  // An entry holds four cells of a row.
  var cell = vec2u(cells.x & ~3u, cells.y);
  var occluded = isActive & (view.isBuilt != 0u);
  if (occluded) {
    loop {
      let isBeside = cell.x - cells.x + vec4u(0u, 1u, 2u, 3u) > vec4u(cells.z - cells.x);
      occluded = all(isBeside | (vec4u(key) < entryOf(hiZ, (start + cell.y * stride + cell.x) / 4u)));
      cell = select(vec2u(cell.x + 4u, cell.y), vec2u(cells.x & ~3u, cell.y + 1u), cell.x + 4u > cells.z);
      continuing {
        break if !occluded | (cell.y > cells.w);
      }
    }
  }
  return occluded;
}

struct Visibility {
  inView: bool,
  // Whether the early phase keeps it, and whether this phase does.
  isEarly: bool,
  isKept: bool,
}

// `isEarly` says whether the early phase keeps what holds this box. Both phases run this same code, and so agree on that.
fn testBox(vertices: OrientedBox, style: Style, isWanted: bool, isEarly: bool) -> Visibility {
  let box = withRadius(vertices, style);
  let margin = pixelMargin(style);
  let pixels = pixelBounds(box, draw.focal, draw.centre, margin);
  var inView = isWanted & all(max(pixels.xy, vec2f(draw.first)) <= min(pixels.zw, vec2f(draw.last)));
  inView &= (box.centre.z + reachOf(box.axes).z >= draw.near * 0.5) & !isBesideFrustum(box, margin);

  let local = pixels - vec2f(draw.first).xyxy;
  let occluded = isOccluded(hiZViews.current, local, keyOfDepth(nearestDepth(box, style)), inView & (batch.phase != EARLY));

  // What is occluded now is dropped, whatever the early phase did with it.
  let mayBeEarly = inView & isEarly & !occluded;
  let previous = hiZViews.previous;
  let before = OrientedBox(vec4f(box.centre, 1.0) * previous.toEye, linearPart(previous.toEye) * box.axes);
  let pixelsBefore = pixelBounds(before, previous.focal, previous.centre, margin);
  let early = mayBeEarly & !isOccluded(previous, pixelsBefore, keyOfDepth(nearestDepth(before, style)), mayBeEarly);
  return Visibility(inView, early, select(inView & !occluded, early, batch.phase == EARLY));
}

fn finish() {}
