// The time from a key press in the viewer to its picture on the canvas, in real Chromium on this machine.
// Usage: node bench/latency.js [--workload opaque] [--scale 1] [--workers N] [--fps N] [--size 1280x720] [--presses 30]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launch } from '#dist/library/index.js';
import { startViewer } from '#dist/viewer/index.js';
import { launchChromium } from '../test/browser/browsers.ts';
import { writeWorkload } from './workloads.js';

const WARM_UP_PRESSES = 5;

const { values } = parseArgs({
  options: {
    workload: { type: 'string', default: 'opaque' },
    scale: { type: 'string', default: '1' },
    workers: { type: 'string' },
    fps: { type: 'string' },
    size: { type: 'string', default: '1280x720' },
    presses: { type: 'string', default: '30' },
  },
});

/** Runs in the page. `window.timing` resolves once the frames of the last key press have been painted. */
function watchPage() {
  let [news, onPaint] = [];
  const { parse } = JSON;
  JSON.parse = (text) => (news = parse(text));
  const { prototype } = ImageBitmapRenderingContext;
  const paint = Reflect.get(prototype, 'transferFromImageBitmap');
  prototype.transferFromImageBitmap = function (bitmap) {
    paint.call(this, bitmap);
    onPaint?.();
  };
  addEventListener('keydown', ({ timeStamp }) => {
    let preview;
    window.timing = new Promise((resolve) => {
      onPaint = () => {
        const ms = performance.now() - timeStamp;
        if (preview) resolve({ ...preview, exactMs: ms });
        else preview = { pictureMs: ms, frameMs: news.drawMs };
      };
    });
  });
}

async function measure(browser, url) {
  const [width, height] = values.size.split('x').map(Number);
  const page = await browser.newPage({ viewport: { width, height } });
  page.setDefaultTimeout(0);
  await page.addInitScript(watchPage);
  await page.goto(url);
  const box = await page.locator('canvas').boundingBox();
  await page.setViewportSize({ width: 2 * width - box.width, height: 2 * height - box.height });
  await page.locator(`canvas[width="${width}"]`).waitFor();
  const timings = [];
  for (let press = 0; press < WARM_UP_PRESSES + Number(values.presses); press++) {
    await page.getByText('Exact', { exact: true }).waitFor();
    await page.keyboard.press('ArrowLeft');
    timings.push(await page.evaluate(() => window.timing));
  }
  return timings.slice(WARM_UP_PRESSES);
}

function summarise(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => Number(sorted[Math.floor(share * (sorted.length - 1))].toFixed(1));
  return { 'median ms': at(0.5), '90% ms': at(0.9) };
}

const folder = mkdtempSync(join(tmpdir(), 'sortlast-latency-'));
const cleanUps = [() => rmSync(folder, { recursive: true })];
try {
  const scene = writeWorkload(folder, values.workload, { scale: Number(values.scale) });
  const [workers, fps] = [values.workers, values.fps].map((text) => text && Number(text));
  const cluster = await launch(scene, { workers, fps, cacheFolder: join(folder, 'cache') });
  cleanUps.push(() => cluster.close());
  const viewer = await startViewer(cluster);
  cleanUps.push(() => viewer.close());
  const browser = await launchChromium();
  cleanUps.push(() => browser.close());

  const timings = await measure(browser, viewer.url);
  const crew = cluster.stats().workers;
  console.log(`${values.workload} at scale ${values.scale}, ${values.size}, ${crew.length} × ${crew[0].adapter}`);
  console.table({
    'input to picture': summarise(timings.map(({ pictureMs }) => pictureMs)),
    'of which the frame': summarise(timings.map(({ frameMs }) => frameMs)),
    'the rest (aim: 30)': summarise(timings.map(({ pictureMs, frameMs }) => pictureMs - frameMs)),
    'input to exact picture': summarise(timings.map(({ exactMs }) => exactMs)),
  });
} finally {
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
}
