// glTF's metallic-roughness materials. They mirror a built-in environment: a studio that moves with the camera, with a
// bright ceiling, a dark floor, and a round lamp where the key light is. The sums are made in linear light.

// Whether any material of the batch is shaded this way, and whether any has maps.
override PBR: bool;
override PBR_MAPS: bool;

// A map that a material lacks.
const NO_MAP = 0xffffffffu;

struct PbrMaterial {
  metallic: f32,
  roughness: f32,
  occlusion: f32,
  emissive: vec3f,
  // In tangent space.
  normal: vec3f,
}

fn toLinear(color: vec3f) -> vec3f {
  return pow(max(color, vec3f(1e-6)), vec3f(2.2));
}

// `slopes` is as for `sampleTexture`. `surfaces/materials.ts` describes the entries.
fn pbrMaterialAt(material: u32, coords: vec2f, slopes: mat2x2f) -> PbrMaterial {
  let factors = floatsOf(materials, material * MATERIAL_ENTRIES + 3u).yzw;
  let emissive = floatsOf(materials, material * MATERIAL_ENTRIES + 4u);
  var texels = array(vec3f(1.0), vec3f(0.5, 0.5, 1.0), vec3f(1.0), vec3f(1.0));
  if (PBR_MAPS) {
    let maps = entryOf(materials, material * MATERIAL_ENTRIES + 5u);
    for (var index = 0u; index < 4u; index++) {
      let firstLevel = componentOf(maps, index);
      if (firstLevel != NO_MAP) {
        texels[index] = sampleTexture(firstLevel, coords, slopes).rgb;
      }
    }
  }
  let normal = (2.0 * texels[1] - 1.0) * vec3f(emissive.ww, 1.0);
  return PbrMaterial(factors.x * texels[0].b, factors.y * texels[0].g, mix(1.0, texels[2].r, factors.z), emissive.rgb * toLinear(texels[3]), normal);
}

// Bends a normal by a normal map. The tangents come from the triangle's texture coordinates, whose v runs down the
// image, where the map's y runs up. `outward` is the normal on the side that the file gives.
fn bentNormal(outward: vec3f, bend: vec3f, points: mat3x3f, coords: mat3x2f) -> vec3f {
  let n = outward / max(length(outward), 1e-18);
  let u = coords[1] - coords[0];
  let v = coords[2] - coords[0];
  let edges = mat2x3f(points[1] - points[0], points[2] - points[0]) * sign(u.x * v.y - u.y * v.x);
  let tangent = perpendicularUnit(edges * vec2f(v.y, -u.y), n);
  let bitangent = perpendicularUnit(edges * vec2f(v.x, -u.x), n);
  return tangent * bend.x + bitangent * bend.y + n * bend.z;
}

fn perpendicularUnit(vector: vec3f, normal: vec3f) -> vec3f {
  let scaled = vector / max(largestOf(vector), 1e-37);
  let part = scaled - normal * dot(scaled, normal);
  return part / max(length(part), 1e-6);
}

// The light from a direction, blurred by roughness. The lamp's blur keeps its total.
fn environmentAt(direction: vec3f, roughness: f32) -> f32 {
  let blur = 0.06 + 1.3 * roughness;
  let height = dot(direction, draw.upward);
  let room = mix(0.1, 0.7 + 0.2 * height, smoothstep(-blur, blur, height + 0.15));
  let width = 0.008 + 1.5 * pow(max(roughness, 1e-3), 4.0);
  return room + 0.22 / width * exp((dot(direction, keyDirection()) - 1.0) / width);
}

// `matte` is how bright a white matte surface is here, with shadows and ambient occlusion. It dims reflections too.
fn shadePbr(color: vec3f, material: PbrMaterial, matte: vec3f, normal: vec3f, position: vec3f) -> vec3f {
  let base = toLinear(color);
  let light = toLinear(matte);
  let toEye = normalize(towardsEye(position) / max(largestOf(position), 1e-37));
  let reflectance = mix(vec3f(0.04), base, material.metallic);
  // Schlick's approximation of the Fresnel term, which rough surfaces show less.
  let grazing = pow(max(1.0 - abs(dot(normal, toEye)), 1e-6), 5.0);
  let fresnel = mix(reflectance, max(vec3f(1.0 - material.roughness), reflectance), grazing);
  let mirrored = fresnel * environmentAt(reflect(-toEye, normal), material.roughness) * saturate(1.3 * matte);
  let sum = (base * (1.0 - material.metallic) * (1.0 - fresnel) * light + mirrored) * material.occlusion + material.emissive;
  return pow(max(sum, vec3f(1e-6)), vec3f(1.0 / 2.2));
}
