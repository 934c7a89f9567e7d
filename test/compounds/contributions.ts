// Checks a sort-last plan for all of its pixels at once, by following rectangles from the presents down to the draws.
import { expect } from 'chai';
import { AXES, areaOf, intersectRects, subtract } from '../../common/geometry.ts';
import { screenBounds } from '../../common/view.ts';
import { draws } from './rays.ts';

const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** The draws that reach a part of a task's tile, from back to front, each with the pixels that it gives. */
function collect(plan, task, rect, found = []) {
  if (task.kind === 'draw') found.push({ task, rect });
  else
    for (const input of task.inputs) {
      const part = intersectRects(rect, input.rect);
      if (areaOf(part) > 0) collect(plan, plan.tasks[input.task], part, found);
    }
  return found;
}

/** Whether some plane has `back` on its far side from the eye, and `front` on its near side. */
const isBehind = (back, front, { eye }) =>
  AXES.some(
    (k) =>
      (back.max[k] <= front.min[k] && eye[k] >= back.max[k]) || (back.min[k] >= front.max[k] && eye[k] <= back.min[k]),
  );

const volumeOf = ({ min, max }) => subtract(max, min).reduce((product, side) => product * side);

/** For a perspective view of `space` from outside, by workers that each have a box. */
export function expectEachContributionOnce(plan, space) {
  const presents = plan.tasks.filter(({ kind }) => kind === 'present');
  expect(total(presents.map(({ rect }) => areaOf(rect)))).to.equal(plan.width * plan.height);
  const delivered = new Map();
  const faults = [];
  for (const present of presents) {
    if (presents.some((other) => other !== present && areaOf(intersectRects(other.rect, present.rect)) > 0))
      faults.push(`task ${present.id} shares pixels with another`);
    const seen = new Map();
    let behind;
    for (const { task, rect } of collect(plan, present, present.rect)) {
      const earlier = seen.get(task) ?? [];
      if (earlier.some((other) => areaOf(intersectRects(other, rect)) > 0)) faults.push(`draw ${task.id} counts twice`);
      seen.set(task, [...earlier, rect]);
      delivered.set(task, (delivered.get(task) ?? 0) + areaOf(rect));
      const isOver = behind && behind.task.content !== 'opaque' && areaOf(intersectRects(behind.rect, rect)) > 0;
      if (isOver && (task.content === 'opaque' || !isBehind(behind.task.box, task.box, task.view)))
        faults.push(`draw ${task.id} is blended over ${behind.task.id}, which is not behind it`);
      behind = { task, rect };
    }
  }
  for (const task of draws(plan)) {
    const reach = task.content === 'opaque' ? space.bounds : space.extent(task.box, task.content);
    if (delivered.get(task) !== areaOf(screenBounds(task.view, reach))) faults.push(`draw ${task.id} loses pixels`);
  }
  expect(faults).to.deep.equal([]);
  for (const content of ['opaque', 'transparent'].filter((kind) => space.cost(kind) > 0)) {
    const boxes = draws(plan).filter((task) => task.content === content || task.content === 'all');
    expect(total(boxes.map(({ box }) => volumeOf(space.extent(box))))).to.be.closeTo(volumeOf(space.bounds), 1e-9);
  }
}
