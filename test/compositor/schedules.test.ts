import { expect } from 'chai';
import { COMPOSITINGS, scheduleOf } from '../../compositor/schedules.ts';

/** The ranks whose drawings reach a point of the picture, in the order in which they are merged. */
function contributions(group, point, from) {
  const covers = ({ band }) => band[0] <= point && point < band[1];
  const [share, ...others] = group.shares.filter(covers);
  if (others.length > 0 || (from !== undefined && share.rank !== from)) return [NaN];
  if (group.count === 1) return [share.rank];
  return group.subgroups.flatMap((subgroup, index) =>
    share.sources[index].filter(covers).flatMap(({ rank }) => contributions(subgroup, point, rank)),
  );
}

describe('schedules', () => {
  for (const compositing of COMPOSITINGS) {
    it(`${compositing} merges every rank once and in order, for any count`, () => {
      for (const count of [1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 17, 31, 64, 65, 100]) {
        const schedule = scheduleOf(compositing, count);
        const ranks = Array.from({ length: count }, (_, rank) => rank).join();
        for (let step = 0; step < 240; step++) expect(contributions(schedule, step / 240).join()).to.equal(ranks);
        expect(new Set(schedule.shares.map(({ rank }) => rank)).size).to.equal(compositing === 'gather' ? 1 : count);
      }
    });
  }

  it('take the rounds that their names promise', () => {
    expect(COMPOSITINGS.map((compositing) => scheduleOf(compositing, 64).rounds)).to.deep.equal([1, 1, 6, 2]);
  });

  it('binary-swap gives each rank one partner a round, and half of what it held', () => {
    const { shares } = scheduleOf('binary-swap', 8);
    for (const { rank, sources } of shares) {
      expect(sources.flat().map((piece) => piece.rank)).to.deep.equal([rank % 4, (rank % 4) + 4]);
    }
  });
});
