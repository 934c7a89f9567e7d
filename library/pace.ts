import { countInstances } from '../scene/asset.ts';
import type { Assets } from '../scene/graph/index.ts';
import type { Frame } from './frame.ts';
import { FrameRateController } from '../compounds/equalizers/frame-rate-controller.ts';
import { firstQualityLevel, QUALITY_LEVELS, qualityAt, type Quality } from '../compounds/equalizers/quality.ts';
import { equivalentSamples } from '../scene/volume-layout.ts';

/** About how many samples of a volume cost what one triangle does. */
const SAMPLES_A_PRIMITIVE = 16;

function primitivesIn(assets: Assets): number {
  const counts = [...assets.values()].flatMap((asset) =>
    asset.kind === 'model'
      ? asset.placements.map((placement) => countInstances(placement) * asset.parts[placement.part].count)
      : equivalentSamples(asset) / SAMPLES_A_PRIMITIVE,
  );
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Tells the frame-rate controller what a cluster's frames cost. */
export class Pace {
  readonly fps: number;
  #controller?: FrameRateController;
  #lastEndMs = 0;

  constructor(fps: number) {
    this.fps = fps;
  }

  /** The quality for a frame of a moving view, and what to call with that frame. */
  next(assets: Assets): { quality: Quality; report: (frame: Frame) => void } {
    const controller = (this.#controller ??= new FrameRateController(
      this.fps,
      firstQualityLevel(this.fps, primitivesIn(assets)),
    ));
    const { level } = controller;
    const report = ({ startMs, endMs }: Frame): void => {
      // While frames overlap, one costs the time since the one before.
      controller.observe(level, endMs - Math.max(startMs, this.#lastEndMs), QUALITY_LEVELS);
      this.#lastEndMs = endMs;
    };
    return { quality: qualityAt(level), report };
  }
}
