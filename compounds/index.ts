// From `.eqc` text or cluster options to frame plans. Nothing here knows a socket, a GPU or a clock.
export { COMPOSITINGS, type Compositing } from '../compositor/schedules.ts';
export { checkConfig } from './check/findings.ts';
export { graphOfOutline, outlineOf, printOutline, type Outline } from './check/outline.ts';
export { describeFinding, type Config, type Finding } from './config/model.ts';
export { CONFIG_BYTES_MAX, parseConfig } from './config/parse.ts';
export { printConfig } from './config/print.ts';
export { configOf, createPlanner, type Planner, type PlannerSetup } from './planner.ts';
export { TRANSPARENCIES, type Transparency } from './strategies/index.ts';
