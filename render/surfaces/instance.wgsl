// The instances of a batch that may show, as `cull/instances.wgsl` has written them.

@group(0) @binding(4) var visibleInstances: texture_storage_2d<rgba32uint, read>;

// A row vector of stored coordinates times this is in eye space.
fn toEyeOf(instance: u32) -> mat3x4f {
  let first = instance * 4u;
  return mat3x4f(floatsOf(visibleInstances, first), floatsOf(visibleInstances, first + 1u), floatsOf(visibleInstances, first + 2u));
}
