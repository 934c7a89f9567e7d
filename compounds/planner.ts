// The planner that the coordinator drives: a config, written or generated, on whichever workers are alive.
import { groupBy } from '../common/collections.ts';
import { InputError } from '../common/errors.ts';
import { emptyBox } from '../common/geometry.ts';
import type { FramePlan, FramePlanner, WorkerSlot } from '../common/plan.ts';
import type { Camera, PlacedView } from '../common/view.ts';
import type { Compositing } from '../compositor/schedules.ts';
import { checkLayout, findUnconnected } from './check/findings.ts';
import { ConfigError } from './config-error.ts';
import { configForSlots, withCompounds, withDefaults, type GeneratorOptions } from './config/generate.ts';
import { describeFinding, type Config, type ConfigLayout, type Finding, type Pipe } from './config/model.ts';
import { PIPES_MAX } from './config/resource-keys.ts';
import { computeView, createViewContext } from './display/frustum.ts';
import { joinScreens } from './display/joined.ts';
import { findLayout } from './display/screens.ts';
import type { WorkerMapping } from './equalizers/equalizers.ts';
import { checkPlan } from './plan/check-plan.ts';
import { LayoutPlanner, type PlannedFrame } from './plan/layout-planner.ts';
import type { Transparency } from './strategies/index.ts';

const FRAMES_IN_FLIGHT_MAX = 32;

export interface PlannerSetup extends GeneratorOptions {
  /** With `transparency` or `compositing`, only its nodes and displays are kept. */
  config?: Config;
  /** The workers of a generated config. A written one names its own. */
  slots?: readonly WorkerSlot[];
  layout?: string;
}

export interface Planner extends FramePlanner {
  /** The joined picture's size when a request names none. */
  readonly size: [number, number];
  /** The names of the pictures in it. */
  readonly pictures: string[];
  /** The layouts that a setup may name, and the one that is shown. Unnamed ones go by their index. */
  readonly layouts: string[];
  readonly layout: string;
  /** What the compounds were generated for. Absent if a config's own are run. */
  readonly transparency?: Transparency;
  readonly compositing?: Compositing;
  /** What is odd about the config, though it does not spoil the picture: a line each. */
  readonly warnings: string[];
  /** For each view of the layout, which shows the whole scene: what each of its channels shows to the middle eye. */
  displayViews(camera: Camera, size?: [number, number]): PlacedView[][];
}

/** The compounds that run on one set of workers. */
interface ActiveConfig {
  planner: LayoutPlanner;
  workers: WorkerMapping;
}

const isGenerated = ({ config, transparency, compositing }: PlannerSetup): boolean =>
  !config || transparency !== undefined || compositing !== undefined;

/** The config that gives the nodes and the displays. */
function baseConfig({ config, slots = [] }: PlannerSetup): Config {
  if (!config && (slots.length === 0 || slots.length > PIPES_MAX))
    throw new InputError(`a cluster has from 1 to ${PIPES_MAX} workers, not ${slots.length}`);
  return config ?? configForSlots(slots);
}

/** The config that a setup stands for, with all of its workers alive. */
export function configOf(setup: PlannerSetup): Config {
  const base = baseConfig(setup);
  return isGenerated(setup) ? withCompounds(base, [...base.pipes.entries()], setup) : base;
}

