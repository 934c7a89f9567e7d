// Appends to a flat log of fragments that are still to be shaded; `shade/surface.wgsl` reads it.

// A thread reserves this many entries at a time. On a CPU, one at a time would have all cores contend for the count.
override LOG_BLOCK: u32;

@group(0) @binding(10) var log: texture_storage_2d<rgba32uint, write>;

var<private> nextInLog: u32;

fn appendEntry(entry: vec4u) {
  if (nextInLog % LOG_BLOCK == 0u) {
    nextInLog = reserve(LOG_QUEUE, LOG_BLOCK);
  }
  if (nextInLog < capacityOf(LOG_QUEUE)) {
    textureStore(log, texelOf(nextInLog), entry);
  }
  nextInLog++;
}

fn appendFragment(pixel: vec2i, key: u32, id: u32, place: u32, isTie: bool) {
  let local = vec2u(pixel - draw.first);
  appendEntry(vec4u(local.x | (local.y << 16u) | (u32(isTie) << 31u), key, id, place));
}

// Fills the rest of the last block with empty entries.
fn closeLog() {
  while (nextInLog % LOG_BLOCK != 0u) {
    appendEntry(vec4u(0u));
  }
}
