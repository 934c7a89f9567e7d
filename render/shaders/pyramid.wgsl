// A depth pyramid holds the least nearness of square cells, 4 pixels a side in level 0 and 4 times that in each next.

const PYRAMID_LEVELS = 3u;

struct Level {
  start: u32,
  width: u32,
  height: u32,
  unused: u32,
}
