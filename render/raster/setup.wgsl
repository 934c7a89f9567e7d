// Sets up the triangles that are not small. Each is clipped once, against the guard band of the whole view, and only
// then snapped, so its pixels do not depend on the rectangle drawn. Slivers and middling ones go straight to
// `spans.wgsl`, and large ones to `bins.wgsl` first.

@group(0) @binding(20) var deferred: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(21) var triangles: texture_storage_2d<rgba32uint, write>;
// Each has a triangle and a row of bins.
@group(0) @binding(22) var binRows: texture_storage_2d<rgba32uint, write>;

// In pixels. A triangle with more is binned, and a band of any other has about BAND_AREA.
const LARGE_AREA = 2048.0;
const BAND_AREA = 256.0;
const POLYGON_MAX = 8u;

// Each step of clipping reads one half of this, and writes the other.
var<private> polygon: array<vec3f, 2u * POLYGON_MAX>;
var<private> polygonLength: u32;

fn itemCount() -> u32 {
  return lengthOf(DEFERRED);
}

// The plane comes from the stored vertices, so that a vast ground keeps its exact height under the eye.
fn depthPlane(toEye: mat3x4f, corners: Corners) -> vec3f {
  let a = bitcast<vec3f>(corners.a.xyz);
  var u = bitcast<vec3f>(corners.b.xyz) - a;
  var v = bitcast<vec3f>(corners.c.xyz) - a;
  u /= max(largestOf(u), 1e-37);
  v /= max(largestOf(v), 1e-37);
  // Without this Gram-Schmidt step, rounding would tilt a sliver's plane along its length.
  var stored = cross(u, pinned(v - u * (dot(u, v) / max(dot(u, u), 1.0))));
  stored /= max(largestOf(stored), 1e-37);
  let cofactors = normalMatrix(toEye);
  let normal = stored * cofactors;
  let offset = dot(normal, transpose(toEye)[3]) + dot(toEye[0].xyz, cofactors[0]) * dot(stored, a);
  let divisor = select(normal.z, offset, draw.perspective > 0.0);
  let dividend = select(vec3f(-normal.xy, offset), normal, draw.perspective > 0.0);
  return dividend / vec3f(draw.focal, 1.0) / select(divisor, 1e-18, abs(divisor) < 1e-18);
}

