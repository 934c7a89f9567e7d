// Points as spheres and lines as tubes. They have no triangles: each pixel's ray is intersected with the exact shape.
// A sphere is a tube from a vertex to itself.

override TRANSPARENT: bool;

// The centre in eye space, and in w the radius, at each end.
struct Tube {
  start: vec4f,
  end: vec4f,
}

fn sphereAt(toEye: mat3x4f, style: Style, vertex: vec4u) -> vec4f {
  let radius = select(style.radius, bitcast<f32>((vertex.w << 2u) >> 1u) * style.pull, has(style, HAS_RADII));
  return vec4f(toEyeSpace(toEye, vertex), radius * draw.inverseUnit);
}

fn tubeAt(meshlet: Meshlet, style: Style, slot: u32) -> Tube {
  let start = heapEntry(meshlet.vertices + select(slot, slot - LANES, has(style, LINES)));
  return Tube(sphereAt(meshlet.toEye, style, start), sphereAt(meshlet.toEye, style, heapEntry(meshlet.vertices + slot)));
}

// The functions below return the first and the last depth at which a ray meets a shape, or this.
const NO_HITS = vec2f(FAR, -FAR);

fn uniteHits(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(min(a.x, b.x), max(a.y, b.y));
}

// Both quadratics are solved from the ray's closest point, so that a small shape far away keeps its precision.
fn sphereHits(ray: Ray, sphere: vec4f) -> vec2f {
  let offset = ray.origin + ray.direction * sphere.z - sphere.xyz;
  let inverse = 1.0 / dot(ray.direction, ray.direction);
  let toClosest = -dot(offset, ray.direction) * inverse;
  let closest = offset + ray.direction * toClosest;
  let square = (sphere.w * sphere.w - dot(closest, closest)) * inverse;
  return select(NO_HITS, sphere.z + (toClosest + vec2f(-1.0, 1.0) * sqrt(max(square, 0.0))), square > 0.0);
}

// The side of the truncated cone between the two ends.
fn coneHits(ray: Ray, tube: Tube) -> vec2f {
  let span = max(distance(tube.start.xyz, tube.end.xyz), 1e-18);
  let slope = (tube.end - tube.start) / span;
  let axis = slope.xyz;
  let pace = dot(ray.direction, axis);
  let across = ray.direction - axis * pace;
  let offset = ray.origin + ray.direction * tube.start.z - tube.start.xyz;
  let toClosest = clamp(-dot(offset, across) / max(dot(across, across), 1e-18), -span, span);
  let closest = offset + ray.direction * toClosest;
  let along = dot(closest, axis);
  let aside = closest - axis * along;
  let radius = tube.start.w + slope.w * along;
  let growth = slope.w * pace;
  let a = dot(across, across) - growth * growth;
  let b = dot(aside, across) - radius * growth;
  let discriminant = b * b - a * (dot(aside, aside) - radius * radius);
  let roots = (vec2f(-1.0, 1.0) * sqrt(max(discriminant, 0.0)) - b) / select(a, 1e-18, abs(a) < 1e-18);
  let alongs = along + roots * pace;
  let isHit = vec2((discriminant > 0.0) & (span > 1e-18)) & (alongs >= vec2f(0.0)) & (alongs < vec2f(span));
  let depths = tube.start.z + (toClosest + roots);
  return uniteHits(select(NO_HITS, depths.xx, isHit.x), select(NO_HITS, depths.yy, isHit.y));
}

fn tubeHits(style: Style, tube: Tube, pixel: vec2i) -> vec2f {
  let ray = rayThrough(vec2f(pixel));
  var hits = sphereHits(ray, tube.end);
  if (TUBES && has(style, LINES)) {
    hits = uniteHits(coneHits(ray, tube), uniteHits(hits, sphereHits(ray, tube.start)));
  }
  return hits;
}

// The normal of a fragment, and in w its share of the way from the start to the end. The fragment's own depth has a
// bias, which can be as large as a small sphere, so it only chooses between the two hits.
fn tubeSurfaceAt(style: Style, tube: Tube, pixel: vec2i, depth: f32) -> vec4f {
  let hits = tubeHits(style, tube, pixel);
  let exact = select(hits.x, hits.y, (hits.x < draw.near) | ((TRANSPARENT || PLANES) & (depth >= hits.y - 1e-6 * hits.y)));
  let offset = positionAt(pixel, select(depth, exact, hits.x <= hits.y)) - tube.start.xyz;
  let along = tube.end.xyz - tube.start.xyz;
  let share = saturate(dot(offset, along) / max(dot(along, along), 1e-37));
  let normal = offset - along * share;
  return vec4f(normal / max(largestOf(normal), 1e-37), share);
}
