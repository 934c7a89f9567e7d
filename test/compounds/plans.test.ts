// What every plan must be, and what the plans of large clusters cost.
import { expect } from 'chai';
import { groupBy } from '../../common/collections.ts';
import { createPlanner, TRANSPARENCIES } from '../../compounds/index.ts';
import { checkPlan } from '../../compounds/plan/check-plan.ts';
import { configText, DIRECT_SEND } from './configs.ts';
import { draws, expectExact, planOf, plannerOf, requestWith, samplesAt, slotsOf, spaceWith } from './rays.ts';

const generated = (count, options) => createPlanner({ slots: slotsOf(count), ...options });
const OUTSIDE = { ...requestWith().camera, position: [2.1, 1.4, 3.5] };
const cameraAt = (degrees, radius) => {
  const angle = (degrees * Math.PI) / 180;
  return { ...OUTSIDE, position: [radius * Math.sin(angle), 0.4 * Math.cos(3 * angle), radius * Math.cos(angle)] };
};
const mostReceived = ({ sends }) =>
  Math.max(...[...groupBy(sends, ({ to }) => to).values()].map(({ length }) => length));

describe('checkPlan', () => {
  const breakages = {
    'is no member': (plan) => (plan.tasks[0].worker = 9),
    'is not before it': (plan) => (plan.tasks.at(-1).inputs[0].task = plan.tasks.length - 1),
    'does not make': (plan) => (plan.tasks[0].rect = { ...plan.tasks[0].rect, width: 1 }),
    'not opaque': (plan) => (plan.tasks[0].layered = true),
    'omits planes': (plan) => (plan.tasks[0].planes = 'color'),
    'nothing sends': (plan) => (plan.sends[0].to = plan.sends[0].from),
    'lacks a part': (plan) => (plan.sends[0].rect = { ...plan.sends[0].rect, height: 1 }),
    'no task reads': (plan) => plan.sends.push({ ...plan.sends[0], id: plan.sends.length }),
    'is not presented': (plan) => (plan.tasks.at(-1).at = [0, 100]),
    'presented twice': (plan) => plan.tasks.push({ ...plan.tasks.at(-1), id: plan.tasks.length, inputs: [] }),
  };
  for (const [message, damage] of Object.entries(breakages))
    it(`finds the fault "${message}"`, () => {
      const plan = structuredClone(planOf(generated(3, { transparency: 'ranged' })));
      damage(plan);
      expect(() => checkPlan(plan, requestWith(), [0, 1, 2])).to.throw(message);
    });
});

describe('sends', () => {
  it('carry only the planes that are read', () => {
    const plan = planOf(generated(2, { transparency: 'channels' }));
    expect(plan.sends.map(({ from, to, planes }) => [from, to, planes])).to.have.deep.members([
      [0, 1, 'depth'],
      [1, 0, 'color'],
    ]);
    const opaque = planOf(generated(2), { space: spaceWith(1, 0) });
    expect(opaque.tasks.map(({ planes }) => planes)).to.deep.equal(['all', 'all', 'color', undefined]);
  });

  it('are not needed by one worker, which reads back only the colours of an opaque scene', () => {
    const { tasks, sends } = planOf(generated(1), { space: spaceWith(1, 0) });
    expect(sends).to.deep.equal([]);
    expect(tasks[0]).to.include({ content: 'opaque', planes: 'color' });
    expect(planOf(generated(1), { space: spaceWith(1, 0), keepTiles: true }).tasks[0].planes).to.equal('all');
  });

  it('chain the tasks of a frame that is run one task at a time', () => {
    const { tasks } = planOf(generated(3), { alone: true, samples: 2 });
    expect(tasks.slice(1).map(({ after }) => after.task)).to.deep.equal(tasks.slice(0, -1).map(({ id }) => id));
  });
});

describe('a kept task graph', () => {
  for (const transparency of TRANSPARENCIES)
    it(`gives ${transparency} the plans of a new planner all through an orbit, also from inside`, () => {
      const kept = generated(11, { transparency });
      for (let degrees = 0; degrees < 360; degrees += 50) {
        const request = { camera: cameraAt(degrees, degrees % 100 ? 0.6 : 3) };
        const plan = planOf(kept, request);
        expect(JSON.stringify(plan)).to.equal(JSON.stringify(planOf(generated(11, { transparency }), request)));
        expectExact(plan, { step: 97 });
      }
    });

  it('is not used for another size, resolution or kind of scene', () => {
    const kept = plannerOf(configText(DIRECT_SEND));
    for (const request of [{}, { size: [40, 64] }, { resolution: 0.5 }, { space: spaceWith(1, 0) }, {}])
      expect(planOf(kept, request)).to.deep.equal(planOf(plannerOf(configText(DIRECT_SEND)), request));
  });

  it('cuts space again only when the ranges or the scene change', () => {
    const cube = spaceWith();
    let cutCount = 0;
    const space = { ...cube, cut: (...parameters) => (cutCount++, cube.cut(...parameters)) };
    const planner = generated(8, { transparency: 'ranged' });
    for (const degrees of [0, 90, 180]) planOf(planner, { space, camera: cameraAt(degrees, 3) });
    expect(cutCount).to.equal(14);
    planOf(planner, { space: { ...space } });
    expect(cutCount).to.equal(28);
  });
});

describe('many workers', () => {
  for (const transparency of ['channels', 'ranged'])
    it(`get their depth through relays with ${transparency}, and the picture stays exact`, () => {
      const plan = planOf(generated(40, { transparency }), { camera: cameraAt(20, 1.5) });
      expect(plan.tasks.some(({ kind, planes }) => kind === 'merge' && planes === 'depth')).to.equal(true);
      expect(Math.max(...draws(plan).map(({ inputs }) => inputs.length))).to.be.at.most(12);
      expect(expectExact(plan, { step: 211 })).to.be.above(0);
    });

  it('average the samples of each band where it is finished', () => {
    const plan = planOf(generated(12), { samples: 6, camera: cameraAt(20, 0.5) });
    const averages = plan.tasks.filter(({ kind }) => kind === 'average');
    expect(new Set(averages.map(({ worker }) => worker)).size).to.equal(12);
    expect(new Set(plan.sends.map(({ tileCount }) => tileCount))).to.deep.equal(new Set([4, 2]));
    expect(new Set(samplesAt(plan, 0, 30, 20).map(([{ ray }]) => ray[0])).size).to.equal(6);
    expectExact(plan, { step: 211 });
  });

  it('get at most 50 messages each at 1,024, with transparency and with 4 samples', () => {
    const planner = generated(1024);
    for (const samples of [1, 4])
      expect(mostReceived(planOf(planner, { size: [1920, 1080], camera: OUTSIDE, samples }))).to.be.at.most(50);
  });
});
