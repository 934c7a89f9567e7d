// Plans a config's frames for a stand-in scene, to see what they would do.
import { AXES, intersectBoxes, type Box } from '../../common/geometry.ts';
import type { FrameRequest, Space } from '../../common/plan.ts';
import { along } from '../area.ts';
import type { Pipe } from '../config/model.ts';
import type { Fault } from '../fault.ts';
import type { Planned, Show } from '../plan/show.ts';

const CUBE: Box = { min: [-1, -1, -1], max: [1, 1, 1] };

/** A cube that is evenly filled with both kinds of content. */
export const EVEN_SPACE: Space = {
  bounds: CUBE,
  hasVolumes: false,
  overhang: 0,
  cost: (content) => (content === 'all' ? 2 : 1),
  extent: (box) => intersectBoxes(box, CUBE),
  cut(box, _, fraction) {
    const { min, max } = intersectBoxes(box, CUBE);
    const [axis] = AXES.toSorted((a, b) => max[b] - min[b] - (max[a] - min[a]));
    return { axis, at: along([min[axis], max[axis]], fraction) };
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
export function rehearse(show: Show, frame: number, report: (fault: Fault) => void): Planned {
  const numbers = new Map<Pipe | undefined, number>(show.config.pipes.map((pipe, number) => [pipe, number]));
  return show.plan(
    frame,
    PLAIN_REQUEST,
    EVEN_SPACE,
    { workerOf: ({ channel }) => numbers.get(channel?.window.pipe) ?? 0, isRunning: () => true },
    report,
  );
}
