// Directional lights that stand still in the world, their shadows, and ambient occlusion. Both come from orthographic
// depth maps of the whole scene; see `light-maps.ts`. Volumes call this inside their march, so lights take no loop.

const HAS_LIGHTING = true;

// With none, the camera's lights stay.
override LIGHT_COUNT: u32;
override SHADOWS: bool;
override OCCLUSION: bool;

struct DepthMapView {
  // A row vector in eye space times this gives a texel's x and y, and a depth from 0 to 1.
  toMap: mat3x4f,
  // Towards the light, in eye space, and the size of a texel there.
  direction: vec3f,
  texelSize: f32,
}

struct Lighting {
  colors: array<vec4f, 4>,
  lights: array<DepthMapView, 4>,
  // Each has two maps, one from either side.
  axes: array<DepthMapView, 24>,
}

@group(0) @binding(30) var<uniform> lighting: Lighting;
// As `pack-map.wgsl` writes them.
@group(0) @binding(31) var shadowMaps: texture_2d<u32>;
@group(0) @binding(32) var occlusionMaps: texture_2d<u32>;

// The shares of the light that come from everywhere, from the eye, and from a white light that shines straight on.
const AMBIENT = 0.22;
const FILL = 0.2;
const DIRECT = 0.68;
// What is left of the light in a place that is shut in on all sides.
const OCCLUDED = 0.12;

// For the 2x2 texels from `texel` on, 1 where nothing is nearer to the light than `depth`. Outside a map, nothing is.
fn testTexels(maps: texture_2d<u32>, corner: vec2i, side: i32, texel: vec2i, depth: f32) -> vec4f {
  let depths = textureLoad(maps, corner + clamp(texel, vec2i(0), vec2i(side - 1)), 0);
  return step(vec4f(min(depth, 1.0) * 65535.0 - 0.5), vec4f(depths));
}

fn weigh(tests: vec4f, across: vec2f, down: vec2f) -> f32 {
  return dot(tests, across.xyxy * down.xxyy);
}

fn testBilinear(maps: texture_2d<u32>, corner: vec2i, side: i32, at: vec3f) -> f32 {
  let f = fract(at.xy);
  return weigh(testTexels(maps, corner, side, vec2i(floor(at.xy)), at.z), vec2f(1.0 - f.x, f.x), vec2f(1.0 - f.y, f.y));
}

// Percentage-closer filtering over 3x3 texels. The point is lifted off its surface by as much as the filter reaches
// across that surface's slope, so that the surface does not shadow itself.
fn unshadowed(light: u32, position: vec3f, face: vec3f) -> f32 {
  let view = lighting.lights[light];
  let lift = face * (3.0 * length(cross(face, view.direction))) + view.direction * 1.5;
  let at = vec4f(position + lift * view.texelSize, 1.0) * view.toMap;
  let corner = vec2i(0, i32(light) * SHADOW_SIDE);
  let first = vec2i(floor(at.xy)) - 1;
  let low = vec4f(1.0 - fract(at.xy), 1.0, 1.0);
  let high = vec4f(1.0, 1.0, fract(at.xy));
  var sum = weigh(testTexels(shadowMaps, corner, SHADOW_SIDE, first, at.z), low.xz, low.yw);
  sum += weigh(testTexels(shadowMaps, corner, SHADOW_SIDE, first + vec2i(2, 0), at.z), high.xz, low.yw);
  sum += weigh(testTexels(shadowMaps, corner, SHADOW_SIDE, first + vec2i(0, 2), at.z), low.xz, high.yw);
  sum += weigh(testTexels(shadowMaps, corner, SHADOW_SIDE, first + vec2i(2, 2), at.z), high.xz, high.yw);
  return sum / 9.0;
}

// The share of the sky above a surface that is open, weighted by the cosine.
fn openSky(position: vec3f, face: vec3f) -> f32 {
  var sums = vec2f(0.0);
  var axis = 0;
  loop {
    let view = lighting.axes[axis];
    let cosine = dot(face, view.direction);
    let lift = face * 1.5 + view.direction * sign(cosine) * 0.5;
    let front = vec4f(position + lift * view.texelSize, 1.0) * view.toMap;
    let at = select(front, vec3f(OCCLUSION_SIDE - 1.0 - front.x, front.y, 1.0 - front.z), cosine < 0.0);
    let map = 2 * axis + i32(cosine < 0.0);
    let corner = vec2i(map % OCCLUSION_COLUMNS, map / OCCLUSION_COLUMNS) * OCCLUSION_SIDE;
    sums += vec2f(testBilinear(occlusionMaps, corner, OCCLUSION_SIDE, at), 1.0) * abs(cosine);
    continuing {
      axis++;
      break if axis == OCCLUSION_AXES;
    }
  }
  return sums.x / sums.y;
}

