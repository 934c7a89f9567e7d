// Compounds on real workers. One config holds them all as layouts, so that one cluster serves every test.
import { join } from 'node:path';
import { expect } from 'chai';
import { launch } from '../../library/index.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, quad, torus } from '../support/models.ts';
import { differingPixels, expectSamePicture } from '../support/pictures.ts';
import { configText, destination, DIRECT_SEND, divided, gathered, source } from './configs.ts';

const SIZE = [97, 61];
const camera = { position: [0.5, 1.5, 3], target: [0.5, 0, 0], up: [0, 1, 0], fov: 45 };
const THIRDS = [0, 1, 2];

/** Each of these must give the picture of one channel. */
const PLAIN = {
  ranges: divided(['range [ 0 .2 ]', 'range [ .7 1 ]', 'range [ .2 .7 ]']),
  'direct send': DIRECT_SEND,
  'balanced screen parts': divided(['', '', ''], 'load_equalizer {}'),
  'interleaved pixels of ranges': destination(
    `compound { range [ 0 .5 ] } compound { range [ .5 1 ] ${source(1, 'pixel [ 0 0 2 1 ]')} ${source(2, 'pixel [ 1 0 2 1 ]')} }`,
  ),
  'a tile queue': divided(['', '', ''], 'tile_equalizer { size [ 16 16 ] }'),
  'a chunk queue': divided(['', '', ''], 'tile_equalizer { size .1 }'),
  'frames in turn': gathered(THIRDS.map((phase) => `period 3 phase ${phase}`)),
};
const LAYOUTS = {
  ...PLAIN,
  one: destination(''),
  samples: gathered(THIRDS.map((index) => `subpixel [ ${index} 3 ]`)),
  zoom: destination(source(1, 'zoom [ 2 2 ]')),
  'zoomed ranges': gathered(['range [ 0 .5 ] zoom [ 2 2 ]', 'range [ .5 1 ] zoom [ 2 2 ]']),
  'left eye': destination('eye [ LEFT ] attributes { stereo_mode PASSIVE }'),
  'right eye': destination('eye [ RIGHT ] attributes { stereo_mode PASSIVE }'),
  'both eyes': divided(['eye [ LEFT ]', 'eye [ RIGHT ]']),
};

function config() {
  const names = Object.keys(LAYOUTS);
  const layouts = names
    .map((name) => `layout { name "${name}" view { ${name.includes('eye') ? 'mode STEREO' : ''} } }`)
    .join(' ');
  const canvas = `canvas { ${names.map((_, index) => `layout ${index}`).join(' ')} segment { channel "c0" } }`;
  const compounds = names.map((name) => LAYOUTS[name].replace('( view 0 )', `( layout "${name}" )`));
  return configText(compounds.join('\n'), { pipes: 3, display: `${layouts} ${canvas}` });
}

const WALL = `layout { view {} }
  canvas { layout 0
    segment { channel "c0" viewport [ 0 0 .3 1 ] } segment { channel "c1" viewport [ .3 0 .7 .5 ] }
    segment { channel "c2" viewport [ .3 .5 .7 .5 ] } }`;

const transfer = [
  { value: 40, color: [0, 0.3, 1], opacity: 0 },
  { value: 255, color: [1, 1, 0.5], opacity: 0.9 },
];
const nodes = [
  { model: 'ring.ply', color: [0.9, 0.6, 0.1] },
  { model: 'pane.ply', color: [1, 0, 0], opacity: 0.5 },
  { model: 'pane.ply', color: [0, 1, 0], opacity: 0.4, rotate: [0, 1, 0, 70] },
  { volume: 'ball.nrrd', transfer, unitDistance: 0.5, scale: 0.1, translate: [-0.6, -0.8, -0.7] },
];

describe('compounds on real workers', () => {
  let folder, cluster, single;
  const render = (options) => cluster.render({ size: SIZE, camera, ...options });
  const renderIn = (layout, options) => (cluster.reconfigure({ layout }), render(options));
  // A rasteriser snaps corners to its own grid, so on an interleaved one a pixel on an edge may fall the other way.
  const expectSame = (actual, expected, what) =>
    expectSamePicture(actual, expected, { levels: 5, strayPixels: what.includes('interleaved') ? 4 : 1, what });

  before(async () => {
    folder = folderWith({
      'ring.ply': plyOf(torus()),
      'pane.ply': plyOf(quad([0, 0, 0.1], [1.5, 0, 0.2], [0, 0.9, 0.3])),
      'ball.nrrd': nrrdOf(16, ballSamples(16)),
      'scene.json': { nodes },
      'all.eqc': config(),
      'wall.eqc': configText('', { pipes: 3, display: WALL }),
    });
    cluster = await launch(join(folder, 'scene.json'), { config: join(folder, 'all.eqc'), local: true });
    single = await renderIn('one');
  });

  after(() => cluster?.close());

  for (const layout of Object.keys(PLAIN))
    it(`gives one channel's picture with ${layout}, frame after frame`, async () => {
      for (let frame = 0; frame < 4; frame++) await expectSame(await renderIn(layout), single, layout);
    });

  it('samples and zooms ranges as one channel does', async () => {
    await expectSame(await renderIn('samples'), await renderIn('one', { samples: 3 }), 'three samples');
    await expectSame(await renderIn('zoomed ranges'), await renderIn('zoom'), 'zoomed ranges');
  });

  it('draws transparent content where each strategy says, and gets the same picture', async () => {
    const drawers = {};
    for (const transparency of ['serial', 'tiled', 'ranged', 'channels']) {
      cluster.reconfigure({ layout: 'one', transparency });
      const frame = await render();
      await expectSame(frame, single, transparency);
      const drawn = (what) => frame.timeline.filter((activity) => activity.phase === 'draw' && activity.what === what);
      const channelsOf = (what) =>
        [...new Set(drawn(what).map(({ channel }) => channel))].toSorted((a, b) => a.localeCompare(b));
      drawers[transparency] = { opaque: channelsOf('draw opaque'), transparent: channelsOf('draw transparent') };
    }
    cluster.reconfigure({ transparency: null });
    const everyone = THIRDS.map((worker) => `worker${worker}`);
    expect(drawers.serial.transparent).to.deep.equal(['c0']);
    expect(drawers.tiled).to.deep.equal({ opaque: everyone, transparent: everyone });
    expect(drawers.ranged).to.deep.equal({ opaque: everyone, transparent: everyone });
    expect(drawers.channels.opaque).to.include('worker0');
    expect(drawers.channels.transparent).to.include('worker2.transparent');
    expect(drawers.channels.transparent.filter((channel) => everyone.includes(channel))).to.deep.equal([]);
  });

  it('shows the left eye in red and the right eye in green and blue', async () => {
    const [left, right] = [await renderIn('left eye'), await renderIn('right eye')];
    const pixels = right.pixels.map((value, at) => (at % 4 === 0 ? left.pixels[at] : value));
    expect(differingPixels(left, right)).to.have.length.above(100);
    await expectSame(await renderIn('both eyes'), { width: SIZE[0], height: SIZE[1], pixels }, 'the anaglyph');
  });

  it("joins a display wall into one channel's picture", async () => {
    const wall = await launch(join(folder, 'scene.json'), { config: join(folder, 'wall.eqc'), local: true });
    try {
      await expectSame(await wall.render({ size: SIZE, camera }), single, 'the wall');
    } finally {
      await wall.close();
    }
  });
});
