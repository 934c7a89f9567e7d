// A renderer for tests, on the CPU. Its sheets are squares of side 2, each at z = offset + slope × x.
export const bounds = ({ sheets, fog }) => {
  const heights = fog ? [-1, 1] : sheets.flatMap(({ offset, slope }) => [offset - slope, offset + slope]);
  return { min: [-1, -1, Math.min(...heights)], max: [1, 1, Math.max(...heights)] };
};

export const transparent = ({ sheets, fog }) => Boolean(fog) || sheets.some(({ color }) => color[3] < 1);

function forEachRay({ rect, rays }, visit) {
  const at = ({ corner, across, down }, x, y) => corner.map((value, k) => value + x * across[k] + y * down[k]);
  for (let pixel = 0; pixel < rect.width * rect.height; pixel++) {
    const [x, y] = [rect.x + (pixel % rect.width) + 0.5, rect.y + Math.floor(pixel / rect.width) + 0.5];
    visit(pixel, at(rays.origin, x, y), at(rays.direction, x, y));
  }
}

function imageOf({ offset, slope, color: [r, g, b, a] }, request) {
  const { rect } = request;
  const [depth, color] = [new Float32Array(rect.width * rect.height), new Float32Array(rect.width * rect.height * 4)];
  forEachRay(request, (pixel, origin, direction) => {
    const along = (offset + slope * origin[0] - origin[2]) / (direction[2] - slope * direction[0]);
    if ([0, 1].some((k) => Math.abs(origin[k] + along * direction[k]) > 1)) return;
    depth[pixel] = along;
    color.set([r * a, g * a, b * a, a], pixel * 4);
  });
  return { rect, depth, color };
}

/** White fog that fills the bounds, with this much extinction for each unit of length. */
async function fogOf(extinction, request) {
  const { rect, box } = request;
  const [opaque, color] = [await request.opaqueDepth(), new Float32Array(rect.width * rect.height * 4)];
  forEachRay(request, (pixel, origin, direction) => {
    const ends = [0, 1, 2].map((k) =>
      [Math.max(-1, box.min[k]), Math.min(1, box.max[k])].map((face) => (face - origin[k]) / direction[k]),
    );
    const near = Math.max(...ends.map((pair) => Math.min(...pair)));
    const far = Math.min(opaque[pixel], ...ends.map((pair) => Math.max(...pair)));
    color.fill(
      1 - Math.exp(-extinction * Math.max(0, far - near) * Math.hypot(...direction)),
      pixel * 4,
      pixel * 4 + 4,
    );
  });
  return { rect, color };
}

export const create = ({ device, options, compositor }) => ({
  async draw(request) {
    const { range, rect } = request;
    if (options.fault === 'throws') throw new Error('out of sheets');
    if (options.fault === 'misuses the device') device.createBuffer({ size: 4, usage: 0 });
    if (options.fault === 'returns nothing') return undefined;
    if (options.fog) return compositor.flatTile(await fogOf(options.fog, request));
    const own = options.sheets.filter((_, i, { length }) => i / length >= range[0] && i / length < range[1]);
    const images = own.map((sheet) => imageOf(sheet, request));
    if (transparent(options)) return compositor.mergeLayered(images.map(compositor.layeredTile), rect);
    return compositor.mergeOpaque(images.map(compositor.opaqueTile), rect);
  },
});
