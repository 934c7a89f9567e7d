// Times the tile operations on two workers' pictures, beside a plain copy of the same bytes in the same run.
// Usage: node bench/composite.js [WIDTHxHEIGHT]
import * as compositor from '#dist/compositor/index.js';

const [width, height] = (process.argv[2] ?? '1920x1080').split('x').map(Number);
const rect = { x: 0, y: 0, width, height };
const REPEATS = 41;

const noise = (x, y, worker) =>
  (Math.imul(Math.imul(x, 73856093) ^ Math.imul(y + worker * 7919, 19349663), 668265263) >>> 8) / 2 ** 24;

const COVERAGES = {
  dense: () => true,
  'a quarter, in one blob': (x, y, worker) =>
    Math.hypot(x / width - 0.4 - 0.2 * worker, y / height - 0.5) < Math.sqrt(0.25 / Math.PI),
  'a quarter, in runs of 8': (x, y, worker) => noise(x >> 3, y, worker) < 0.25,
};

/** Which worker is nearer changes from pixel to pixel at random. */
function imageOf(covers, worker) {
  const [color, depth] = [new Uint8Array(width * height * 4), new Float32Array(width * height)];
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (!covers(x, y, worker)) continue;
      depth[pixel] = 1 + noise(x, y, worker + 2);
      color.set([x & 127, y & 127, worker * 127, 128], pixel * 4);
    }
  }
  return { rect, color, depth, place: worker };
}

function medianMs(work) {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return times.toSorted((a, b) => a - b)[REPEATS >> 1];
}

/** The copy goes to memory that is already mapped, while an operation also pays for making its result. */
function rowOf(operation, coverage, tiles, work) {
  const planes = tiles.flatMap(compositor.planesOf);
  const copies = planes.map((plane) => plane.slice());
  const copyMs = medianMs(() => planes.forEach((plane, index) => copies[index].set(plane)));
  const ms = medianMs(() => work(tiles, rect));
  const megabytes = planes.reduce((sum, plane) => sum + plane.length, 0) / 1e6;
  const rounded = (value) => Number(value.toFixed(2));
  return {
    operation,
    coverage,
    'MB read': rounded(megabytes),
    ms: rounded(ms),
    'copy ms': rounded(copyMs),
    'x copy': rounded(ms / copyMs),
  };
}

const rows = Object.entries(COVERAGES).flatMap(([coverage, covers]) => {
  const images = [0, 1].map((worker) => imageOf(covers, worker));
  const [opaque, flat] = [images.map(compositor.opaqueTile), images.map(compositor.flatTile)];
  const present = (tiles) => compositor.toPicture(tiles, rect, [0.1, 0.1, 0.1, 1]);
  return [
    rowOf('merge', coverage, opaque, compositor.mergeOpaque),
    rowOf('blend', coverage, flat, compositor.blend),
    rowOf('present', coverage, [opaque[0], flat[1]], present),
    rowOf('merge layers', coverage, images.map(compositor.layeredTile), compositor.mergeLayered),
  ];
});
console.log(`Two tiles of ${width}x${height}, median of ${REPEATS}`);
console.table(rows.toSorted((a, b) => a.operation.localeCompare(b.operation)));
