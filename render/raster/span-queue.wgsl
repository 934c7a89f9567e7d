// The queue of rectangles that `spans.wgsl` or `mark-spans.wgsl` draws, one thread each.

// Each has a primitive, the first and the last pixel as x | y << 16 in the region, and whether to scan it by columns.
@group(0) @binding(13) var spans: texture_storage_2d<rgba32uint, write>;

fn writeSpans(index: u32, primitive: u32, pixels: vec4i, byColumns: bool) {
  let local = vec4u(pixels - draw.first.xyxy);
  if (index < capacityOf(SPANS)) {
    textureStore(spans, texelOf(index), vec4u(primitive, local.xz | (local.yw << vec2u(16u)), u32(byColumns)));
  }
}

// Queues a rectangle in bands of `thickness` rows, or columns.
fn queueBands(primitive: u32, pixels: vec4i, byColumns: bool, thickness: i32) {
  let turned = select(pixels, pixels.yxwz, byColumns);
  var index = reserve(SPANS, u32((turned.w - turned.y) / thickness + 1));
  var first = turned.y;
  loop {
    let band = vec4i(turned.x, first, turned.z, min(first + thickness - 1, turned.w));
    writeSpans(index, primitive, select(band, band.yxwz, byColumns), byColumns);
    continuing {
      index++;
      first += thickness;
      break if first > turned.w;
    }
  }
}
