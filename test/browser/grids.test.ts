// The viewer's controls that look inside a grid, used through real Chromium.
import { expect } from 'chai';
import { unstructuredGrid } from '../fields/grids.ts';
import { startCommand } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { CAMERA } from '../viewer/test-scene.ts';
import { launchChromium } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

/** A cube from -1 to 1 whose value is its height, from black at the back to white at the front. */
const SCENE = {
  camera: CAMERA,
  background: 'blue',
  legend: false,
  nodes: [{ model: 'cube.vtu', translate: [-1, -1, -1], array: 'height', colormap: ['black', 'white'], unlit: true }],
};
const MIDDLE = [0.1, 0.1, 0];
const grey = (share) => Array(3).fill(255 * share);

describe('a grid in the viewer', () => {
  let server, browser, viewer;
  before(async () => {
    const cube = unstructuredGrid('mixed', 2, { points: { height: ([, , z]) => z, width: ([x]) => 10 * x } });
    const folder = folderWith({ 'scene.json': SCENE, 'cube.vtu': cube });
    server = startCommand(['serve', 'scene.json', '--workers', '1'], { cwd: folder, env: { XDG_CACHE_HOME: folder } });
    browser = await launchChromium();
    await until(
      () => server,
      ({ stdout, child }) => stdout.endsWith('\n') || child.exitCode !== null,
    );
    viewer = await ViewerPage.open(browser, server.stdout.trim());
  });
  after(async () => {
    await browser?.close();
    server?.child.kill();
  });

  it('shows a slice, an isosurface and a threshold, and the value at a click', async () => {
    await viewer.sees(MIDDLE, grey(1));
    await viewer.press('cube.vtu');
    await viewer.control('Show').selectOption('slice');
    await viewer.sees(MIDDLE, grey(0.5));
    await viewer.control('Show').selectOption('isosurface');
    await viewer.control('Value').fill('0.5');
    await viewer.sees(MIDDLE, grey(0.25));
    await viewer.canvas.click({ position: await viewer.placeOf(MIDDLE) });
    expect(await viewer.control('Picked').textContent()).to.include('height0.5');

    await viewer.control('Show').selectOption('whole');
    await viewer.control('Threshold').check();
    await viewer.control('To').fill('1.2');
    await viewer.sees(MIDDLE, grey(0.5));
    expect(viewer.faults).to.deep.equal([]);
  });

  it('takes a threshold and an isosurface of an array that does not show, at typed values', async () => {
    await viewer.control('Threshold by').selectOption('width');
    await viewer.shows('To as a number', '20');
    await viewer.enter('To as a number', '10');
    await viewer.sees([0.5, 0, 1], [0, 0, 255]);
    await viewer.sees([-0.5, 0, 1], grey(1));
    await viewer.control('Threshold').uncheck();
    await viewer.control('Show').selectOption('isosurface');
    await viewer.control('Isosurface of').selectOption('width');
    await viewer.shows('Value as a number', '10');
    await viewer.enter('Value as a number', '19');
    await viewer.canvas.click({ position: await viewer.placeOf([0.9, 0, 0]) });
    await viewer
      .control('Picked')
      .getByText(/^0\.9, /)
      .waitFor();
  });
});
