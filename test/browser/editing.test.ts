// Editing, in both browsers. Each test starts from the same scene, which the server shares with the test.
import { expect } from 'chai';
import { launch, ROOT } from '../../library/index.ts';
import { startViewer } from '../../viewer/index.ts';
import { unstructuredGrid } from '../fields/grids.ts';
import { folderWith } from '../support/folder.ts';
import { CAMERA, writeTestScene } from '../viewer/test-scene.ts';
import { launchChromium, launchFirefox } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

const [BLACK, RED] = [
  [0, 0, 0],
  [255, 0, 0],
];
const [MIDDLE, ON_CHOICE] = [
  [0.1, 0.1, 0],
  [-3, 0, 0],
];
const squareAt = (name, x) => `o ${name}\nv ${x} -1 1\nv ${x + 1} -1 1\nv ${x + 1} 1 1\nv ${x} 1 1\nf -4 -3 -2 -1\n`;
const FILES = {
  'cube.vtu': unstructuredGrid('mixed', 2, { points: { height: ([, , z]) => z, place: (point) => point } }),
  'fence.obj': Array.from({ length: 120 }, (_, index) => squareAt(`post ${index}`, index - 110)).join(''),
};

for (const [name, launchBrowser] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  describe(`editing in ${name}`, () => {
    let files, folder, cluster, scene, server, browser, viewer;
    const find = (wanted) => scene.graph.subtree().find(({ state }) => state.name === wanted);
    const becomes = (look, wanted) => until(look, (seen) => JSON.stringify(seen) === JSON.stringify(wanted));

    before(async () => {
      [files, folder] = [writeTestScene(), folderWith(FILES)];
      [cluster, browser] = await Promise.all([
        launch(files.path, { workers: 1, cacheFolder: files.cacheFolder }),
        launchBrowser(),
      ]);
      [scene, server] = [cluster.scene, await startViewer(cluster)];
      viewer = await ViewerPage.open(browser, server.url);
      viewer.page.on('dialog', (dialog) => dialog.accept());
    });

    afterEach(async () => {
      expect(viewer.faults).to.deep.equal([]);
      for (const id of scene.graph.node(ROOT).children) scene.remove(id);
      scene.configure({ keyframes: null, clip: null, lighting: null });
      await scene.open(files.path);
      await viewer.press('Scene');
    });

    after(() => Promise.all([browser?.close(), server?.close(), cluster?.close()]));

    it('gives a typed value to the transfer point that it was typed for, and undoes a preset', async () => {
      const values = () => find('cloud').state.transfer.map(({ value }) => value);
      await viewer.row('cloud').click();
      await viewer.control('Value').fill('40');
      await viewer.page.getByRole('button', { name: /^Point at 250/ }).click();
      await becomes(values, [40, 250]);
      await viewer.press('Band');
      await becomes(() => values().length, 5);
      await viewer.page.keyboard.press('Control+z');
      await becomes(values, [40, 250]);
    });

    it('changes no point when there is no room for another', async () => {
      scene.set(find('cloud').id, {
        transfer: Array.from({ length: 256 }, (_, value) => ({ value, color: 'red', opacity: 0 })),
      });
      const { version } = scene.graph;
      await viewer.row('cloud').click();
      await viewer.drag(viewer.page.locator('.transfer'), [5, 5]);
      await viewer.notice('adds no points');
      expect(scene.graph.version).to.equal(version);
    });

    it('keeps a keyframe whose frame is typed for another, and starts a new path at 0', async () => {
      const frames = () => scene.graph.settings.keyframes?.map(({ frame }) => frame);
      scene.remove(find('cloud').id);
      await viewer.press('View');
      for (let count = 0; count < 2; count++) await viewer.press('Add this view as a keyframe');
      await viewer.enter('Frame of keyframe 2', '0');
      await viewer.notice('already has a keyframe');
      expect(frames()).to.deep.equal([0, 30]);
      for (const number of [2, 1]) await viewer.press(`Remove keyframe ${number}`);
      await viewer.press('Add this view as a keyframe');
      await becomes(frames, [0]);
    });

    it('moves a node into a switch and out without moving it, and brings back a deleted group', async () => {
      await viewer.control('Parent').selectOption({ label: 'choice' });
      await becomes(() => find('red').state.translate, [3, 0, 0]);
      await viewer.shows('Name', 'red');
      await viewer.control('Parent').selectOption({ label: 'Scene' });
      await viewer.sees(MIDDLE, RED);
      await viewer.row('choice').click();
      await viewer.press('Delete the node');
      await viewer.sees(ON_CHOICE, BLACK);
      await viewer.press('Undo');
      await viewer.sees(ON_CHOICE, [0, 255, 0]);
    });

    it('locks a node while its name is typed, and explains a wrong value in plain words', async () => {
      const other = await ViewerPage.open(browser, server.url);
      await viewer.control('Name').fill('scarlet');
      await until(() => other.control('Name').isDisabled(), Boolean);
      await viewer.control('Name').press('Enter');
      await other.shows('Name', 'scarlet');
      await other.enter('Position x', '1e40');
      await other.notice('The position must be at most');
      await other.page.close();
    });

    it("chooses a surface's array, component and range, and then one colour", async () => {
      await scene.add({
        name: 'cube',
        model: `${folder}/cube.vtu`,
        translate: [-1, -1, -1],
        colormap: ['black', 'white'],
        unlit: true,
      });
      scene.configure({ legend: false });
      await viewer.row('cube').click();
      await viewer.control('Array').selectOption('place');
      await viewer.control('Component').selectOption('z');
      await viewer.shows('Range to', '2');
      await viewer.enter('Range to', '4');
      await viewer.sees(MIDDLE, [128, 128, 128]);
      await viewer.control('Colour').fill('#ff0000');
      await viewer.sees(MIDDLE, RED);
    });

    it('finds a picked part past the first hundred, searches parts, and shows some alone', async () => {
      const [post110, post111] = [
        [0.5, 0, 1],
        [1.5, 0, 1],
      ];
      for (const id of scene.graph.node(ROOT).children) scene.remove(id);
      await scene.add({ model: `${folder}/fence.obj`, color: 'red', unlit: true });
      await viewer.sees(post111, RED);
      await viewer.canvas.click({ position: await viewer.placeOf(post110) });
      await viewer.page.locator('[aria-current=true]', { hasText: 'post 110' }).waitFor();
      await viewer.press('Show the selected parts alone');
      await viewer.sees(post111, BLACK);
      await viewer.sees(post110, RED);
      await viewer.control('Search the parts').fill('POST 11');
      await viewer.press('Select 11');
      await viewer.control('Show the selected parts').click();
      await viewer.sees(post111, RED);
    });

    it('sets scale, rotation, edges, shadows and the legend', async () => {
      await viewer.row('red').click();
      await viewer.enter('Scale', '2');
      await viewer.enter('Rotation in degrees', '30');
      await viewer.control('Edges').selectOption('feature');
      await becomes(
        () => ['scale', 'rotate', 'edges'].map((key) => find('red').state[key]),
        [2, [0, 1, 0, 30], 'feature'],
      );
      scene.configure({ legend: null });
      await viewer.press('Effects');
      await viewer.enter('Title of the legend', 'Density');
      await viewer.control('Shadows').click();
      await becomes(
        () => [scene.graph.settings.legend, scene.graph.settings.lighting],
        [{ title: 'Density' }, { shadows: true }],
      );
      await viewer.rested();
    });

    it('edits several nodes at once, and slides the clipping plane by its handle', async () => {
      await viewer.row('red').click();
      await viewer.row('choice').click({ modifiers: ['ControlOrMeta'] });
      await viewer.control('2 nodes').getByLabel('Opacity').fill('0.5');
      await becomes(() => ['red', 'choice'].map((node) => find(node).state.opacity), [0.5, 0.5]);

      scene.configure({ camera: CAMERA, clip: { normal: [1, 0, 0], offset: 0 } });
      await viewer.press('Effects');
      await viewer.drag(viewer.control('Slide the clipping plane'), [-40, 0]);
      await until(
        () => scene.graph.settings.clip.offset,
        (offset) => offset < -0.8,
      );
      await viewer.press('Undo');
      await becomes(() => scene.graph.settings.clip.offset, 0);
    });
  });
}
