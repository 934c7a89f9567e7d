// Deferred shading: from a logged fragment back to its primitive, and on to a colour.

// What the materials of the batch use, so that the rest can be compiled out.
override MARKS: bool;
override VERTEX_COLORS: bool;
override TEXTURES: bool;
override COLOR_MAPS: bool;
override HAZE: bool;

// As `raster/log.wgsl` wrote it.
@group(0) @binding(18) var loggedFragments: texture_storage_2d<rgba32uint, read>;

// How much darker the far end of a point cloud is; see `lighting/depth-cue.ts`.
const DEPTH_CUE = 0.55;
const NOT_A_NUMBER_COLOR = vec4f(0.6, 0.6, 0.6, 1.0);

// An empty entry has the key 0.
struct Fragment {
  pixel: vec2i,
  key: u32,
  id: u32,
  place: u32,
  // Whether another had the same key before it.
  isTie: bool,
}

fn fragmentAt(index: u32) -> Fragment {
  let entry = entryOf(loggedFragments, index);
  let pixel = draw.first + vec2i(vec2u(entry.x & 0xffffu, (entry.x >> 16u) & 0x7fffu));
  return Fragment(pixel, entry.y, entry.z, entry.w, (entry.x >> 31u) != 0u);
}

// Decodes an octahedral normal.
fn normalOf(word: u32) -> vec3f {
  let folded = vec2f(vec2i(vec2u(word, word >> NORMAL_BITS) & vec2u((1u << NORMAL_BITS) - 1u))) * (1.0 / NORMAL_SCALE) - 1.0;
  let z = 1.0 - abs(folded.x) - abs(folded.y);
  let fold = vec2f(min(z, 0.0));
  let normal = vec3f(folded + select(-fold, fold, folded >= vec2f(0.0)), z);
  return normal * select(inverseSqrt(dot(normal, normal)), 0.0, (word << (32u - 2u * NORMAL_BITS)) == 0u);
}

// The barycentric weights of three points in eye space where a pixel's ray meets them. They come from the points'
// offsets from the ray, which is correct in perspective and works behind the eye too.
fn weightsAt(points: mat3x3f, pixel: vec2f) -> vec3f {
  let viewXY = pixelToViewXY(pixel);
  let rows = transpose(points);
  let ws = vec3f(perspectiveW(rows[2].x), perspectiveW(rows[2].y), perspectiveW(rows[2].z));
  let xs = rows[0] - viewXY.x * ws;
  let ys = rows[1] - viewXY.y * ws;
  if (MARKS) {
    let along = vec2f(xs.z - xs.y, ys.z - ys.y);
    let share = saturate(-dot(vec2f(xs.y, ys.y), along) / max(dot(along, along), 1e-37));
    return vec3f(0.0, 1.0 - share, share);
  }
  let areas = cross(xs, ys);
  let sum = areas.x + areas.y + areas.z;
  return select(areas / sum, vec3f(1.0 / 3.0), sum == 0.0);
}

// Snapping can put a pixel outside its triangle, where the weights of one seen edge on run far away.
fn limited(weights: vec3f) -> vec3f {
  let inside = clamp(weights, vec3f(-0.5), vec3f(1.5));
  return inside * (1.0 / (inside.x + inside.y + inside.z));
}

fn coordsAt(firstWord: u32, slot: u32) -> vec2f {
  let pairs = bitcast<vec4f>(heapEntry((firstWord + 2u * slot) / 4u));
  return select(pairs.xy, pairs.zw, slot % 2u == 1u);
}

// `paint` holds a factor and an offset that take a value to an index in the map, and the map's first word in `materials`.
fn mapColor(value: f32, material: u32, style: Style, paint: vec4u) -> vec4f {
  let length = style.flags >> 16u;
  var along = value;
  if (has(style, LOG_MAP)) {
    // Zero and negative values get the map's first colour.
    along = log2(max(value - floatsOf(materials, material * MATERIAL_ENTRIES + 3u).x, 2e-38));
  }
  let exact = clamp(along * bitcast<f32>(paint.x) + bitcast<f32>(paint.y), 0.0, f32(length - 1u));
  let position = select(exact, round(exact), has(style, DISCRETE_MAP));
  let low = min(u32(position), length - 1u);
  let colors = mat2x4f(unpack4x8unorm(wordOf(materials, paint.z + low)), unpack4x8unorm(wordOf(materials, paint.z + min(low + 1u, length - 1u))));
  return select(mix(colors[0], colors[1], fract(position)), NOT_A_NUMBER_COLOR, (bitcast<u32>(value) & 0x7fffffffu) > 0x7f800000u);
}

struct Shaded {
  // With straight alpha.
  color: vec4f,
  // False in the holes of a cut-out.
  isKept: bool,
}

