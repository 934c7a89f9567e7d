// Both sides of a surface are lit alike: the side that shows is told by `face`, which is perpendicular to the true
// surface, since a smoothed normal may turn away from the eye just before the outline. A zero normal is not lit.
fn lit(color: vec3f, normal: vec3f, face: vec3f, position: vec3f) -> vec3f {
  let square = dot(normal, normal);
  let faceIsAway = dot(face.xy, position.xy) * draw.perspective + face.z * position.z > 0.0;
  let side = select(1.0, -1.0, faceIsAway == (dot(normal, face) > 0.0));
  let n = normal * (inverseSqrt(max(square, 1e-30)) * side);
  let diffuse = 0.21 + 0.55 * max(dot(n, draw.keyLight), 0.0) + 0.24 * abs(dot(n, draw.headLight));
  var gloss = max(dot(n, draw.halfway), 0.0);
  gloss *= gloss;
  gloss *= gloss;
  gloss *= gloss;
  gloss *= gloss;
  // A little white in every colour lets black surfaces show their form.
  return select(color, (color * 0.92 + 0.07) * diffuse + 0.11 * gloss * gloss, square > 0.0);
}

// A colour map must still match its legend, so its surfaces get no white and no gloss. Those that face the eye have
// exactly the map's colour, and they darken only as they turn away.
fn mappedBrightness(normal: vec3f) -> f32 {
  let square = dot(normal, normal);
  let n = normal * inverseSqrt(max(square, 1e-30));
  let head = dot(n, draw.headLight);
  let key = max(dot(n, draw.keyLight) * sign(head), 0.0);
  return select(1.0, min(0.55 + 0.36 * abs(head) + 0.15 * key, 1.0), square > 0.0);
}
