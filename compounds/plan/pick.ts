// The plan of a pick. A single ray meets few pages, so the destination's worker draws it alone.
import { infiniteBox } from '../../common/geometry.ts';
import type { Task } from '../../common/plan.ts';
import type { Pair } from '../config/model.ts';
import { computeView, type ViewContext } from '../display/frustum.ts';
import { rectsOverlap, WHOLE } from '../unit-rect.ts';
import type { CompoundNode } from './compound-tree.ts';

/** `x` and `y` are in the joined picture. There are no tasks for a pixel that no screen shows. */
export function planPick([x, y]: Pair, context: ViewContext, workerOf: (node: CompoundNode) => number): Task[] {
  const pixel = { x: Math.floor(x), y: Math.floor(y), width: 1, height: 1 };
  const screen = context.screens.findLast(({ rect }) => rectsOverlap(rect, pixel));
  if (!screen) return [];
  const [destination] = screen.destinationNodes;
  const rect = { ...pixel, x: pixel.x - screen.rect.x, y: pixel.y - screen.rect.y };
  const view = computeView(screen, screen.eyes[0], destination.projection, context);
  const shared = { worker: workerOf(destination), channel: 'pick', rect, view };
  const everything = { content: 'all', box: infiniteBox(), range: WHOLE, layered: true, planes: 'all' } as const;
  return [
    { kind: 'draw', id: 0, ...shared, inputs: [], ...everything },
    { kind: 'probe', id: 1, ...shared, inputs: [{ task: 0, rect }] },
  ];
}
