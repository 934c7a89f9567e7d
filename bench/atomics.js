// What keeping four million opaque fragments costs with the renderer's lists, and with 64-bit atomics if the GPU has them.
// Usage: node bench/atomics.js
import { readFileSync } from 'node:fs';
import { openGpu } from '#dist/render/gpu/open.js';

const FRAGMENTS = 1 << 22;
const REPEATS = 20;
const { device, name } = await openGpu();
const shader = (file) => readFileSync(new URL(`${file}.wgsl`, import.meta.url), 'utf8');

async function millisecondsOf(file, sizes) {
  const module = device.createShaderModule({ code: shader(file) + shader('atomics') });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST;
  const entries = sizes.map((size, binding) => ({ binding, resource: device.createBuffer({ size, usage }) }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const run = async () => {
    const encoder = device.createCommandEncoder();
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      for (const { resource } of entries.slice(0, 2)) encoder.clearBuffer(resource);
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.dispatchWorkgroups(FRAGMENTS / 16 / 64);
      pass.end();
    }
    const startMs = performance.now();
    device.queue.submit([encoder.finish()]);
    await device.queue.onSubmittedWorkDone();
    return (performance.now() - startMs) / REPEATS;
  };
  return Math.min(await run(), await run(), await run()).toFixed(3);
}

const pixelBytes = 1920 * 1080 * 8;
console.log(name);
console.log(`lists: ${await millisecondsOf('atomics-lists', [pixelBytes, 4, 16 * (FRAGMENTS + 1)])} ms`);
const hasWide = device.features.has('atomic-vec2u-min-max');
console.log(
  `64-bit atomics: ${hasWide ? `${await millisecondsOf('atomics-wide', [pixelBytes])} ms` : 'not on this GPU'}`,
);
