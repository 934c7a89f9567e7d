// Takes each instance of the batch to eye space, and queues the pages of those that may show.
// `surfaces/gpu-scene.ts` describes the tables of the scene.

// Whether this is a view from a light, for which a single-sided face counts from behind too.
override DEPTH_ONLY: bool;

@group(0) @binding(20) var instances: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(21) var pageGroups: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(22) var visibleInstances: texture_storage_2d<rgba32uint, write>;
// Each has its instance, its page, the page's number in scene order, and its material << 1 | whether it is early.
@group(0) @binding(23) var pageCandidates: texture_storage_2d<rgba32uint, write>;

fn itemCount() -> u32 {
  return batch.instanceCount;
}

// The eye is subtracted in two floats, so that a scene may lie far from the origin.
fn transformToEye(toWorld: mat3x4f, shiftLow: vec3f) -> mat3x4f {
  let columns = transpose(toWorld);
  let shift = pinned(columns[3] - draw.eyeHigh) + pinned(shiftLow - draw.eyeLow);
  let scaled = mat4x3f(columns[0], columns[1], columns[2], shift) * draw.inverseUnit;
  return transpose(transpose(draw.toWorld) * scaled);
}

fn frontSignOf(toEye: mat3x4f, style: Style) -> f32 {
  let axes = linearPart(toEye);
  let scale = 1.0 / max(largestOf(reachOf(axes)), 1e-37);
  let sign = -sign(determinant(axes * scale)) * sign(draw.focal.x) * sign(draw.focal.y);
  return select(0.0, sign, !DEPTH_ONLY && has(style, SINGLE_SIDED));
}

fn process(item: u32) {
  let first = (batch.firstInstance + item * batch.instanceStep) * INSTANCE_ENTRIES;
  let shiftAndPlace = entryOf(instances, first + 3u);
  let links = entryOf(instances, first + 4u);
  let toWorld = mat3x4f(floatsOf(instances, first), floatsOf(instances, first + 1u), floatsOf(instances, first + 2u));
  let toEye = transformToEye(toWorld, bitcast<vec3f>(shiftAndPlace.xyz));
  let group = links.x * GROUP_ENTRIES;
  let least = entryOf(pageGroups, group);
  let greatest = entryOf(pageGroups, group + 1u);
  let style = styleAt(links.y);
  let box = orientedBox(toEye, bitcast<vec3f>(least.xyz), bitcast<vec3f>(greatest.xyz));
  let visibility = testBox(box, style, meetsShare(box, style) & !(DEPTH_ONLY && has(style, CASTS_NO_SHADOW)), batch.phase != SINGLE);
  if (!visibility.isKept) {
    return;
  }

  textureStore(visibleInstances, texelOf(item * 4u), bitcast<vec4u>(toEye[0]));
  textureStore(visibleInstances, texelOf(item * 4u + 1u), bitcast<vec4u>(toEye[1]));
  textureStore(visibleInstances, texelOf(item * 4u + 2u), bitcast<vec4u>(toEye[2]));
  let order = vec4u(shiftAndPlace.w, links.w, entryOf(pageGroups, group + 2u).x, bitcast<u32>(frontSignOf(toEye, style)));
  textureStore(visibleInstances, texelOf(item * 4u + 3u), order);

  let start = reserve(PAGE_CANDIDATES, greatest.w);
  var page = 0u;
  loop {
    if (start + page < capacityOf(PAGE_CANDIDATES)) {
      let entry = vec4u(item, least.w + page, links.z + page, (links.y << 1u) | u32(visibility.isEarly));
      textureStore(pageCandidates, texelOf(start + page), entry);
    }
    continuing {
      page++;
      break if page >= greatest.w;
    }
  }
}
