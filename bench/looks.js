// What spheres cost beside the same points, and shadows with ambient occlusion beside plain lighting, on an orbit.
// Usage: node bench/looks.js [SCALE]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launch } from '#dist/library/index.js';
import { writeWorkload } from './workloads.js';

const scale = Number(process.argv[2] ?? 1);
const [WARM_FRAMES, FRAMES] = [3, 10];

async function msPerFrame(cluster) {
  let startMs = 0;
  for (let frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
    if (frame === WARM_FRAMES) startMs = performance.now();
    await cluster.render({ frame, orbit: 3 });
  }
  return (performance.now() - startMs) / FRAMES;
}

async function compare(name, path, change) {
  const cluster = await launch(path, { workers: 1 });
  try {
    const before = await msPerFrame(cluster);
    change(cluster.scene);
    const after = await msPerFrame(cluster);
    console.log(`${name}: ${before.toFixed(1)} ms, then ${after.toFixed(1)} ms (${(after / before).toFixed(2)} times)`);
  } finally {
    await cluster.close();
  }
}

/** Points that fill the unit cube evenly. */
function writeCloud(path, count) {
  const steps = [0.8191725134, 0.6710436067, 0.5497004779];
  const positions = new Float32Array(3 * count).map((_, at) => (Math.floor(at / 3) * steps[at % 3]) % 1);
  const properties = ['x', 'y', 'z'].map((name) => `property float ${name}\n`).join('');
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${count}\n${properties}end_header\n`;
  writeFileSync(path, Buffer.concat([Buffer.from(header), Buffer.from(positions.buffer)]));
  return path;
}

const folder = mkdtempSync(join(tmpdir(), 'sortlast-looks-'));
try {
  const cloud = writeCloud(join(folder, 'cloud.ply'), Math.round(1e7 * scale));
  // They are about as wide as the points, 3 pixels.
  await compare('points, then spheres', cloud, (scene) => scene.set('root', { radius: 0.0035 }));
  await compare('opaque, then with shadows and occlusion', writeWorkload(folder, 'opaque', { scale }), (scene) =>
    scene.configure({ lighting: { shadows: true, occlusion: true } }),
  );
} finally {
  rmSync(folder, { recursive: true });
}
