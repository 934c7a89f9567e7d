// For each pixel, finds the next sphere surface behind the one that the last pass found.

struct Field {
  corner: vec3f,
  across: vec3f,
  down: vec3f,
}

struct Frame {
  origin: Field,
  direction: Field,
  // The left, top, width and height of the viewport.
  rect: vec4f,
  near: f32,
}

struct Sphere {
  centre: vec3f,
  radius: f32,
  color: vec4f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> spheres: array<Sphere>;
@group(0) @binding(2) var<storage, read_write> depths: array<f32>;
@group(0) @binding(3) var<storage, read_write> colors: array<u32>;
// Which surface each pixel had last, since two may lie at the same depth.
@group(0) @binding(4) var<storage, read_write> surfaces: array<u32>;

const NOTHING = 1e30;
const LIGHT = vec3f(0.36, 0.8, 0.48);

fn at(field: Field, position: vec2f) -> vec3f {
  return field.corner + position.x * field.across + position.y * field.down;
}

fn shade(color: vec4f, normal: vec3f, toEye: vec3f) -> vec4f {
  let facing = faceForward(normal, -toEye, normal);
  let diffuse = 0.25 + 0.35 * dot(facing, toEye) + 0.45 * max(dot(facing, LIGHT), 0.0);
  let gloss = 0.5 * pow(max(dot(facing, normalize(LIGHT + toEye)), 0.0), 60.0);
  return vec4f(saturate(color.rgb * diffuse + gloss) * color.a, color.a);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2u(frame.rect.zw);
  if (any(id.xy >= size)) { return; }
  let pixel = id.y * size.x + id.x;
  let lastDepth = depths[pixel];
  if (lastDepth >= NOTHING) { return; }

  let position = frame.rect.xy + vec2f(id.xy) + 0.5;
  let origin = at(frame.origin, position);
  let direction = at(frame.direction, position);
  let perSquare = 1.0 / dot(direction, direction);
  var nearest = NOTHING;
  var found = 0u;
  for (var index = 0u; index < arrayLength(&spheres); index++) {
    let offset = spheres[index].centre - origin;
    let middle = dot(offset, direction) * perSquare;
    let miss = offset - middle * direction;
    let reach = spheres[index].radius * spheres[index].radius - dot(miss, miss);
    if (reach <= 0.0) { continue; }
    for (var side = 0u; side < 2u; side++) {
      let depth = middle + select(-1.0, 1.0, side == 1u) * sqrt(reach * perSquare);
      let surface = index * 2u + side;
      let isNew = depth > lastDepth || (depth == lastDepth && surface > surfaces[pixel]);
      if (isNew && depth >= frame.near && depth < nearest) {
        nearest = depth;
        found = surface;
      }
    }
  }

  depths[pixel] = nearest;
  surfaces[pixel] = found;
  if (nearest < NOTHING) {
    let sphere = spheres[found / 2u];
    let normal = normalize(origin + nearest * direction - sphere.centre);
    colors[pixel] = pack4x8unorm(shade(sphere.color, normal, -normalize(direction)));
  }
}
