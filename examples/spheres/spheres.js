// A renderer of one's own: a double helix of ray-traced spheres. Options: `count` and `opacity`.
import { readFile } from 'node:fs/promises';

/** The depth that the shader gives a pixel with no surface left is past this. */
const FAR = 1e29;
const RADIUS = 0.17;

export const bounds = { min: [-0.7, -1.2, -0.7], max: [0.7, 1.2, 0.7] };

export const transparent = ({ opacity = 1 } = {}) => opacity < 1;

/** A simulation would read its particles here, and only those of the range that it is asked for. */
function spheresIn([from, to], { count = 48, opacity = 1 } = {}) {
  const [first, end] = [Math.round(from * count), Math.round(to * count)];
  return Array.from({ length: end - first }, (_, offset) => {
    const [along, strand] = [(first + offset + 0.5) / count, (first + offset) % 2];
    const angle = 7 * along + Math.PI * strand;
    const color = strand ? [1, 0.35 + 0.45 * along, 0.15] : [0.15, 0.4 + 0.45 * along, 1];
    return { centre: [0.5 * Math.cos(angle), 2 * along - 1, 0.5 * Math.sin(angle)], color: [...color, opacity] };
  });
}

/** Whether a sphere may reach into a box of the world. Drawing too many does no harm. */
function touches([x, y, z], matrix, { min, max }) {
  return [0, 1, 2].every((axis) => {
    const centre = matrix[axis] * x + matrix[4 + axis] * y + matrix[8 + axis] * z + matrix[12 + axis];
    const reach = 1.01 * RADIUS * Math.hypot(matrix[axis], matrix[4 + axis], matrix[8 + axis]);
    return centre + reach >= min[axis] && centre - reach <= max[axis];
  });
}

function frameOf({ rays, rect, view }) {
  const vectors = [rays.origin, rays.direction].flatMap(({ corner, across, down }) => [corner, across, down]);
  return [...vectors.flatMap((vector) => [...vector, 0]), rect.x, rect.y, rect.width, rect.height, view.near, 0, 0, 0];
}

/** Each call of `next` finds every pixel's next surface, as images of depth and colour. */
function startTracing(device, pipeline, spheres, request) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const { width, height } = request.rect;
  const size = width * height * 4;
  const upload = (numbers, usage) => {
    const buffer = device.createBuffer({ size: numbers.length * 4, usage: usage | COPY_DST });
    device.queue.writeBuffer(buffer, 0, Float32Array.from(numbers));
    return buffer;
  };
  const images = [0, 1, 2].map(() => device.createBuffer({ size, usage: STORAGE | COPY_SRC }));
  const records = spheres.flatMap(({ centre, color }) => [...centre, RADIUS, ...color]);
  const buffers = [upload(frameOf(request), UNIFORM), upload(records, STORAGE), ...images];
  const readback = device.createBuffer({ size: size * 2, usage: MAP_READ | COPY_DST });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  async function next() {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(width / 8), Math.ceil(height / 8));
    pass.end();
    encoder.copyBufferToBuffer(images[0], 0, readback, 0, size);
    encoder.copyBufferToBuffer(images[1], 0, readback, size, size);
    device.queue.submit([encoder.finish()]);
    await readback.mapAsync(GPUMapMode.READ);
    const bytes = readback.getMappedRange().slice(0);
    readback.unmap();
    return {
      rect: request.rect,
      depth: new Float32Array(bytes, 0, size / 4),
      color: new Uint8Array(bytes, size),
      far: FAR,
    };
  }
  return { next, stop: () => [...buffers, readback].forEach((buffer) => buffer.destroy()) };
}

export async function create({ device, options, compositor }) {
  const code = await readFile(new URL('spheres.wgsl', import.meta.url), 'utf8');
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });

  async function layersOf(tracing, rect) {
    const layers = [];
    do layers.push(compositor.layeredTile(await tracing.next()));
    while (layers.at(-1).runs.length > 0);
    return compositor.mergeLayered(layers, rect);
  }

  return {
    async draw(request) {
      const { range, box, matrix, rect } = request;
      const spheres = spheresIn(range, options).filter(({ centre }) => touches(centre, matrix, box));
      if (spheres.length === 0) return compositor.emptyTile('opaque', rect);
      const tracing = startTracing(device, pipeline, spheres, request);
      try {
        return transparent(options) ? await layersOf(tracing, rect) : compositor.opaqueTile(await tracing.next());
      } finally {
        tracing.stop();
      }
    },
  };
}
