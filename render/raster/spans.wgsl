// Draws the queued rectangles of triangles, row by row, in exact spans. Most rows of a sliver hold no pixel centre, so
// a cheap test in floats first finds the rows that may.

@group(0) @binding(20) var spans: texture_storage_2d<rgba32uint, read>;

// Lines a little outside the edges, as columns from the rectangle's first: where each is in the first row, and its slope.
struct Outline {
  left: vec3f,
  leftSlope: vec3f,
  right: vec3f,
  rightSlope: vec3f,
}

fn itemCount() -> u32 {
  return lengthOf(SPANS);
}

fn outlineOf(edges: Edges, corner: vec2i) -> Outline {
  let inverse = 1.0 / vec3f(select(edges.across, vec3i(1), edges.across == vec3i(0)));
  let slope = -vec3f(edges.down) * inverse;
  let terms = mat3x3f(vec3f(edges.column - corner.x), slope * vec3f(corner.y - edges.row), -vec3f(edges.offset) * inverse);
  let start = terms[0] + terms[1] + terms[2];
  let slack = 0x1p-20 * (abs(terms[0]) + abs(terms[1]) + abs(terms[2]) + 128.0 * abs(slope)) + 0x1p-12;
  let isLeft = edges.across > vec3i(0);
  let isRight = edges.across < vec3i(0);
  return Outline(
    select(vec3f(-FAR), start - slack, isLeft), select(vec3f(0.0), slope, isLeft),
    select(vec3f(FAR), start + slack, isRight), select(vec3f(0.0), slope, isRight),
  );
}

// A bit for each of four rows, from `row` + `bit` on, in which the outline holds a pixel centre.
fn testRows(outline: Outline, row: f32, bit: u32) -> u32 {
  let rows = row + f32(bit) + vec4f(0.0, 1.0, 2.0, 3.0);
  let left = max(outline.left.x + outline.leftSlope.x * rows, max(outline.left.y + outline.leftSlope.y * rows, outline.left.z + outline.leftSlope.z * rows));
  let right = min(outline.right.x + outline.rightSlope.x * rows, min(outline.right.y + outline.rightSlope.y * rows, outline.right.z + outline.rightSlope.z * rows));
  let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u) << vec4u(bit), left <= floor(right));
  return bits.x | bits.y | bits.z | bits.w;
}

fn drawSpan(triangle: Triangle, row: i32, columns: vec2i, byColumns: bool) {
  var column = columns.x;
  loop {
    let pixel = select(vec2i(column, row), vec2i(row, column), byColumns);
    let linear = dot(triangle.plane.xy, vec2f(pixel) - draw.centre) + triangle.plane.z;
    emit(triangle.primitive, pixel, flipDepth(clamp(linear, triangle.range.x, triangle.range.y)));
    continuing {
      column++;
      break if column > columns.y;
    }
  }
}

fn process(item: u32) {
  let work = entryOf(spans, item);
  let triangle = triangleAt(work.x);
  let byColumns = work.w != 0u;
  var pixels = vec4i(vec4u(work.y, work.y >> 16u, work.z, work.z >> 16u) & vec4u(0xffffu)) + draw.first.xyxy;
  var edges = triangle.edges;
  if (byColumns) {
    pixels = pixels.yxwz;
    edges = Edges(edges.down, edges.across, edges.row, edges.column, edges.offset);
  }
  let outline = outlineOf(edges, pixels.xy);
  var first = pixels.y;
  loop {
    let start = f32(first - pixels.y);
    var rows = testRows(outline, start, 0u) | testRows(outline, start, 4u) | testRows(outline, start, 8u) | testRows(outline, start, 12u);
    rows |= testRows(outline, start, 16u) | testRows(outline, start, 20u) | testRows(outline, start, 24u) | testRows(outline, start, 28u);
    rows &= 0xffffffffu >> u32(31 - min(pixels.w - first, 31));
    loop {
      let row = first + i32(lowestBit(rows));
      let span = spanOf(edgeBoundsAt(edges, row));
      let columns = vec2i(max(span.x, pixels.x), min(span.y, pixels.z));
      if ((rows != 0u) & (columns.x <= columns.y)) {
        drawSpan(triangle, row, columns, byColumns);
      }
      continuing {
        rows &= rows - 1u;
        break if rows == 0u;
      }
    }
    continuing {
      first += 32;
      break if first > pixels.w;
    }
  }
}

fn finish() {
  closeStore();
}
