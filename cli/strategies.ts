// What the commands say about each transparency strategy.
import type { Transparency } from '../library/index.ts';

interface StrategyTraits {
  summary: string;
  /** In plots. Readers who confuse red and green can still tell these apart. */
  color: string;
  /** Who holds the transparent data: one worker or every worker all of it, or those that draw it a share each. */
  heldBy: 'one' | 'every' | 'shares';
  /** Set if it sends layers unblended. It then refuses volumes, and differs from the others even on one worker. */
  keepsLayers?: true;
}

export const STRATEGY_TRAITS: Record<Transparency, StrategyTraits> = {
  serial: { summary: 'one worker draws all that is transparent', color: '#6b7280', heldBy: 'one' },
  tiled: {
    summary: 'each worker draws what is transparent in its own band of the picture',
    color: '#e69f00',
    heldBy: 'every',
  },
  ranged: {
    summary: 'each worker draws an opaque share, and then what is transparent in its own box of space',
    color: '#009e73',
    heldBy: 'shares',
  },
  channels: {
    summary: 'some workers draw only what is opaque, while the others each draw a transparent box (the default)',
    color: '#0072b2',
    heldBy: 'shares',
  },
  layered: {
    summary: 'each worker draws a fixed share of the surfaces, and sends every layer unblended',
    color: '#cc79a7',
    heldBy: 'shares',
    keepsLayers: true,
  },
};

/** One trait of every strategy, by the strategy's name. */
export const listTrait = (trait: 'summary' | 'color'): Record<string, string> =>
  Object.fromEntries(Object.entries(STRATEGY_TRAITS).map(([name, traits]) => [name, traits[trait]]));
