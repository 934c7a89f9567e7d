// Editing, in both browsers. Each test starts from the same scene, which the server shares with the test.
import { expect } from 'chai';
import { launch, ROOT } from '../../library/index.ts';
import { startViewer } from '../../viewer/index.ts';
import { unstructuredGrid } from '../fields/grids.ts';
import { folderWith } from '../support/folder.ts';
import { CAMERA, writeTestScene } from '../viewer/test-scene.ts';
import { launchChromium, launchFirefox } from './browsers.ts';
import { until, ViewerPage } from './viewer-page.ts';

const [WHITE, BLACK, RED] = [
  [255, 255, 255],
  [0, 0, 0],
  [255, 0, 0],
];
const [MIDDLE, ON_CHOICE] = [
  [0.1, 0.1, 0],
  [-3, 0, 0],
];
const squareAt = (name, x) => `o ${name}\nv ${x} -1 1\nv ${x + 1} -1 1\nv ${x + 1} 1 1\nv ${x} 1 1\nf -4 -3 -2 -1\n`;
const FILES = {
  'dot.obj': 'v 0.1 0.1 1\np 1\n',
  'cube.vtu': unstructuredGrid('mixed', 2, {
    points: { height: ([, , z]) => z, place: (point) => point },
    cells: { layer: ([, , z]) => Math.floor(z) },
  }),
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
      scene.configure({ keyframes: null, clip: null, lighting: null, annotations: null });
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
      await viewer.press('Redo');
      await becomes(() => values().length, 5);
    });

    it('starts from a few points, keeps the editor in place at the first edit, and recolours it', async () => {
      const [editor, transfer] = [viewer.page.locator('.transfer'), () => find('cloud').state.transfer];
      const placeInPage = () => editor.evaluate(({ offsetTop }) => offsetTop);
      await viewer.row('cloud').click();
      await viewer.press('File’s own');
      await until(
        () => editor.locator('button').count(),
        (count) => count > 2 && count < 12,
      );
      const place = await placeInPage();
      await viewer.press('Ramp');
      await until(transfer, Boolean);
      expect(await placeInPage()).to.equal(place);
      await viewer.control('Colour map').selectOption('greys');
      await until(transfer, (points) => points.every(({ color: [red, , blue] }) => red === blue));
      expect(transfer().map(({ opacity }) => opacity)).to.deep.equal([0, 0.2, 0.4, 0.6, 0.8]);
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

    it('names and colours categories, and cuts one turned node open', async () => {
      const cube = { model: `${folder}/cube.vtu`, translate: [1, -1, 1], rotate: [0, 1, 0, 180], unlit: true };
      await scene.add({ name: 'cube', ...cube, array: 'layer' });
      await viewer.row('cube').click();
      await viewer.control('Categories').click();
      await viewer.enter('Name of 0', 'crust');
      await viewer.control('Colour of 0').fill('#ff00ff');
      await viewer.sees(MIDDLE, [255, 0, 255]);
      expect(find('cube').state.categories.map(({ name }) => name)).to.deep.equal(['crust', '1']);
      await viewer.control('Colour of 1').fill('#00ffff');
      await viewer.control('Cut this node open').click();
      await viewer.enter('Offset as a number', '-1.5');
      await viewer.sees(MIDDLE, RED);
      await viewer.press('Hide red');
      await viewer.sees(MIDDLE, [0, 255, 255]);
    });

    it("sets a point's size and radius", async () => {
      await scene.add({ name: 'dot', model: `${folder}/dot.obj`, color: 'white', unlit: true });
      const isDisc = (pixels) => (count) => Math.abs(count / (Math.PI * pixels ** 2) - 1) < 0.3;
      await viewer.row('dot').click();
      await viewer.control('Point size').fill('20');
      await viewer.counts(WHITE, isDisc(10));
      await viewer.enter('Radius', '0.5');
      const { height } = await viewer.canvas.boundingBox();
      await viewer.counts(WHITE, isDisc((0.5 * height) / 2 / 3));
    });

    it('adds and removes a text, axes and a scale bar', async () => {
      const annotations = () => scene.graph.settings.annotations;
      await viewer.press('Effects');
      await viewer.control('Axes').click();
      await viewer.enter('Units of length', 'mm');
      await viewer.control('Scale bar').click();
      await viewer.press('Add a text');
      await viewer.enter('Text 1', 'Run 7\\nStep {step}');
      await becomes(annotations, [
        { axes: true, units: 'mm' },
        { scaleBar: true, units: 'mm' },
        { text: 'Run 7\nStep {step}' },
      ]);
      await viewer.rested();
      for (const label of ['Axes', 'Remove text 1', 'Scale bar']) await viewer.control(label).click();
      await becomes(annotations, undefined);
    });

    it('selects a picked node past the first hundred', async () => {
      const children = Array.from({ length: 110 }, () => ({}));
      await scene.add({
        children: [
          ...children,
          { name: 'last', model: `${folder}/dot.obj`, color: 'white', unlit: true, pointSize: 9 },
        ],
      });
      await viewer.sees([0.1, 0.1, 1], WHITE);
      await viewer.canvas.click({ position: await viewer.placeOf([0.1, 0.1, 1]) });
      await viewer.page.locator('[aria-current=true]', { hasText: 'last' }).waitFor();
      await viewer.press('Show the selected nodes alone');
      await viewer.sees(ON_CHOICE, BLACK);
      expect(await viewer.control('Picked').count(), 'an edit outdates the pick').to.equal(0);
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
      await viewer.rested();
      expect((await scene.inspect(find('red').id)).lines, 'edges bring no controls for lines').to.equal(0);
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
