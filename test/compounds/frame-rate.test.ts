import { expect } from 'chai';
import { FrameRateController } from '../../compounds/equalizers/frame-rate-controller.ts';
import { firstQualityLevel, QUALITY_LEVELS, qualityAt } from '../../compounds/equalizers/quality.ts';

const FRAME_MS = 100;

/** Runs frames with two in flight, as a cluster does. `costOf` is given a quality and the frame's number. */
function simulate(costOf, { frames = 200, primitives = 1e6 } = {}) {
  const controller = new FrameRateController(1000 / FRAME_MS, firstQualityLevel(1000 / FRAME_MS, primitives));
  const levels = [controller.level, controller.level];
  let seed = 1;
  return Array.from({ length: frames }, (_, frame) => {
    seed = (seed * 16807) % 2147483647;
    const quality = qualityAt(levels[frame]);
    const ms = costOf(quality, frame) * (0.9 + (0.2 * seed) / 2147483647);
    controller.observe(levels[frame], ms, QUALITY_LEVELS);
    levels.push(controller.level);
    return { ...quality, ms };
  });
}

const trianglesMs = (fullMs, { errorPixels }) => fullMs / Math.max(1, (errorPixels / 0.4) ** 2);
const changesIn = (frames) =>
  frames.filter(({ errorPixels }, at) => at > 0 && errorPixels !== frames[at - 1].errorPixels).length;
const lateShareOf = (frames) => frames.filter(({ ms }) => ms > 1.2 * FRAME_MS).length / frames.length;

describe('holding a frame rate', () => {
  it('gives up nothing in a scene that is quick enough', () => {
    for (const frame of simulate(() => 70)) expect(frame).to.include({ errorPixels: 0, resolution: 1 });
  });

  it('gives up detail alone where that is enough, and no more than it must', () => {
    const settled = simulate((quality) => 20 + trianglesMs(1000, quality)).slice(30);
    for (const { ms, resolution } of settled) expect([ms > 55 && ms < 110, resolution]).to.deep.equal([true, 1]);
    expect(changesIn(settled)).to.be.at.most(1);
  });

  it('lowers the resolution once detail gives no more', () => {
    const settled = simulate(({ resolution }) => 10 + 400 * resolution ** 2).slice(50);
    expect(lateShareOf(settled)).to.equal(0);
    expect(settled.at(-1).resolution).to.be.within(0.3, 0.5);
    expect(changesIn(settled)).to.be.at.most(1);
  });

  it('starts a very large scene coarse', () => {
    expect(simulate((quality) => trianglesMs(15_000, quality), { primitives: 1e8 })[0].ms).to.be.below(1000);
  });

  it('does not swing across a step in cost', () => {
    const settled = simulate(({ errorPixels }) => (errorPixels < 2 ? 150 : 40), { frames: 1000 }).slice(100);
    expect(lateShareOf(settled)).to.be.below(0.04);
    expect(changesIn(settled.slice(400))).to.be.below(8);
  });

  it('passes over one slow frame', () => {
    expect(changesIn(simulate((_, frame) => (frame % 10 === 5 ? 900 : 70)))).to.equal(0);
  });

  it('comes back to full detail when the stress ends', () => {
    const frames = simulate((quality, frame) => trianglesMs(frame < 80 ? 3000 : 30, quality));
    expect([frames[79].errorPixels > 1, frames[140].errorPixels]).to.deep.equal([true, 0]);
  });
});
