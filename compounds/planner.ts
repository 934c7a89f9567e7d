// The planner that the coordinator drives: a config, written or generated, on whichever workers are alive.
import { InputError } from '../common/errors.ts';
import type { FramePlan, FramePlanner, WorkerSlot } from '../common/plan.ts';
import type { Compositing } from '../compositor/schedules.ts';
import { checkLayout, findUnconnected } from './check/findings.ts';
import { groupBy } from '../common/collections.ts';
import { configForSlots, withDefaults, withCompounds, type GeneratorOptions } from './config/generate.ts';
import {
  describeFinding,
  type Config,
  type Finding,
  type ConfigLayout,
  type Pipe,
  type Transparency,
} from './config/model.ts';
import { PIPES_MAX } from './config/resource-keys.ts';
import { joinScreens } from './display/joined.ts';
import { findLayout } from './display/screens.ts';
import type { WorkerMapping } from './equalizers/equalizers.ts';
import { ConfigError } from './config-error.ts';
import { LayoutPlanner, type PlannedFrame } from './plan/layout-planner.ts';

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
}

/** A show, and who stands in for each of its pipes. */
interface Cast {
  show: LayoutPlanner;
  staffing: WorkerMapping;
}

const isGenerated = ({ config, transparency, compositing }: PlannerSetup): boolean =>
  !config || transparency !== undefined || compositing !== undefined;

function baseOf({ config, slots = [] }: PlannerSetup): Config {
  if (!config && (slots.length === 0 || slots.length > PIPES_MAX))
    throw new InputError(`a cluster has from 1 to ${PIPES_MAX} workers, not ${slots.length}`);
  return config ?? configForSlots(slots);
}

/** The config that a setup stands for, with all of its workers alive. */
export function configOf(setup: PlannerSetup): Config {
  const base = baseOf(setup);
  return isGenerated(setup) ? withCompounds(base, [...base.pipes.entries()], setup) : base;
}

/** Throws `InputError` if the layout shows nothing, would hang, or would lose a part of a view. */
export function createPlanner(setup: PlannerSetup): Planner {
  const base = baseOf(setup);
  const layout = setup.layout === undefined ? undefined : findLayout(base, setup.layout);
  const explain = (fault: Omit<Finding, 'severity'>): string => describeFinding(base.fileName, fault);
  const written = isGenerated(setup) ? undefined : new LayoutPlanner(base, layout);
  // Generated compounds need no checking, so one worker's stand in for them. The displays do need it.
  const checked = new LayoutPlanner(written ? base : withCompounds(base, [[0, base.pipes[0]]], {}), layout);
  const findings = [...base.warnings, ...checked.roots.flatMap(findUnconnected), ...checkLayout(checked)];
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new InputError(errors.map(explain).join('\n'));

  const { width, height } = joinScreens(checked.screens);
  const nameOf = (each: ConfigLayout): string => each.name || String(base.layouts.indexOf(each));
  const working = written?.pipes;
  const planned = new WeakMap<FramePlan, PlannedFrame>();
  let current: { members: string; cast: Cast } | undefined;
  return {
    size: [width, height],
    pictures: checked.screens.map(({ name }) => name),
    layouts: base.layouts.filter((each) => base.canvases.some(({ layouts }) => layouts.includes(each))).map(nameOf),
    layout: nameOf(layout ?? checked.screens[0].destination.shows.layout),
    ...(!written && withDefaults(base.pipes.length, setup)),
    warnings: findings.map(explain),
    slots: setup.config ? slotsOf(base, (pipe) => working?.has(pipe) ?? true) : (setup.slots ?? []),
    framesInFlight: Math.min(base.latency + 1, FRAMES_IN_FLIGHT_MAX),
    robust: base.robust,
    plan(frame, request, space, alive) {
      const members = alive.toSorted((a, b) => a - b);
      if (current?.members !== members.join()) {
        const cast = written ? standIn(written, members) : regenerate(base, layout, setup, members);
        current = { members: members.join(), cast };
      }
      try {
        const result = current.cast.show.plan(frame, request, space, current.cast.staffing, (fault) => {
          throw fault;
        });
        planned.set(result.plan, result);
        return result.plan;
      } catch (error) {
        // A fault of generated compounds lies in no file.
        throw error instanceof ConfigError ? new InputError(error.place ? explain(error) : error.message) : error;
      }
    },
    observe: (plan, spans) => planned.get(plan)?.observe(spans),
  };
}

function slotsOf({ pipes }: Config, isWorking: (pipe: Pipe) => boolean): WorkerSlot[] {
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
  for (const namesakes of groupBy(slots, ({ name }) => name).values())
    if (namesakes.length > 1) for (const [index, slot] of namesakes.entries()) slot.name += `.${index}`;
  return slots;
}

function staffingOf(
  workers: Map<Pipe | undefined, number>,
  lost: Set<Pipe | undefined>,
  fallback: number,
): WorkerMapping {
  return {
    workerOf: ({ channel }) => workers.get(channel?.window.pipe) ?? fallback,
    isRunning: ({ channel }) => !lost.has(channel?.window.pipe),
  };
}

/** A written config keeps its compounds. A lost pipe's go to a worker that has none, or else to the others in turn. */
function standIn(show: LayoutPlanner, members: number[]): Cast {
  const used = show.pipes;
  const working = [...show.config.pipes.entries()].filter(([, pipe]) => used.has(pipe));
  const [alive, numbers] = [new Set(members), new Set(working.map(([number]) => number))];
  const spares = members.filter((member) => !numbers.has(member));
  const [workers, lost] = [new Map<Pipe | undefined, number>(), new Set<Pipe | undefined>()];
  for (const [number, pipe] of working) {
    const worker = alive.has(number) ? number : spares.shift();
    workers.set(pipe, worker ?? members[members.length - 1 - (lost.size % members.length)]);
    if (worker === undefined) lost.add(pipe);
  }
  return { show, staffing: staffingOf(workers, lost, members[0]) };
}

/** A generated config is made anew for the workers that there are. */
function regenerate(
  base: Config,
  layout: ConfigLayout | undefined,
  strategy: GeneratorOptions,
  members: number[],
): Cast {
  const pipes = members.map((number): [number, Pipe] => [
    number,
    base.pipes[number] ?? { name: '', node: base.nodes[0] },
  ]);
  const shown = new Set<unknown>([layout, ...base.canvases.map(({ layouts }) => layouts[0])]);
  const config = withCompounds(base, pipes, strategy, ({ shows }) => shown.has(shows?.layout));
  const workers = new Map(pipes.map(([number, pipe]) => [pipe, number]));
  return { show: new LayoutPlanner(config, layout), staffing: staffingOf(workers, new Set(), members[0]) };
}
