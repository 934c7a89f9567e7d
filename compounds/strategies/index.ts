// The transparency strategies, by the names that options and configs use. `docs/transparency.md` compares them.
import { channels } from './channels.ts';
import { layered } from './layered.ts';
import { ranged } from './ranged.ts';
import { serial } from './serial.ts';
import { tiled } from './tiled.ts';

export const STRATEGIES = { serial, tiled, ranged, channels, layered };

export type Transparency = keyof typeof STRATEGIES;
export const TRANSPARENCIES = Object.keys(STRATEGIES) as readonly Transparency[];
export const DEFAULT_TRANSPARENCY: Transparency = 'channels';
