import { expect } from 'chai';
import { launch } from '../../library/index.ts';
import { startViewer } from '../../viewer/index.ts';
import { folderWith } from '../support/folder.ts';
import { differingPixels } from '../support/pictures.ts';
import { launchChromium } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

describe('a viewer that opens on an empty scene', () => {
  let cluster, server, browser;

  before(async () => {
    [cluster, browser] = await Promise.all([launch([], { workers: 1, cacheFolder: folderWith({}) }), launchChromium()]);
    server = await startViewer(cluster);
  });
  after(() => Promise.all([browser?.close(), server?.close(), cluster?.close()]));

  it('frames the first thing that arrives, however far away', async () => {
    const viewer = await ViewerPage.open(browser, server.url);
    const empty = await viewer.picture();
    await cluster.scene.addMesh({ positions: Float32Array.of(900, 0, 0, 901, 0, 0, 900, 1, 0) });
    const countChanged = async () => differingPixels(await viewer.picture(), empty).length;
    expect(await until(countChanged, (count) => count > 0)).to.be.above(1000);
  });
});
