// Thirds written as .333 leave a thin gap between ranges or viewports. Equalizer draws nothing there; this closes it.
import { EDGE_TOLERANCE, WHOLE } from '../unit-rect.ts';
import { FULL_VIEWPORT, type Compound, type Finding, type SourceLocation } from './model.ts';

/** The widest gap that rounding to three places leaves, in steps of `EDGE_TOLERANCE`. */
const SLIVER_STEPS = 10;

const stepOf = (fraction: number): number => Math.round(fraction / EDGE_TOLERANCE);
const listCompounds = (compound: Compound): Compound[] => [compound, ...compound.children.flatMap(listCompounds)];

/** Makes a function that moves the end of a part up to one of `starts`, or to 1, if that lies just past it. */
function createGapCloser(starts: number[], warnings: Finding[]): (end: number, location?: SourceLocation) => number {
  const byStep = new Map([...starts, 1].map((start) => [stepOf(start), start]));
  return (end, location) => {
    for (let step = 0; step <= SLIVER_STEPS; step++) {
      const start = byStep.get(stepOf(end) + step);
      if (start === undefined) continue;
      if (start - end < EDGE_TOLERANCE / 2) break;
      const message = `this part ends at ${Number(end.toFixed(6))}, just short of ${start}, and is taken to reach it`;
      warnings.push({ severity: 'warning', message, location });
      return start;
    }
    return end;
  };
}

/** Widens the ranges and viewports under a root compound, and gives a warning for each. */
export function closeSlivers(root: Compound): Finding[] {
  const warnings: Finding[] = [];
  const compounds = listCompounds(root);
  const rangeStarts = compounds.map(({ range = WHOLE }) => range[0]);
  const closeRange = createGapCloser(rangeStarts, warnings);
  for (const { range, location } of compounds)
    if (range && range[0] < range[1]) range[1] = closeRange(range[1], location);

  const parts = compounds.flatMap((compound) => [compound, ...compound.outputs]);
  for (const axis of [0, 1]) {
    const starts = parts.map(({ viewport = FULL_VIEWPORT }) => viewport[axis]);
    const close = createGapCloser(starts, warnings);
    for (const { viewport, location } of parts) {
      if (!viewport || viewport[2 + axis] <= 0) continue;
      const end = viewport[axis] + viewport[2 + axis];
      viewport[2 + axis] += close(end, location) - end;
    }
  }
  return warnings;
}
