// Draws a triangle of a few pixels on the thread that walks its strip.
// Loops here test at their end: a software driver runs a body once more, for nothing, when the test comes first.

// The pixel centres that a primitive may cover, first and last, before they are clamped to the draw.
fn boundsOf(corners: Corners) -> vec4f {
  let least = min(corners.a.screen, min(corners.b.screen, corners.c.screen));
  let greatest = max(corners.a.screen, max(corners.b.screen, corners.c.screen));
  return vec4f(least, greatest);
}

fn isOnGrid(corners: Corners) -> bool {
  return isSnapped(corners.a) & isSnapped(corners.b) & isSnapped(corners.c);
}

fn faceOf(corners: Corners, normal: vec3f) -> vec3f {
  return cross(corners.b.position - corners.a.position, corners.c.position - corners.a.position);
}

fn wedge(u: vec2f, v: vec2f) -> f32 {
  return u.x * v.y - u.y * v.x;
}

// Of two triangles that share an edge, exactly one owns the pixel centres on it. (x, y) points into the triangle.
fn ownsEdges(x: vec3f, y: vec3f) -> vec3<bool> {
  return select(x, y, x == vec3f(0.0)) > vec3f(0.0);
}

fn edgesAt(corners: Corners, pixel: vec2f) -> vec3f {
  let a = corners.a.screen - pixel;
  let b = corners.b.screen - pixel;
  let c = corners.c.screen - pixel;
  return vec3f(wedge(b, c), wedge(c, a), wedge(a, b));
}

fn weightsOf(corners: Corners, edges: vec3f) -> vec3f {
  let weights = edges * vec3f(corners.a.inverseSpread, corners.b.inverseSpread, corners.c.inverseSpread);
  return weights * (1.0 / (weights.x + weights.y + weights.z));
}

fn smallSample(corners: Corners, pixel: vec2f) -> Sample {
  var sample: Sample;
  sample.weights = weightsOf(corners, edgesAt(corners, pixel));
  // As differences, so that a sheet facing the eye has one depth however it is triangulated.
  let rise = vec2f(corners.b.position.z, corners.c.position.z) - corners.a.position.z;
  sample.depth = corners.a.position.z + dot(rise, sample.weights.yz);
  if (COORDS == 1u) {
    let across = weightsOf(corners, edgesAt(corners, pixel + vec2f(frame.density.x, 0.0)));
    let down = weightsOf(corners, edgesAt(corners, pixel + vec2f(0.0, frame.density.y)));
    sample.slopes = mat2x2f(coordsAt(corners, across - sample.weights), coordsAt(corners, down - sample.weights));
  }
  return sample;
}

// A triangle's edge functions over its pixels, which are taken in squares of 2x2, in reading order.
struct Scan {
  pixels: vec4f,
  // The functions at the first pixel, and their change to the next pixel across and down.
  first: vec3f,
  across: vec3f,
  down: vec3f,
  squaresAcross: f32,
  squares: f32,
}

fn scanOf(corners: Corners, pixels: vec4f) -> Scan {
  let xs = vec3f(corners.a.screen.x, corners.b.screen.x, corners.c.screen.x);
  let ys = vec3f(corners.a.screen.y, corners.b.screen.y, corners.c.screen.y);
  let edges = edgesAt(corners, pixels.xy);
  let winding = select(1.0, -1.0, wedge(corners.b.screen - corners.a.screen, corners.c.screen - corners.a.screen) < 0.0);
  let across = (ys.yzx - ys.zxy) * winding;
  let down = (xs.zxy - xs.yzx) * winding;
  let squares = floor((pixels.zw - pixels.xy) * 0.5) + 1.0;
  return Scan(pixels, edges * winding, across, down, squares.x, squares.x * squares.y);
}

fn offsetOf(scan: Scan, square: f32) -> vec2f {
  let row = floor((square + 0.5) * (1.0 / scan.squaresAcross));
  return vec2f(square - row * scan.squaresAcross, row) * 2.0;
}

// Four bits, in reading order.
fn coverageOf(scan: Scan, square: f32) -> u32 {
  let offset = offsetOf(scan, square);
  // Less than any nonzero edge function of snapped vertices, which are multiples of 2^-16.
  let ties = select(vec3f(0.0), vec3f(0x1p-17), ownsEdges(scan.across, scan.down));
  let upper = scan.first + scan.across * offset.x + scan.down * offset.y + ties;
  let lower = upper + scan.down;
  let inDraw = scan.pixels.xy + offset < scan.pixels.zw;
  let covered = vec4(
    all(upper > vec3f(0.0)),
    all(upper + scan.across > vec3f(0.0)) & inDraw.x,
    all(lower > vec3f(0.0)) & inDraw.y,
    all(lower + scan.across > vec3f(0.0)) & all(inDraw),
  );
  let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), covered);
  return bits.x | bits.y | bits.z | bits.w;
}

// Finding covered pixels is cheap and emitting them is dear, so threads first scan apart and then emit together.
fn drawSmall(corners: Corners, pixels: vec4f) {
  let scan = scanOf(corners, pixels);
  var square = 0.0;
  loop {
    let firstSquare = square;
    var covered = 0u;
    var shift = 0u;
    loop {
      covered |= coverageOf(scan, square) << shift;
      continuing {
        square += 1.0;
        shift += 4u;
        break if (square >= scan.squares) | (shift == 32u);
      }
    }
    if (covered != 0u) {
      loop {
        let bit = i32(countOneBits(~covered & (covered - 1u)));
        let pixel = pixels.xy + offsetOf(scan, firstSquare + f32(bit >> 2u)) + vec2f(vec2i(bit, bit >> 1u) & vec2i(1));
        emit(corners, pixel, smallSample(corners, pixel));
        continuing {
          covered &= covered - 1u;
          break if covered == 0u;
        }
      }
    }
    continuing {
      break if square >= scan.squares;
    }
  }
}
