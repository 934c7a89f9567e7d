import * as z from 'zod';
import { InputError } from '../common/errors.ts';
import { readText } from '../common/files.ts';
import { COMPOSITINGS, CONFIG_BYTES_MAX, createPlanner, parseConfig, TRANSPARENCIES } from '../compounds/index.ts';
import type { Compositing, Config, Planner, PlannerSetup, Transparency } from '../compounds/index.ts';
import type { WorkerInfo } from '../coordinator/contract.ts';
import { applyPatch } from '../scene/graph/draft.ts';
import { validate } from '../scene/graph/validate.ts';
import type { Change } from '../scene/graph/index.ts';

/** With a config, `transparency` or `compositing` keeps its nodes and displays and generates the compounds. */
export interface Choice {
  transparency?: Transparency;
  compositing?: Compositing;
  /** Which layout of the config to show. */
  layout?: string;
}

export type Setup = Pick<Planner, 'size' | 'pictures' | 'layouts' | 'layout' | 'transparency' | 'compositing'> & {
  /** Whether the displays are a config's, whose walls fix the picture's proportions. */
  hasConfig: boolean;
};

const choiceSchema = z
  .object({ transparency: z.enum(TRANSPARENCIES), compositing: z.enum(COMPOSITINGS), layout: z.string() })
  .partial();

/** Throws an InputError, with the nearest name, for an unknown strategy or schedule. */
export const checkChoice = (choice: Choice): Choice => validate(choiceSchema, choice);

export const readConfig = async (path: string): Promise<Config> =>
  parseConfig(await readText(path, CONFIG_BYTES_MAX), path);

/** Holds a cluster's planner, and replaces it whenever another strategy, schedule or layout is chosen. */
export class PlannerChoice {
  readonly #resources: Pick<PlannerSetup, 'config' | 'slots'>;
  #choice: Choice;
  #planner: Planner;

  constructor(resources: Pick<PlannerSetup, 'config' | 'slots'>, choice: Choice) {
    this.#resources = resources;
    this.#choice = checkChoice(choice);
    this.#planner = createPlanner({ ...resources, ...this.#choice });
  }

  get planner(): Planner {
    return this.#planner;
  }

  get setup(): Setup {
    const { size, pictures, layouts, layout, transparency, compositing } = this.#planner;
    return { size, pictures, layouts, layout, transparency, compositing, hasConfig: !!this.#resources.config };
  }

  choose(change: Change<Choice>, workers: readonly WorkerInfo[]): Planner {
    const choice = checkChoice(applyPatch(this.#choice, change));
    const planner = createPlanner({ ...this.#resources, ...choice });
    const lost = new Set(workers.flatMap(({ number, state }) => (state === 'lost' ? [number] : [])));
    const others = workers.some(({ number }) => number >= planner.slots.length && !lost.has(number));
    if (!others && planner.slots.every(({ idle }, number) => idle || lost.has(number)))
      throw new InputError(`Layout "${planner.layout}" cannot be shown, since all of its workers are lost.`);
    this.#planner = planner;
    this.#choice = choice;
    return this.#planner;
  }
}
