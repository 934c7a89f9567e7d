// Runs a plan along single rays, with names in place of colours, and holds the result against the scene.
//
// The scene fills the cube from -1 to 1. A ray meets FRAGMENT_COUNT fragments in it, evenly spaced and numbered from
// the front. Two are opaque, so every ray has fragments that must show and fragments that must be hidden.
import { expect } from 'chai';
import { containsPoint, subtract } from '../../common/geometry.ts';
import { unproject } from '../../common/view.ts';
import { UNIFORM_CUBE, PLAIN_REQUEST } from '../../compounds/check/dry-run.ts';
import { checkPlan } from '../../compounds/plan/check-plan.ts';
import { createPlanner, parseConfig } from '../../compounds/index.ts';

const FRAGMENT_COUNT = 24;
const OPAQUE = [15, 20];

/** A scene with this much work of each kind. */
export const spaceWith = (opaque = 1, transparent = 1) => ({
  ...UNIFORM_CUBE,
  cost: (content) => ({ opaque, transparent, all: opaque + transparent })[content],
});

export const requestWith = (fields = {}) => ({ ...PLAIN_REQUEST, size: [64, 40], ...fields });
export const slotsOf = (count) => Array.from({ length: count }, (_, index) => ({ name: `gpu${index}` }));
export const membersOf = ({ slots }) => slots.flatMap(({ idle }, index) => (idle ? [] : [index]));
export const plannerOf = (text, setup) => createPlanner({ config: parseConfig(text, 'test.eqc'), ...setup });
export const draws = (plan) => plan.tasks.filter(({ kind }) => kind === 'draw');

export function planOf(planner, { frame = 1, space = spaceWith(), members = membersOf(planner), ...request } = {}) {
  const plan = planner.plan(frame, requestWith(request), space, members);
  checkPlan(plan, requestWith(request), members);
  return plan;
}

const holds = ({ x, y, width, height }, column, row) =>
  column >= x && column < x + width && row >= y && row < y + height;

function fragmentsOn(view, column, row, space) {
  const at = (depth) => unproject(view, column + 0.5, row + 0.5, depth);
  const [origin, direction] = [at(0), subtract(at(1), at(0))];
  const crossings = origin.map((start, axis) => [-1, 1].map((face) => (face - start) / direction[axis]));
  const enter = Math.max(view.near, ...crossings.map((pair) => Math.min(...pair)));
  const leave = Math.min(...crossings.map((pair) => Math.max(...pair)));
  if (!(enter < leave)) return [];
  return Array.from({ length: FRAGMENT_COUNT }, (_, index) => ({
    index,
    opaque: OPAQUE.includes(index),
    point: at(enter + ((leave - enter) * (index + 0.5)) / FRAGMENT_COUNT),
  })).filter(({ opaque }) => space.cost(opaque ? 'opaque' : 'transparent') > 0);
}

const upToOpaque = (frontToBack) =>
  frontToBack.slice(0, frontToBack.findIndex(({ opaque }) => opaque) + 1 || undefined);
const byDepth = (fragments) => fragments.toSorted((a, b) => a.index - b.index);

function drawn(task, column, row, space, occluders) {
  const isTaken = ({ index, opaque, point }) => {
    if (task.content !== 'all' && opaque !== (task.content === 'opaque')) return false;
    const lot = (index * 0.618) % 1;
    if (task.layered) return lot >= task.range[0] && lot < task.range[1];
    // An opaque fragment goes with its page, whose centre may lie anywhere.
    return containsPoint(task.box, task.content === 'opaque' ? [point[1], -point[2], point[0]] : point);
  };
  const taken = fragmentsOn(task.view, column, row, space).filter(isTaken);
  const shown = taken.filter(({ index }) => occluders.every((occluder) => index < occluder.index));
  return upToOpaque(shown).map((fragment) => ({ ...fragment, ray: [task.view, column, row] }));
}

/** What a task makes at one pixel: fragments from front to back, or `{ samples }` if it has mixed several pixels. */
function evaluate(plan, task, column, row, space) {
  const read = (x = column, y = row) =>
    task.inputs.map(({ task: id, rect }) => (holds(rect, x, y) ? evaluate(plan, plan.tasks[id], x, y, space) : []));
  switch (task.kind) {
    case 'draw':
      return drawn(task, column, row, space, read().flat());
    case 'merge':
      return upToOpaque(byDepth(read().flat()));
    case 'spread': {
      const [x, y] = [column, row].map((at, axis) => (at - task.offset[axis]) / task.stride[axis]);
      return Number.isInteger(x) && Number.isInteger(y) ? read(x, y)[0] : [];
    }
    case 'resize': {
      const { from, to } = task;
      const x = from.x + Math.floor(((column - to.x + 0.5) * from.width) / to.width);
      return read(x, from.y + Math.floor(((row - to.y + 0.5) * from.height) / to.height))[0];
    }
    case 'average':
    case 'anaglyph':
      return [{ samples: read() }];
    default:
      return upToOpaque(read().toReversed().flat());
  }
}

const samplesIn = (value) => (value[0]?.samples ? value[0].samples.flatMap(samplesIn) : [value]);

/** The lists of fragments that go into a pixel of one picture: one for each sample and eye. */
export function samplesAt(plan, picture, column, row, space = spaceWith()) {
  const presents = plan.tasks.filter((task) => task.kind === 'present' && task.picture === picture);
  const owners = presents.filter(({ rect }) => holds(rect, column, row));
  expect(owners, `tasks that present pixel ${column},${row}`).to.have.length(1);
  return samplesIn(evaluate(plan, owners[0], column, row, space));
}

/**
 * Every `step`th pixel of every picture must get each fragment of its ray that shows, once and in order.
 * At least one of those rays must meet something, unless `mayMiss` is set.
 */
export function expectExact(plan, { space = spaceWith(), step = 1, mayMiss = false } = {}) {
  let rayCount = 0;
  for (const [picture, { rect }] of plan.pictures.entries())
    for (let pixel = 0; pixel < rect.width * rect.height; pixel += step) {
      const [column, row] = [pixel % rect.width, Math.floor(pixel / rect.width)];
      for (const sample of samplesAt(plan, picture, column, row, space)) {
        const ray = sample[0]?.ray ?? plainRay(plan, rect, column, row);
        if (!ray) continue;
        const [found, wanted] = [sample, upToOpaque(fragmentsOn(...ray, space))].map((list) =>
          list.map(({ index }) => index),
        );
        if (found.join() !== wanted.join()) expect(found, `pixel ${column},${row}`).to.deep.equal(wanted);
        rayCount += Math.sign(found.length);
      }
    }
  if (!mayMiss) expect(rayCount, 'rays that met a fragment and were checked').to.be.above(0);
  return rayCount;
}

/** Where nothing arrived there is no ray to go by, unless the whole plan has but one. */
function plainRay(plan, { width, height }, column, row) {
  const views = new Set(draws(plan).map(({ view }) => view));
  const [view] = views;
  const isPlain = views.size === 1 && plan.pictures.length === 1 && view.width === width && view.height === height;
  return isPlain ? [view, column, row] : undefined;
}
