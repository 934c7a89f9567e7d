import { expect } from 'chai';
import { InputError } from '../../common/errors.ts';
import { checkConfig, configOf, graphOfOutline, outlineOf, parseConfig, printOutline } from '../../compounds/index.ts';
import { configText, destination, DIRECT_SEND, divided, gathered, source } from './configs.ts';
import { expectExact, planOf, plannerOf, slotsOf } from './rays.ts';

const findingsOf = (text, layout) =>
  checkConfig(parseConfig(text, 'test.eqc'), layout).map(
    ({ severity, location, message }) => `${severity} ${location?.line}: ${message}`,
  );

describe('checking a config', () => {
  const broken = {
    'a gap in the ranges': [
      divided(['range [ 0 .4 ]', 'range [ .5 1 ]']),
      'error 3: the ranges leave a gap: no compound draws [ 0.4 0.5 ]',
    ],
    'a gap in the viewports': [
      divided(['viewport [ 0 0 .5 1 ]', 'viewport [ .75 0 .25 1 ]']),
      'error 3: no compound draws viewport [ 0.5 0 0.25 1 ] of channel "c0"',
    ],
    'a missing pixel': [gathered(['pixel [ 0 0 3 1 ]', 'pixel [ 2 0 3 1 ]']), 'do not add up to one picture'],
    'a phase that nobody draws': [
      gathered(['period 3 phase 1', 'period 3 phase 2']),
      'no compound draws channel "c0", in frame 3',
    ],
    'a misspelt input': [
      divided(['range [ 0 .5 ]', 'range [ .5 1 ]']).replace('inputframe { name "from1"', 'inputframe { name "form1"'),
      'error 5: what the compound on channel "c1" draws never reaches channel "c0"; input frame "form1" has no output',
    ],
    'a cycle': [
      destination(`${source(1, 'inputframe { name "from2" }')} ${source(2, 'inputframe { name "from1" }')}`),
      'frames wait for each other in a cycle: "from2" needs "from1" needs "from2"',
    ],
    'content that nobody draws': [divided(['content OPAQUE']), 'no compound draws [ 0 1 ] of the transparent content'],
    'a channel with both kinds under CHANNELS': [
      divided(['content OPAQUE range [ 0 .5 ]', 'name "both" range [ .5 1 ]'], 'transparency CHANNELS'),
      'error 5: compound "both" gives its channel both opaque and transparent content',
    ],
    'an eye behind a wall': [
      divided(['wall { bottom_left [ -1 -1 1 ] bottom_right [ 1 -1 1 ] top_left [ -1 1 1 ] }']),
      'error 4: the cyclop eye is behind the wall of channel "c0"',
    ],
  };
  for (const [what, [compounds, message]] of Object.entries(broken))
    it(`finds ${what}, and refuses to plan it`, () => {
      expect(findingsOf(configText(compounds)).join('\n')).to.include(message);
      expect(() => plannerOf(configText(compounds))).to.throw(InputError, message.replace(/^error \d+: /, ''));
    });

  it('only warns of overlapping ranges, since their picture is right', () => {
    const text = configText(divided(['range [ 0 .6 ]', 'range [ .4 1 ]']));
    expect(findingsOf(text)).to.deep.equal([
      'warning 5: the compound on channel "c1" overlaps the compound on channel "c0" on line 4: both draw range [ 0.4 0.6 ] of some pixels',
    ]);
    expectExact(planOf(plannerOf(text)), { step: 7 });
  });

  it('only warns of loose frames that cost no pixel, with the nearest name', () => {
    expect(
      findingsOf(configText(destination('outputframe { name "spare" } inputframe { name "spear" }'))),
    ).to.deep.equal([
      'warning 3: input frame "spear" has no output of that name under its root compound; the nearest is "spare"',
      'warning 3: output frame "spare" is read by no input',
    ]);
  });

  it('takes thirds that were rounded for neighbours', () => {
    const thirds = (key) => ['0 .33333', '.33334 .66666', '.66667 1'].map(key);
    expect(findingsOf(configText(divided(thirds((range) => `range [ ${range} ]`))))).to.deep.equal([]);
    const columns = thirds((range) => `viewport [ ${range.split(' ')[0]} 0 .33333 1 ]`);
    expectExact(planOf(plannerOf(configText(divided(columns))), { size: [300, 2] }));
  });

  it('closes the slivers that three places leave, and says so', () => {
    const rows = configText(divided(['0', '.333', '.666'].map((y) => `viewport [ 0 ${y} 1 .333 ]`)));
    expect(findingsOf(rows)).to.deep.equal([
      'warning 6: this part ends at 0.999, just short of 1, and is taken to reach it',
    ]);
    expectExact(planOf(plannerOf(rows), { size: [2, 3000] }), { step: 499 });
    const ranges = configText(divided(['range [ 0 .3333 ]', 'range [ .3334 1 ]']));
    expect(findingsOf(ranges).join()).to.match(/^warning 4: this part ends at 0.3333, just short of 0.3334/);
    expectExact(planOf(plannerOf(ranges)), { step: 7 });
  });

  it('refuses to show a layout that no canvas lists', () => {
    const display = 'layout { view {} } layout { name "spare" view {} } canvas { layout 0 segment { channel "c0" } }';
    const plan = () => plannerOf(configText('', { display }), { layout: 'spare' });
    expect(plan).to.throw(InputError, 'no canvas lists layout "spare"');
  });

  it('makes an error of a fault only in the layout that is shown', () => {
    const display =
      'layout { name "a" view {} } layout { name "b" view {} } canvas { layout "a" layout "b" segment { channel "c0" } }';
    const text = configText('compound { channel ( layout "b" ) range [ 0 .5 ] }', { display });
    expect(findingsOf(text).join()).to.match(/^warning 3: in layout "b", which is not shown: the ranges leave a gap/);
    expect(findingsOf(text, 'b').join()).to.match(/^error 3: the ranges leave a gap/);
    expect(() => plannerOf(text, { layout: 'c' })).to.throw(InputError, 'there is no layout "c"; it has "a", "b"');
  });

  it('shows the tree and who sends what to whom', () => {
    const printed = printOutline(outlineOf(parseConfig(configText(DIRECT_SEND), 'test.eqc')));
    expect(printed).to.include('      "c1"  range [ 0 0.5 ]  draws  (line 6)');
    expect(printed).to.include('"c0" -> "c1": frame "upper", viewport [ 0 0.5 1 0.5 ]');
  });

  it('shows the depth frames that the planner adds', () => {
    const outline = outlineOf(configOf({ slots: slotsOf(2) }));
    expect(printOutline(outline)).to.include('"worker0" -> "worker1.transparent": opaque depth');
    expect(graphOfOutline(outline)).to.match(/label="opaque depth".*dashed/);
  });
});
