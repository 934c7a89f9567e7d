// Shades a covered pixel and adds it to that pixel's list. It is shaded now because its page may not stay.

override CLIPPED: bool;
// Whether there is a clipping plane or haze.
override EFFECTS: bool;

@group(0) @binding(5) var<storage, read_write> heads: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> fragments: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> tally: Tally;
@group(0) @binding(8) var image: texture_2d<f32>;
@group(0) @binding(9) var imageSampler: sampler;

// A thread reserves this many fragments at a time, since all threads contend for the count.
const RESERVED = 4u;
const NOT_A_NUMBER_COLOR = vec4f(0.6, 0.6, 0.6, 1.0);

var<private> lastFragment = 0u;
var<private> fragmentRoom: u32;
var<private> page: Page;
var<private> normalsToEye: mat3x3f;

fn openPage(index: u32) {
  page = pageAt(index);
  fragmentRoom = arrayLength(&fragments);
  let x = page.toEye[0].xyz * page.normalScale;
  let y = page.toEye[1].xyz * page.normalScale;
  let z = page.toEye[2].xyz * page.normalScale;
  normalsToEye = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
}

// A place on a primitive: how much each corner counts there, and how its coordinates change to the next pixels.
struct Sample {
  depth: f32,
  weights: vec3f,
  slopes: mat2x2f,
}

fn coordsAt(corners: Corners, weights: vec3f) -> vec2f {
  return mat3x2f(corners.a.coords, corners.b.coords, corners.c.coords) * weights;
}

fn baseColor(corners: Corners, sample: Sample) -> vec4f {
  var color = page.color;
  if (COLORS) {
    color *= mat3x4f(corners.a.color, corners.b.color, corners.c.color) * sample.weights;
  }
  let coords = coordsAt(corners, sample.weights);
  if (COORDS == 1u) {
    color *= textureSampleGrad(image, imageSampler, coords, sample.slopes[0], sample.slopes[1]);
  }
  if (COLORS || COORDS == 1u) {
    color = vec4f(select(color.rgb, page.color.rgb, page.recolored), color.a);
  }
  if (COORDS == 2u) {
    let mapped = textureSampleLevel(image, imageSampler, vec2f(coords.x * page.mapping.x + page.mapping.y, 0.5), 0.0);
    color *= select(mapped, NOT_A_NUMBER_COLOR, (bitcast<u32>(coords.x) & 0x7fffffffu) > 0x7f800000u);
  }
  return color;
}

// The position depends on the pixel and the depth alone. So every worker agrees on which box holds a fragment, and
// the boxes along a ray are in the order of their fragments.
fn isInBox(position: vec3f) -> bool {
  let inWorld = frame.toWorld * position;
  return all(inWorld >= frame.boxMin) & all(inWorld < frame.boxMax);
}

fn emit(corners: Corners, pixel: vec2f, sample: Sample) {
  let position = vec3f(aimAt(pixel) * spreadAt(sample.depth), sample.depth);
  let base = baseColor(corners, sample);
  let normal = (mat3x3f(corners.a.normal, corners.b.normal, corners.c.normal) * sample.weights) * normalsToEye;
  let alpha = select(select(page.color.a, base.a, page.cutoff < 0.0), 1.0, OPAQUE);
  var color = vec4f(lit(base.rgb, normal, faceOf(corners, normal), position), alpha);
  var kept = (sample.depth >= frame.near) & (base.a >= page.cutoff);
  if (CLIPPED) {
    kept &= isInBox(position);
  }
  if (EFFECTS) {
    kept &= dot(frame.clipPlane.xyz, position) <= frame.clipPlane.w;
    color = vec4f(hazed(color.rgb, position), color.a);
  }
  let index = indexOf(pixel);
  let nearness = nearnessOf(sample.depth);
  if (kept && passesDepth(index, nearness)) {
    if (lastFragment % RESERVED == 0u) {
      lastFragment = atomicAdd(&tally.fragments, RESERVED);
    }
    lastFragment++;
    if (lastFragment < fragmentRoom) {
      let place = page.place + (wordOf(bank, indicesStart(page) + corners.c.slot) >> frame.placeShift);
      fragments[lastFragment] = packFragment(nearness, place, color, atomicExchange(&heads[index], lastFragment));
    }
  }
}
