import { expect } from 'chai';
import { ReadAhead } from '../../viewer/read-ahead.ts';

describe('reading ahead for a browser', () => {
  let reads, reader;
  const heldAfter = (...steps) => {
    for (const step of steps) reader.follow(step);
    return reads.filter(({ signal }) => !signal.aborted).map(({ step }) => step);
  };

  beforeEach(() => {
    reads = [];
    reader = new ReadAhead({ scene: { stepCount: 10 }, readAhead: (step, signal) => reads.push({ step, signal }) });
  });

  it('reads each coming step once while the film plays, and round its end', () => {
    expect(heldAfter(5, 6, 6, 7)).to.deep.equal([7, 8, 9, 0, 1]);
    expect(reads.map(({ step }) => step)).to.deep.equal([6, 7, 8, 9, 0, 1]);
  });

  it('reads nothing while paused, and releases the steps on a jump and on leaving', () => {
    expect(heldAfter(0, 0)).to.deep.equal([]);
    expect(heldAfter(1, 7)).to.deep.equal([]);
    expect(heldAfter(8)).to.have.length(5);
    reader.close();
    expect(heldAfter()).to.deep.equal([]);
  });
});