// The diffuse light, and in `a` the gloss.
fn lightFrom(light: u32, position: vec3f, normal: vec3f, face: vec3f, isFlat: bool, testsShadow: bool) -> vec4f {
  if (light >= LIGHT_COUNT) {
    return vec4f(0.0);
  }
  let direction = lighting.lights[light].direction;
  let color = lighting.colors[light].rgb;
  let cosine = select(max(dot(normal, direction), 0.0), 0.85, isFlat);
  let halfway = direction + draw.headLight;
  let gloss = pow(max(dot(normal, halfway) / max(length(halfway), 1e-6), 1e-6), 32.0) * saturate(8.0 * cosine);
  var received = vec4f(color * cosine, select(gloss * largestOf(color), 0.0, isFlat));
  if (SHADOWS && testsShadow) {
    received *= unshadowed(light, position, select(face, direction, isFlat));
  }
  return received;
}

fn litByLights(color: vec3f, surface: LitSurface, normal: vec3f, face: vec3f, testsShadow: bool) -> vec3f {
  let isFlat = all(surface.normal == vec3f(0.0));
  let at = surface.position;
  let received = lightFrom(0u, at, normal, face, isFlat, testsShadow) + lightFrom(1u, at, normal, face, isFlat, testsShadow) +
    lightFrom(2u, at, normal, face, isFlat, testsShadow) + lightFrom(3u, at, normal, face, isFlat, testsShadow);
  let diffuse = AMBIENT + FILL * abs(dot(normal, draw.headLight)) + DIRECT * received.rgb;
  return select((color * 0.92 + 0.07) * diffuse + 0.11 * received.a, color * min(diffuse + 0.12, vec3f(1.0)), surface.isMatte);
}

fn keyDirection() -> vec3f {
  return select(draw.keyLight, lighting.lights[0].direction, LIGHT_COUNT > 0u);
}

// `byCamera` is the colour under the camera's lights.
fn litInScene(byCamera: vec3f, color: vec3f, surface: LitSurface) -> vec3f {
  let face = unitTowards(surface.face, towardsEye(surface.position));
  let normal = unitTowards(surface.normal, face);
  var result = byCamera;
  if (LIGHT_COUNT > 0u) {
    result = litByLights(color, surface, normal, face, true);
  }
  if (OCCLUSION) {
    let open = openSky(surface.position, normal);
    // The curve is flat at its top, or the few directions would show as faint shadows far from anything.
    result *= mix(OCCLUDED, 1.0, open * (2.0 - open));
  }
  return result;
}

// A volume's sample. `shadowedMedium` adds the shadows, since those fall on volumes that are not lit too.
fn litMedium(color: vec3f, gradient: vec3f, position: vec3f) -> vec3f {
  if (LIGHT_COUNT == 0u) {
    return lit(color, gradient, gradient, position);
  }
  let normal = unitTowards(gradient, towardsEye(position));
  return litByLights(color, LitSurface(position, gradient, gradient, false), normal, normal, false);
}

// The strength of a light that reaches a point, and its whole strength.
fn reachingMedium(light: u32, position: vec3f) -> vec2f {
  if (light >= LIGHT_COUNT) {
    return vec2f(0.0);
  }
  let at = vec4f(position, 1.0) * lighting.lights[light].toMap;
  return vec2f(testBilinear(shadowMaps, vec2i(0, i32(light) * SHADOW_SIDE), SHADOW_SIDE, at), 1.0) * largestOf(lighting.colors[light].rgb);
}

fn shadowedMedium(color: vec3f, position: vec3f) -> vec3f {
  if (!SHADOWS) {
    return color;
  }
  let sums = reachingMedium(0u, position) + reachingMedium(1u, position) + reachingMedium(2u, position) + reachingMedium(3u, position);
  let light = AMBIENT + FILL + DIRECT * sums;
  return color * (light.x / light.y);
}
