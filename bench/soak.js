// Draws a long film on two workers, with an edit before every frame, and shows each process's memory along the way.
// Usage: node bench/soak.js [FRAMES]     Default: 5000.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { peakRssMb as ownPeakMb } from '#dist/common/peak-memory.js';
import { launch, ROOT } from '#dist/library/index.js';
import { writeWorkload } from './workloads.js';

const ROWS = 10;
const frameCount = Number(process.argv[2] ?? 5000);
const folder = mkdtempSync(join(tmpdir(), 'soak-'));
const cluster = await launch(writeWorkload(folder, 'glass', { scale: 0.01 }), {
  workers: 2,
  cacheFolder: join(folder, 'cache'),
});

/** Peaks, which never fall, so any leak shows as a column that keeps rising. */
function peaksMb() {
  const workers = cluster.stats().workers.map(({ name, peakRssMb }) => [name, Math.round(peakRssMb)]);
  return { coordinator: Math.round(ownPeakMb()), ...Object.fromEntries(workers) };
}

try {
  const rows = {};
  let drawn = 0;
  for await (const _ of cluster.frames({ count: frameCount, size: [320, 200] })) {
    cluster.scene.set(ROOT, { rotate: [1, 2, 0, ++drawn] });
    if (drawn % Math.ceil(frameCount / ROWS) === 0) rows[`frame ${drawn}`] = peaksMb();
  }
  console.log('Peak resident memory in MB');
  console.table(rows);
} finally {
  await cluster.close();
  rmSync(folder, { recursive: true, force: true });
}
