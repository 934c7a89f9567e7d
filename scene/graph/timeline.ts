// How a film's frames map to the scene's time steps. Browsers use this file too.
import type { SceneGraph } from './graph.ts';
import { stepCountOf } from './sources.ts';

/** Keeps a quotient such as 3.3 / 1.1 on the whole number that was meant. */
const ROUNDING = 1e-9;

/** The step that a frame shows, unless the scene holds one. */
export const stepAtFrame = (graph: SceneGraph, frame: number): number =>
  Math.min(Math.floor(frame / (graph.settings.framesPerStep ?? 1) + ROUNDING), stepCountOf(graph) - 1);

/** How many frames it takes to play all steps; at least 1. */
export function countStepFrames(graph: SceneGraph): number {
  const [steps, { framesPerStep = 1 }] = [stepCountOf(graph), graph.settings];
  if (steps === 1) return 1;
  // Where steps are skipped, one more frame may be needed to reach the last.
  return Math.ceil((steps - 1) * framesPerStep + Math.max(framesPerStep, 1) - ROUNDING);
}
