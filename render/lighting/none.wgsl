// Takes the place of `lights.wgsl` in a scene without `lighting`, which has only the camera's lights.

const HAS_LIGHTING = false;

fn keyDirection() -> vec3f {
  return draw.keyLight;
}

fn litInScene(byCamera: vec3f, color: vec3f, surface: LitSurface) -> vec3f {
  return byCamera;
}

fn litMedium(color: vec3f, normal: vec3f, position: vec3f) -> vec3f {
  return lit(color, normal, normal, position);
}

fn shadowedMedium(color: vec3f, position: vec3f) -> vec3f {
  return color;
}
