// The server under a config: its layouts, equalizers and walls.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { launch, parseConfig } from '../../library/index.ts';
import { PlannerChoice } from '../../library/planning.ts';
import { startViewer } from '../../viewer/index.ts';
import { configText, destination, source } from '../compounds/configs.ts';
import { expectSamePicture, pixelAt, readPicture } from '../support/pictures.ts';
import { connect, viewMessage, VIEWPOINT } from './client.ts';
import { WALL_CONFIG, writeTestScene } from './test-scene.ts';

describe("the viewer's server with a config", () => {
  let files;
  before(() => (files = writeTestScene()));

  async function withConfig(text, use) {
    const config = join(files.folder, 'config.eqc');
    await writeFile(config, text);
    const configured = await launch(files.path, { config, local: true, cacheFolder: files.cacheFolder });
    const other = await startViewer(configured);
    await use(configured, other).finally(() => Promise.all([other.close(), configured.close()]));
  }

  it('calls a picture exact only at full resolution, under a DFR equalizer', () =>
    withConfig(
      configText(destination(source(1, 'DFR_equalizer { framerate 100000 damping 1 }')), { pipes: 2 }),
      async (configured, { url }) => {
        const viewpoint = { ...VIEWPOINT, size: [300, 260] };
        const first = await configured.render(viewpoint);
        while (!(await configured.render(viewpoint)).plan.resampled);
        const client = await connect(url);
        client.send(viewMessage(1, { viewpoint }));
        const { picture } = await client.next('frame', ({ exact }) => exact);
        await expectSamePicture(await readPicture(picture), first, { levels: 5 });
      },
    ));

  it("sends a wall's display its own pixels, for the head that a program gives", () =>
    withConfig(WALL_CONFIG, async (configured, { displays, steer }) => {
      // From 6 to the left, the blue square, which lies behind the wall, moves to the left and behind the red one.
      const head = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -6, 0, 0, 1];
      const [centred, tracked] = await Promise.all([configured.render(), configured.render({ head })]);
      const colorsOf = (frame) => [85, 95].map((x) => pixelAt(frame, x, 35).slice(0, 3).join());
      expect([colorsOf(centred), colorsOf(tracked)]).to.deep.equal([
        ['255,0,0', '0,0,255'],
        ['255,0,0', '0,0,0'],
      ]);

      steer({ head });
      const display = await connect(displays[3].url);
      await display.next('wallFrame');
      display.send({ type: 'ready', frame: 1 });
      const { picture } = await display.next('wallFrame');
      await expectSamePicture(await readPicture(picture), tracked.crop(displays[3].name));
      expect(display.unread.map(({ type }) => type))
        .to.include('swap')
        .and.not.include('snapshot');
    }));

  it('refuses a layout whose workers are all lost', () => {
    const [left, right] = ['viewport [ 0 0 .5 1 ]', 'viewport [ .5 0 .5 1 ]'];
    const display = `layout { name "a" view { ${left} } } layout { name "b" view { ${right} } }
      canvas { layout 0 layout 1 segment { channel "c0" ${left} } segment { channel "c1" ${right} } }`;
    const compounds = 'compound { channel ( segment 0 layout "a" ) } compound { channel ( segment 1 layout "b" ) }';
    const config = parseConfig(configText(compounds, { pipes: 2, display }), 'test.eqc');
    const planning = new PlannerChoice({ config }, { layout: 'a' });
    const workers = ['ready', 'lost'].map((state, number) => ({ number, state }));
    expect(() => planning.choose({ layout: 'b' }, workers)).to.throw('all of its workers are lost');
    expect(planning.setup.layout).to.equal('a');
  });
});
