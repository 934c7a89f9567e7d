// What a transparency strategy decides. `ranged.ts` is the plain case, and the others override parts of it.
import type { CostModel } from '../../common/plan.ts';
import type { Compound, ConfigChannel } from '../config/model.ts';
import type { ActiveCompound } from '../plan/active-compounds.ts';
import type { CompoundNode } from '../plan/compound-tree.ts';
import type { DrawSpec } from '../plan/draw-specs.ts';

/** The budgets of a load equalizer's children for each kind of content. */
export interface BudgetsByContent {
  opaque: number[];
  transparent: number[];
  /** Where the opaque budgets end, counted in children: at 1.5, the second child gives half its time to each kind. */
  boundary: number;
}

export interface TransparencyStrategy {
  /** What a compound draws of the transparent content. Throws a `ConfigError` if the strategy cannot draw the scene. */
  transparentDraw(compound: ActiveCompound, costModel: CostModel): Pick<DrawSpec, 'kind' | 'range' | 'rect'>;
  /** Whether a compound that has the whole range draws both kinds of content in one task. */
  drawsWholeRangeAtOnce: boolean;
  /** Whether a transparent draw waits for the merged opaque depth, instead of reading each worker's own. */
  waitsForAssembledDepth: boolean;
  /**
   * What the load equalizer moves to balance the transparent work: `ranges` of the data, or `rows` of the picture,
   * which the output frames then follow. With `none`, a generated config has no equalizer.
   */
  balances: 'ranges' | 'rows' | 'none';

  /** Whether a compound applies the strategy to its own subtree, apart from the compounds above it. */
  restartsAt?(compound: Compound): boolean;
  /** Adjusts the compound tree once. `leaves` are the drawing leaves whose `strategyRoot` is `root`. */
  prepareTree?(root: CompoundNode, leaves: CompoundNode[]): void;
  /** The drawing leaves that break a rule of the strategy. A `problem` is a sentence that lacks its subject. */
  checkLeaves?(leaves: CompoundNode[]): { leaf: CompoundNode; problem: string }[];
  /** Divides each child's budget between the kinds of content. Default: every child gets the same share of both. */
  splitBudgets?(budgets: number[], opaqueCost: number, previousBoundary?: number): BudgetsByContent;
  /** For a generated config: the suffixes that name a worker's channels besides its first. */
  extraChannels?: string[];
  /** For a generated config: the compounds that draw a worker's share onto its first channel. Default: one leaf. */
  generateLeaves?(extraChannels: ConfigChannel[]): Compound[];
}
