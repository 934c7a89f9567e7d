// Draws one row of a large triangle, which may pass beside or behind the eye.
// Nothing is clipped: an edge with an end off the grid is tested in homogeneous coordinates instead. The choice is
// made for each edge, and from its ends in a fixed order, so both triangles at an edge get the very same function.

// Positive inside: dot(inward, pixel - anchor) + offset.
struct Edge {
  inward: vec2f,
  anchor: vec2f,
  offset: f32,
}

fn homogeneous(vertex: Vertex) -> vec3f {
  let spread = spreadAt(vertex.position.z);
  let unsnapped = vec3f(vertex.position.xy * frame.focal + frame.centre * spread, spread);
  return select(unsnapped, vec3f(vertex.screen, 1.0), isSnapped(vertex));
}

fn precedes(p: vec3f, q: vec3f) -> bool {
  return select(p.x < q.x, select(p.y < q.y, p.z < q.z, p.y == q.y), p.x == q.x);
}

fn edgeBetween(start: Vertex, end: Vertex, winding: f32) -> Edge {
  let ends = mat2x3f(homogeneous(start), homogeneous(end));
  let swapped = select(precedes(ends[1], ends[0]), isSnapped(end), isSnapped(start) != isSnapped(end));
  let p = select(ends[0], ends[1], swapped);
  let q = select(ends[1], ends[0], swapped);
  let side = select(winding, -winding, swapped);
  if (isSnapped(start) | isSnapped(end)) {
    let along = q.xy - p.xy * q.z;
    return Edge(vec2f(-along.y, along.x) * side, p.xy, 0.0);
  }
  let line = cross(p, q) * side;
  return Edge(line.xy, vec2f(0.0), line.z);
}

fn isInside(edge: Edge, pixel: vec2f) -> bool {
  let offset = pixel - edge.anchor;
  let value = fma(edge.inward.x, offset.x, fma(edge.inward.y, offset.y, edge.offset));
  return (value > 0.0) | ((value == 0.0) & ownsEdges(edge.inward.xxx, edge.inward.yyy).x);
}

// Narrows the columns to about those inside an edge.
fn narrowed(columns: vec2f, edge: Edge, row: f32) -> vec2f {
  if (edge.inward.x == 0.0) {
    return select(vec2f(1.0, 0.0), columns, isInside(edge, vec2f(0.0, row)));
  }
  let crossing = edge.anchor.x - (edge.inward.y * (row - edge.anchor.y) + edge.offset) / edge.inward.x;
  if (edge.inward.x > 0.0) {
    return vec2f(max(columns.x, ceil(crossing - 0.25)), columns.y);
  }
  return vec2f(columns.x, min(columns.y, floor(crossing + 0.25)));
}

// The triangle's plane in eye space. A point's offset from the corner, times `toWeights`, gives the weights of b and c.
struct Plane {
  corner: vec3f,
  normal: vec3f,
  toWeights: mat2x3f,
}

fn planeOf(corners: Corners) -> Plane {
  let u = corners.b.position - corners.a.position;
  let v = corners.c.position - corners.a.position;
  let normal = cross(u, v);
  let inverse = normal / dot(normal, normal);
  return Plane(corners.a.position, normal, mat2x3f(cross(v, inverse), cross(inverse, u)));
}

// Where a pixel's ray meets the plane, from the corner. A plane that faces the eye gets exactly the corner's depth.
fn meetPlane(plane: Plane, pixel: vec2f) -> vec3f {
  let ray = rayThrough(pixel);
  let aside = ray.origin.xy + ray.direction.xy * plane.corner.z - plane.corner.xy;
  let rise = -dot(plane.normal.xy, aside) / dot(plane.normal, ray.direction);
  return vec3f(aside + ray.direction.xy * rise, rise);
}

fn weightsAt(plane: Plane, offset: vec3f) -> vec3f {
  let others = offset * plane.toWeights;
  return vec3f(1.0 - others.x - others.y, others);
}

fn largeSample(corners: Corners, plane: Plane, pixel: vec2f) -> Sample {
  let offset = meetPlane(plane, pixel);
  let depths = vec3f(corners.a.position.z, corners.b.position.z, corners.c.position.z);
  var sample: Sample;
  // Snapping can put a pixel just outside a triangle that is seen edge on, where its plane runs far away.
  sample.depth = clamp(depths.x + offset.z, min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
  let weights = weightsAt(plane, offset);
  let inside = saturate(weights);
  sample.weights = inside / (inside.x + inside.y + inside.z);
  if (COORDS == 1u) {
    let across = weightsAt(plane, meetPlane(plane, pixel + vec2f(frame.density.x, 0.0)));
    let down = weightsAt(plane, meetPlane(plane, pixel + vec2f(0.0, frame.density.y)));
    sample.slopes = mat2x2f(coordsAt(corners, across - weights), coordsAt(corners, down - weights));
  }
  return sample;
}

fn windingOf(corners: Corners, plane: Plane) -> f32 {
  if (isOnGrid(corners)) {
    return sign(wedge(corners.b.screen - corners.a.screen, corners.c.screen - corners.a.screen));
  }
  let facing = select(plane.normal.z, dot(plane.normal, plane.corner), frame.perspective > 0.0);
  return sign(facing * frame.focal.x * frame.focal.y);
}

fn drawRow(corners: Corners, row: f32) {
  let plane = planeOf(corners);
  let winding = windingOf(corners, plane);
  let ab = edgeBetween(corners.a, corners.b, winding);
  let bc = edgeBetween(corners.b, corners.c, winding);
  let ca = edgeBetween(corners.c, corners.a, winding);
  let columns = narrowed(narrowed(narrowed(vec2f(frame.first.x, frame.last.x), ab, row), bc, row), ca, row);
  if (columns.x > columns.y) {
    return;
  }
  var pixel = vec2f(columns.x, row);
  loop {
    if (isInside(ab, pixel) & isInside(bc, pixel) & isInside(ca, pixel)) {
      emit(corners, pixel, largeSample(corners, plane, pixel));
    }
    continuing {
      pixel.x += 1.0;
      break if pixel.x > columns.y;
    }
  }
}