fn shade(fragment: Fragment) -> Shaded {
  let meshlet = openMeshlet(fragment.id / MESHLET_SLOTS);
  let style = styleAt(meshlet.material);
  var corners = cornersAt(meshlet, fragment.id % MESHLET_SLOTS);
  if (MARKS) {
    let start = select(corners.slots.z, corners.slots.y, has(style, LINES));
    let vertex = select(corners.c, corners.b, has(style, LINES));
    corners = Corners(vec3u(start, start, corners.slots.z), vertex, vertex, corners.c);
  }
  let points = mat3x3f(
    vec4f(bitcast<vec3f>(corners.a.xyz), 1.0) * meshlet.toEye,
    vec4f(bitcast<vec3f>(corners.b.xyz), 1.0) * meshlet.toEye,
    vec4f(bitcast<vec3f>(corners.c.xyz), 1.0) * meshlet.toEye,
  );
  let pixel = vec2f(fragment.pixel);
  let exactWeights = weightsAt(points, pixel);
  var weights = limited(exactWeights);
  var roundSurface: vec4f;
  if (ROUND) {
    let tube = Tube(sphereAt(meshlet.toEye, style, corners.b), sphereAt(meshlet.toEye, style, corners.c));
    roundSurface = tubeSurfaceAt(style, tube, fragment.pixel, depthOfKey(fragment.key));
    weights = vec3f(0.0, 1.0 - roundSurface.w, roundSurface.w);
  }

  var own = floatsOf(materials, meshlet.material * MATERIAL_ENTRIES + 1u);
  own = vec4f(mix(own.rgb, draw.tint.rgb, draw.tint.a), own.a);
  var color = own;
  var cutoff = 0.0;
  var coords: mat3x2f;
  var slopes: mat2x2f;
  if (VERTEX_COLORS || TEXTURES || COLOR_MAPS || PBR_MAPS) {
    let paint = entryOf(materials, meshlet.material * MATERIAL_ENTRIES + 2u);
    let firstColor = meshlet.indices + meshlet.pageSlots;
    if (VERTEX_COLORS && has(style, HAS_COLORS)) {
      let words = firstColor + corners.slots;
      color *= saturate(mat3x4f(unpack4x8unorm(heapWord(words.x)), unpack4x8unorm(heapWord(words.y)), unpack4x8unorm(heapWord(words.z))) * weights);
    }
    let firstCoords = firstColor + select(0u, meshlet.pageSlots, has(style, HAS_COLORS)) + meshlet.firstSlot;
    coords = mat3x2f(coordsAt(firstCoords, corners.slots.x), coordsAt(firstCoords, corners.slots.y), coordsAt(firstCoords, corners.slots.z));
    if (TEXTURES || PBR_MAPS) {
      let across = weightsAt(points, pixel + vec2f(draw.density.x, 0.0)) - exactWeights;
      let down = weightsAt(points, pixel + vec2f(0.0, draw.density.y)) - exactWeights;
      slopes = mat2x2f(coords * across, coords * down);
    }
    if (TEXTURES && has(style, HAS_TEXTURE)) {
      color *= sampleTexture(paint.z, coords * weights, slopes);
    }
    color = vec4f(select(color.rgb, own.rgb, has(style, RECOLORED)), color.a);
    if (COLOR_MAPS && has(style, HAS_COLOR_MAP)) {
      // As differences, so that a triangle of one value has exactly that value.
      let value = coords[2].x + (coords[0].x - coords[2].x) * weights.x + (coords[1].x - coords[2].x) * weights.y;
      let nearest = select(select(coords[2].x, coords[1].x, weights.y > weights.z), coords[0].x, weights.x > max(weights.y, weights.z));
      color *= mapColor(select(value, nearest, has(style, DISCRETE_MAP)), meshlet.material, style, paint);
    }
    cutoff = bitcast<f32>(paint.w);
  }

  let normals = mat3x3f(normalOf(corners.a.w), normalOf(corners.b.w), normalOf(corners.c.w));
  var normal = select(select((normals * weights) * normalMatrix(meshlet.toEye), roundSurface.xyz, ROUND), vec3f(0.0), has(style, UNLIT));
  let position = positionAt(fragment.pixel, depthOfKey(fragment.key));
  let face = select(cross(points[1] - points[0], points[2] - points[0]), normal, MARKS);
  let isPbr = PBR && has(style, u32(select(NEEDS_PBR, HAS_PBR, HAS_LIGHTING)));
  var pbr: PbrMaterial;
  if (isPbr) {
    pbr = pbrMaterialAt(meshlet.material, coords * weights, slopes);
    // The cofactors reverse a normal under a transform that mirrors.
    let outward = normal * sign(determinant(mat3x3f(meshlet.toEye[0].xyz, meshlet.toEye[1].xyz, meshlet.toEye[2].xyz) * (1.0 / linearSize(meshlet.toEye))));
    normal = select(normal, bentNormal(outward, pbr.normal, points, coords), PBR_MAPS && any(pbr.normal.xy != vec2f(0.0)));
  }
  // Such a material starts from the light on a white matte surface.
  let albedo = select(color.rgb, vec3f(1.0), isPbr);
  var rgb = lit(albedo, normal, face, position);
  if (COLOR_MAPS && has(style, HAS_COLOR_MAP)) {
    rgb = color.rgb * mappedBrightness(normal);
  }
  if (MARKS && !ROUND && !has(style, LINES | UNLIT) && all(normal == vec3f(0.0))) {
    rgb *= 1.0 - DEPTH_CUE * saturate((draw.depthCue.x - dot(position, draw.headLight)) * draw.depthCue.y);
  }
  let surface = LitSurface(position, normal, face, isPbr | (COLOR_MAPS && has(style, HAS_COLOR_MAP)));
  rgb = select(litInScene(rgb, albedo, surface), rgb, has(style, UNLIT));
  if (isPbr) {
    rgb = shadePbr(color.rgb, pbr, rgb, unitTowards(normal, unitTowards(face, towardsEye(position))), position);
  }
  if (HAZE && !has(style, IGNORES_HAZE)) {
    rgb = hazed(rgb, position);
  }
  return Shaded(vec4f(rgb, select(own.a, color.a, has(style, BLENDS_ALPHA))), color.a >= cutoff);
}

// With 8 bits a component, and no alpha.
fn packColor(color: vec3f) -> u32 {
  let levels = vec3u(vec3i(saturate(color) * 255.0 + 0.5));
  return levels.r | (levels.g << 8u) | (levels.b << 16u);
}
