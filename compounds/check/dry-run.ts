// Plans a config's frames for a stand-in scene, to see what they would do.
import { AXES, intersectBoxes, type Box } from '../../common/geometry.ts';
import type { FrameRequest, CostModel } from '../../common/plan.ts';
import { interpolate } from '../unit-rect.ts';
import type { Pipe } from '../config/model.ts';
import type { ConfigError } from '../config-error.ts';
import type { PlannedFrame, LayoutPlanner } from '../plan/layout-planner.ts';

const CUBE: Box = { min: [-1, -1, -1], max: [1, 1, 1] };

/** A cube that is evenly filled with both kinds of content. */
export const UNIFORM_CUBE: CostModel = {
  bounds: CUBE,
  hasVolumes: false,
  overhang: 0,
  cost: (content) => (content === 'all' ? 2 : 1),
  extent: (box) => intersectBoxes(box, CUBE),
  cut(box, _, fraction) {
    const { min, max } = intersectBoxes(box, CUBE);
    const [axis] = AXES.toSorted((a, b) => max[b] - min[b] - (max[a] - min[a]));
    return { axis, at: interpolate([min[axis], max[axis]], fraction) };
  },
};

export const PLAIN_REQUEST: FrameRequest = {
  camera: { position: [1.5, 1, 2.5], target: [0, 0, 0], up: [0, 1, 0], fov: 50, orthographic: false },
  background: [0, 0, 0, 1],
  samples: 1,
  resolution: 1,
  errorPixels: 0,
  step: 0,
  tint: false,
};

/** Each pipe is the worker of its own number. */
export function dryRun(planner: LayoutPlanner, frame: number, report: (error: ConfigError) => void): PlannedFrame {
  const numbers = new Map<Pipe | undefined, number>(planner.config.pipes.map((pipe, number) => [pipe, number]));
  return planner.plan(
    frame,
    PLAIN_REQUEST,
    UNIFORM_CUBE,
    { workerOf: ({ channel }) => numbers.get(channel?.window.pipe) ?? 0, isRunning: () => true },
    report,
  );
}
