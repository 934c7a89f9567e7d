// Both sides of a surface are lit alike. A zero normal leaves the colour as it is.
fn lit(color: vec3f, normal: vec3f, position: vec3f) -> vec3f {
  let square = dot(normal, normal);
  let away = dot(normal.xy, position.xy) * frame.perspective + normal.z * position.z > 0.0;
  let n = normal * (inverseSqrt(max(square, 1e-30)) * select(1.0, -1.0, away));
  let diffuse = 0.22 + 0.58 * max(dot(n, frame.keyLight), 0.0) + 0.26 * abs(dot(n, frame.headLight));
  var gloss = max(dot(n, frame.halfway), 0.0);
  gloss *= gloss;
  gloss *= gloss;
  gloss *= gloss;
  gloss *= gloss;
  return select(color, color * diffuse + 0.14 * gloss * gloss, square > 0.0);
}
