// Which pictures a layout shows, and for which eyes.
import { InputError } from '../../common/errors.ts';
import { groupBy } from '../../common/collections.ts';
import {
  MASK_COLORS,
  EYES,
  type MaskColor,
  type Config,
  type DestinationChannel,
  type EyeName,
  type ConfigLayout,
} from '../config/model.ts';
import { listNodes, destinationChannel, type CompoundNode } from '../plan/compound-tree.ts';

/** One picture: what a destination channel shows to one eye, or to both in an anaglyph. */
export interface Screen {
  name: string;
  destination: DestinationChannel;
  /** The destination compounds that draw it. */
  destinationNodes: CompoundNode[];
  eyes: EyeName[];
  /** For an anaglyph: the colours that each of `eyes` writes, as bits. */
  masks?: number[];
  /** The right eye's picture of quad-buffered stereo, which is shown beside the left's. */
  isSecond: boolean;
}

/** A layout by its name or, since layouts need not have one, its index. */
export function findLayout({ layouts, canvases, fileName }: Config, name: string): ConfigLayout {
  const layout =
    layouts.find((known) => known.name === name) ?? (/^\d+$/.test(name) ? layouts[Number(name)] : undefined);
  if (layout && canvases.some((canvas) => canvas.layouts.includes(layout))) return layout;
  if (layout) throw new InputError(`${fileName}: no canvas lists layout "${name}", so it cannot be shown`);
  const known = layouts.map((other, index) => (other.name ? `"${other.name}"` : index)).join(', ');
  throw new InputError(`${fileName}: there is no layout "${name}"; it has ${known || 'none'}`);
}

/** Canvases that list `chosen` show it; the others show the first that they list. */
export function listScreens(config: Config, roots: CompoundNode[], chosen?: ConfigLayout): Screen[] {
  const destinationNodes = groupBy(
    roots.flatMap(listNodes).filter((node) => node.destination === node),
    destinationChannel,
  );
  const screens = config.channels.flatMap((channel) => {
    const { shows } = channel;
    if (!shows) return [];
    const active = chosen && shows.canvas.layouts.includes(chosen) ? chosen : shows.canvas.layouts[0];
    const destination = channel as DestinationChannel;
    return shows.layout === active ? listChannelScreens(destination, destinationNodes.get(destination) ?? []) : [];
  });
  for (const sameName of groupBy(screens, ({ name }) => name).values())
    if (sameName.length > 1) for (const [index, screen] of sameName.entries()) screen.name += `-view${index}`;
  return screens;
}

const maskToBits = (mask: MaskColor[]): number =>
  mask.reduce((bits, color) => bits | (1 << MASK_COLORS.indexOf(color)), 0);

function listChannelScreens(destination: DestinationChannel, destinationNodes: CompoundNode[]): Screen[] {
  const { view, segment } = destination.shows;
  const eyes = EYES.filter(
    (eye) =>
      view.stereo === (eye !== 'cyclop') &&
      segment.eyes.includes(eye) &&
      destinationNodes.some((node) => node.eyes.includes(eye)),
  );
  if (eyes.length === 0) return [];
  const screen = { name: destination.name || 'picture', destination, destinationNodes, eyes, isSecond: false };
  if (!view.stereo) return [screen];
  const [{ stereoMode, leftMask, rightMask }] = destinationNodes;
  const hasBoth = segment.eyes.includes('left') && segment.eyes.includes('right');
  if (stereoMode === 'ANAGLYPH' || (stereoMode === 'AUTO' && hasBoth))
    return [{ ...screen, masks: eyes.map((eye) => maskToBits(eye === 'left' ? leftMask : rightMask)) }];
  if (stereoMode !== 'QUAD') return [{ ...screen, eyes: eyes.slice(-1) }];
  return eyes.map((eye, index) => ({ ...screen, name: `${screen.name}-${eye}`, eyes: [eye], isSecond: index > 0 }));
}