fn linearDepthRange(depths: vec3f) -> vec2f {
  let range = vec2f(min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
  return select(range, 1.0 / max(range.yx, vec2f(draw.near * 0.5)), draw.perspective > 0.0);
}

// It is measured from the end that is closer to the side, which is more precise, and which gives both triangles at an
// edge the very same point.
fn crossing(inner: vec3f, outer: vec3f, distances: vec2f, side: u32) -> vec3f {
  let fromInner = distances.x <= -distances.y;
  let start = select(outer, inner, fromInner);
  let share = select(-distances.y, distances.x, fromInner) / (distances.x - distances.y);
  let point = fma(pinned(select(inner, outer, fromInner) - start), pinned(vec3f(share)), start);
  let onSide = draw.guard[side] * perspectiveW(point.z);
  return select(vec3f(onSide, point.yz), vec3f(point.x, onSide, point.z), (side & 1u) != 0u);
}

// One step of Sutherland-Hodgman clipping.
fn clipPolygon(side: u32) {
  let source = (side & 1u) * POLYGON_MAX;
  let clipped = POLYGON_MAX - source;
  var count = 0u;
  var previous = polygon[source + polygonLength - 1u];
  for (var i = 0u; i < polygonLength; i++) {
    let current = polygon[source + i];
    let distances = vec2f(guardDistances(previous)[side], guardDistances(current)[side]);
    let isInside = distances >= vec2f(0.0);
    if ((isInside.x != isInside.y) & (count < POLYGON_MAX)) {
      let inner = select(current, previous, isInside.x);
      polygon[clipped + count] = crossing(inner, select(previous, current, isInside.x), select(distances.yx, distances, isInside.x), side);
      count++;
    }
    if (isInside.y & (count < POLYGON_MAX)) {
      polygon[clipped + count] = current;
      count++;
    }
    previous = current;
  }
  polygonLength = count;
}

fn outcodeOf(position: vec3f) -> u32 {
  return dot(vec4u(guardDistances(position) < vec4f(0.0)), vec4u(1u, 2u, 4u, 8u));
}

// Twice the area, in 1/65536 of a pixel. It is exact where it is small, so its sign is always right.
fn signedArea(u: vec2i, v: vec2i) -> f32 {
  let estimate = f32(u.x) * f32(v.y) - f32(u.y) * f32(v.x);
  return select(estimate, f32(u.x * v.y - u.y * v.x), abs(estimate) < 0x1p30);
}

fn queueBinRows(triangle: u32, pixels: vec4i) {
  let rows = vec2u(pixels.yw - draw.first.y) / BIN_SIDE;
  let start = reserve(BIN_ROWS, rows.y - rows.x + 1u);
  var row = rows.x;
  loop {
    if (start + row - rows.x < capacityOf(BIN_ROWS)) {
      textureStore(binRows, texelOf(start + row - rows.x), vec4u(triangle, row, 0u, 0u));
    }
    continuing {
      row++;
      break if row > rows.y;
    }
  }
}

fn queueTriangle(a: vec2i, b: vec2i, c: vec2i, primitive: Primitive, plane: vec3f, range: vec2f) {
  let area = signedArea(b - a, c - a);
  let pixels = pixelsBetween(min(a, min(b, c)), max(a, max(b, c)));
  if ((area == 0.0) | (area * primitive.frontSign < 0.0) | any(pixels.xy > pixels.zw)) {
    return;
  }
  let index = reserve(TRIANGLES, 1u);
  if (index >= capacityOf(TRIANGLES)) {
    return;
  }
  let first = index * TRIANGLE_ENTRIES;
  textureStore(triangles, texelOf(first), bitcast<vec4u>(select(vec4i(a, b), vec4i(b, a), area < 0.0)));
  textureStore(triangles, texelOf(first + 1u), vec4u(bitcast<vec2u>(c), primitive.id, primitive.place));
  textureStore(triangles, texelOf(first + 2u), vec4u(bitcast<vec3u>(plane), primitive.bias));
  textureStore(triangles, texelOf(first + 3u), vec4u(bitcast<vec2u>(range), primitive.planeList, 0u));

  // A sliver is scanned across its shorter extent, which has fewer lines to test.
  let size = vec2f(pixels.zw - pixels.xy + 1);
  let lines = min(size.x, size.y);
  let length = max(size.x, size.y);
  let areaPixels = abs(area) * 0x1p-17;
  // A sliver that lies along a row of pixel centres covers far more of them than its area.
  if ((areaPixels > LARGE_AREA) | (length > max(LARGE_AREA, 512.0 * lines))) {
    queueBinRows(index, pixels);
  } else {
    queueBands(index, pixels, size.x < size.y, i32(clamp(BAND_AREA * lines / areaPixels, 4.0, 128.0)));
  }
}

fn process(item: u32) {
  let id = entryOf(deferred, item).x;
  let meshlet = openMeshlet(id / MESHLET_SLOTS);
  let corners = cornersAt(meshlet, id % MESHLET_SLOTS);
  let a = toEyeSpace(meshlet.toEye, corners.a);
  let b = toEyeSpace(meshlet.toEye, corners.b);
  let c = toEyeSpace(meshlet.toEye, corners.c);
  let outcodes = vec3u(outcodeOf(a), outcodeOf(b), outcodeOf(c));
  if (((outcodes.x & outcodes.y & outcodes.z) != 0u) | (max(a.z, max(b.z, c.z)) < draw.near)) {
    return;
  }
  polygon[0] = a;
  polygon[1] = b;
  polygon[2] = c;
  polygonLength = 3u;
  // Always in the same order, and by all sides, since a point on one side may lie beyond another.
  if ((outcodes.x | outcodes.y | outcodes.z) != 0u) {
    for (var side = 0u; (side < 4u) & (polygonLength >= 3u); side++) {
      clipPolygon(side);
    }
  }

  let primitive = primitiveAt(meshlet, id, styleAt(meshlet.material).planeList);
  let plane = depthPlane(meshlet.toEye, corners);
  let range = linearDepthRange(vec3f(a.z, b.z, c.z));
  let hub = project(polygon[0]).snapped;
  var previous = project(polygon[1]).snapped;
  var corner = 2u;
  loop {
    let current = project(polygon[corner]).snapped;
    if (corner < polygonLength) {
      queueTriangle(hub, previous, current, primitive, plane, range);
    }
    continuing {
      previous = current;
      corner++;
      break if corner >= polygonLength;
    }
  }
}

fn finish() {}
