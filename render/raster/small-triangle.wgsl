// Draws a triangle of a few pixels with integer edge functions, which are tested on quads of 2x2 pixels.

fn snappedBounds(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) -> vec4i {
  return vec4i(min(a.snapped, min(b.snapped, c.snapped)), max(a.snapped, max(b.snapped, c.snapped)));
}

fn isInFront(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex) -> bool {
  return min(bitcast<i32>(a.linearDepth), min(bitcast<i32>(b.linearDepth), bitcast<i32>(c.linearDepth))) > 0;
}

// It is interpolated between the exact vertices, so that coplanar triangles agree however they were snapped. Positive
// floats are ordered as their bits are, which are faster to compare.
fn linearDepthAt(a: ScreenVertex, b: ScreenVertex, c: ScreenVertex, pixel: vec2i) -> f32 {
  let u = b.exact - a.exact;
  let v = c.exact - a.exact;
  let p = vec2f(pixel) - a.exact;
  let area = u.x * v.y - u.y * v.x;
  let rise = (p.x * v.y - p.y * v.x) * (b.linearDepth - a.linearDepth) + (u.x * p.y - u.y * p.x) * (c.linearDepth - a.linearDepth);
  let corners = bitcast<vec3i>(vec3f(a.linearDepth, b.linearDepth, c.linearDepth));
  let depth = bitcast<i32>(a.linearDepth + select(rise / area, 0.0, area == 0.0));
  return bitcast<f32>(clamp(depth, min(corners.x, min(corners.y, corners.z)), max(corners.x, max(corners.y, corners.z))));
}

// 1 if any of three edge functions is negative.
fn isOutside(edges: vec3i) -> u32 {
  return u32(edges.x | edges.y | edges.z) >> 31u;
}

fn drawSmall(step: u32, a: ScreenVertex, b: ScreenVertex, c: ScreenVertex, pixels: vec4i) {
  let xs = vec3i(a.snapped.x, b.snapped.x, c.snapped.x) - pixels.x * 256;
  let ys = vec3i(a.snapped.y, b.snapped.y, c.snapped.y) - pixels.y * 256;
  let wedges = xs.yzx * ys.zxy - ys.yzx * xs.zxy;
  let winding = clamp(wedges.x + wedges.y + wedges.z, -1, 1);
  let across = (ys.yzx - ys.zxy) * (winding * 256);
  let down = (xs.zxy - xs.yzx) * (winding * 256);
  var rowStart = wedges * winding - vec3i(!ownsEdges(across, down));
  var row = pixels.y;
  loop {
    // Finding covered pixels is cheap and emitting them is not, so threads first scan apart and then emit together.
    var edges = rowStart;
    var covered = 0u;
    var column = 0;
    loop {
      let outside = isOutside(edges) | (isOutside(edges + down) << 1u) | (isOutside(edges + across) << 2u) | (isOutside(edges + across + down) << 3u);
      covered |= (outside ^ 15u) << u32(2 * column);
      continuing {
        edges += across + across;
        column += 2;
        break if pixels.x + column > pixels.z;
      }
    }
    loop {
      let bit = i32(lowestBit(covered));
      let pixel = vec2i(pixels.x + (bit >> 1u), row + (bit & 1));
      if ((covered != 0u) & all(pixel <= pixels.zw)) {
        addFragment(step, winding, pixel, linearDepthAt(a, b, c, pixel));
      }
      continuing {
        covered &= covered - 1u;
        break if covered == 0u;
      }
    }
    continuing {
      rowStart += down + down;
      row += 2;
      break if row > pixels.w;
    }
  }
}
