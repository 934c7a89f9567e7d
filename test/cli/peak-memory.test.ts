import { expect } from 'chai';
import { startNode } from '../support/command.ts';

describe('the peak memory that a process reports', () => {
  it("is its own, and not a larger parent's", async () => {
    const ballast = Buffer.alloc(256 << 20, 1);
    const module = JSON.stringify(import.meta.resolve('#dist/common/peak-memory.js'));
    const script = `import(${module}).then(({ peakRssMb }) => console.log(peakRssMb()))`;
    const { stdout } = await startNode(['-e', script]).ended;
    expect(Number(stdout)).to.be.within(20, ballast.length / 2 ** 21);
  });
});