/** Throws `InputError` if the layout shows nothing, would hang, or would lose a part of a view. */
export function createPlanner(setup: PlannerSetup): Planner {
  const base = baseConfig(setup);
  const layout = setup.layout === undefined ? undefined : findLayout(base, setup.layout);
  const explain = (finding: Omit<Finding, 'severity'>): string => describeFinding(base.fileName, finding);
  const written = isGenerated(setup) ? undefined : new LayoutPlanner(base, layout);
  // Of a generated config only the displays need checking, so one worker's compounds are enough.
  const checked = new LayoutPlanner(written ? base : withCompounds(base, [[0, base.pipes[0]]], {}), layout);
  const findings = [...base.warnings, ...checked.roots.flatMap(findUnconnected), ...checkLayout(checked)];
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InputError(errors.map(explain).join('\n'));

  const { screens } = checked;
  const { width, height } = joinScreens(screens);
  const nameOf = (each: ConfigLayout): string => each.name || String(base.layouts.indexOf(each));
  const workingPipes = written?.pipes;
  const observers = new WeakMap<FramePlan, PlannedFrame['observe']>();
  let active: (ActiveConfig & { key: string }) | undefined;
  return {
    size: [width, height],
    pictures: screens.map(({ name }) => name),
    layouts: base.layouts.filter((each) => base.canvases.some(({ layouts }) => layouts.includes(each))).map(nameOf),
    layout: nameOf(layout ?? screens[0].destination.shows.layout),
    ...(!written && withDefaults(base.pipes.length, setup)),
    warnings: findings.map(explain),
    slots: setup.config ? listSlots(base, (pipe) => workingPipes?.has(pipe) ?? true) : (setup.slots ?? []),
    framesInFlight: Math.min(base.latency + 1, FRAMES_IN_FLIGHT_MAX),
    robust: base.robust,

    plan(frame, request, costModel, alive) {
      const members = alive.toSorted((a, b) => a - b);
      const key = members.join();
      if (active?.key !== key)
        active = { key, ...(written ? reassignPipes(written, members) : regenerate(base, layout, setup, members)) };
      try {
        const { plan, observe } = active.planner.plan(frame, request, costModel, active.workers, (error) => {
          throw error;
        });
        if (process.env.SORTLAST_CHECK_PLANS) checkPlan(plan, request, members);
        observers.set(plan, observe);
        return plan;
      } catch (error) {
        // Generated compounds have no place in a file.
        throw error instanceof ConfigError ? new InputError(error.location ? explain(error) : error.message) : error;
      }
    },

    observe(plan, spans) {
      observers.get(plan)?.(spans);
      // A minor garbage collection would keep, and copy, all that the entry refers to.
      observers.delete(plan);
    },

    displayViews(camera, size) {
      const context = createViewContext(camera, joinScreens(screens, size).screens, base.eyeBase, emptyBox());
      return [...groupBy(context.screens, ({ destination }) => destination.shows.view).values()].map((ofView) =>
        ofView.map((screen) => ({
          ...computeView(screen, 'cyclop', screen.destinationNodes[0].projection, context),
          rect: screen.rect,
        })),
      );
    },
  };
}

function listSlots({ pipes }: Config, isWorking: (pipe: Pipe) => boolean): WorkerSlot[] {
  const slots = pipes.map((pipe, index): WorkerSlot => {
    const { name, isApplication, host, launchCommand, launchQuote, launchTimeoutMs } = pipe.node;
    return {
      name: pipe.name || name || `worker${index}`,
      host: isApplication ? undefined : host || undefined,
      device: pipe.device,
      launchCommand,
      launchQuote,
      launchTimeoutMs,
      idle: !isWorking(pipe),
    };
  });
  for (const sameName of groupBy(slots, ({ name }) => name).values())
    if (sameName.length > 1) for (const [index, slot] of sameName.entries()) slot.name += `.${index}`;
  return slots;
}

function mapWorkers(
  workers: Map<Pipe | undefined, number>,
  lost: Set<Pipe | undefined>,
  fallback: number,
): WorkerMapping {
  return {
    workerOf: ({ channel }) => workers.get(channel?.window.pipe) ?? fallback,
    isRunning: ({ channel }) => !lost.has(channel?.window.pipe),
  };
}

/** A written config keeps its compounds. Those of a lost pipe go to an idle worker, or else to the others in turn. */
function reassignPipes(planner: LayoutPlanner, members: number[]): ActiveConfig {
  const used = planner.pipes;
  const working = [...planner.config.pipes.entries()].filter(([, pipe]) => used.has(pipe));
  const [alive, busy] = [new Set(members), new Set(working.map(([number]) => number))];
  const idle = members.filter((member) => !busy.has(member));
  const [workers, lost] = [new Map<Pipe | undefined, number>(), new Set<Pipe | undefined>()];
  for (const [number, pipe] of working) {
    const worker = alive.has(number) ? number : idle.shift();
    workers.set(pipe, worker ?? members[members.length - 1 - (lost.size % members.length)]);
    if (worker === undefined) lost.add(pipe);
  }
  return { planner, workers: mapWorkers(workers, lost, members[0]) };
}

/** A generated config is made anew for the workers that are alive. */
function regenerate(
  base: Config,
  layout: ConfigLayout | undefined,
  options: GeneratorOptions,
  members: number[],
): ActiveConfig {
  const pipes = members.map((number): [number, Pipe] => [
    number,
    base.pipes[number] ?? { name: '', node: base.nodes[0] },
  ]);
  const shown = new Set<unknown>([layout, ...base.canvases.map(({ layouts }) => layouts[0])]);
  const config = withCompounds(base, pipes, options, ({ shows }) => shown.has(shows?.layout));
  const workers = new Map(pipes.map(([number, pipe]) => [pipe, number]));
  return { planner: new LayoutPlanner(config, layout), workers: mapWorkers(workers, new Set(), members[0]) };
}
