// The configs that cluster options stand for. They are ordinary configs, and print as such.
import type { WorkerSlot } from '../../common/plan.ts';
import {
  defaultCompositing,
  scheduleOf,
  type Band,
  type Compositing,
  type ScheduleGroup,
} from '../../compositor/schedules.ts';
import { groupBy, getOrInsert } from '../../common/collections.ts';
import { createCompound, destinationCompounds, emptyConfig, EYES, FULL_VIEWPORT } from './model.ts';
import type {
  ConfigCanvas,
  ConfigChannel,
  Compound,
  Config,
  FrameSpec,
  ConfigLayout,
  LayoutView,
  ConfigNode,
  Pipe,
} from './model.ts';
import type { CanvasSegment, SplitEqualizer, Transparency, ConfigViewport, ConfigWindow } from './model.ts';

export interface GeneratorOptions {
  transparency?: Transparency;
  compositing?: Compositing;
}

/** The error in a share of the data, as a part of an even share, below which a cut stays where it is. */
const RESISTANCE = 0.04;
/** Hidden boxes are cheap, so without a limit their workers would come to hold most of the model. */
const SHARE_LIMIT = { pair: 1.5, more: 1.25 };

const windowOn = (pipe: Pipe): ConfigWindow => ({ name: '', pipe, viewport: FULL_VIEWPORT, fullscreen: false });

/** A node for each host, a pipe for each slot, and one picture on the first. It has no compounds yet. */
export function configForSlots(slots: readonly WorkerSlot[]): Config {
  const nodes = new Map<string | undefined, ConfigNode>();
  const pipes = slots.map(({ name, device, host, launchCommand, launchQuote, launchTimeoutMs }): Pipe => {
    const launch = { launchCommand, launchQuote, launchTimeoutMs };
    const node = getOrInsert(nodes, host, () => ({ name: '', isApplication: host === undefined, host, ...launch }));
    return { name, node, device };
  });
  const channel: ConfigChannel = { name: 'picture', window: windowOn(pipes[0]), viewport: FULL_VIEWPORT };
  const view: LayoutView = { name: '', viewport: FULL_VIEWPORT, stereo: false };
  const layout: ConfigLayout = { name: '', views: [view] };
  const segment: CanvasSegment = { name: '', channel, viewport: FULL_VIEWPORT, eyes: [...EYES] };
  const canvas: ConfigCanvas = { name: '', layouts: [layout], segments: [segment] };
  return {
    ...emptyConfig('generated config'),
    nodes: [...nodes.values()],
    pipes,
    windows: [channel.window],
    channels: [channel, { ...channel, shows: { canvas, segment, layout, view } }],
    layouts: [layout],
    canvases: [canvas],
  };
}

export function withDefaults(
  count: number,
  { transparency = 'channels', compositing }: GeneratorOptions,
): Required<GeneratorOptions> {
  // With two workers, one message to the destination is all that it takes, unless each must own a tile.
  const suited = count <= 2 && transparency !== 'tiled' ? 'gather' : defaultCompositing(count);
  return { transparency, compositing: compositing ?? suited };
}

/**
 * Keeps the nodes and displays of `base`, and has `pipes` draw every destination that `isWanted`.
 * Each pipe comes with the number that its channels are named after.
 */
export function withCompounds(
  base: Config,
  pipes: [number, Pipe][],
  strategy: GeneratorOptions,
  isWanted: (destination: ConfigChannel) => boolean = () => true,
): Config {
  const { transparency, compositing } = withDefaults(pipes.length, strategy);
  const isShared = pipes.length > 1 || transparency === 'layered';
  let prefix = 'worker';
  while (base.channels.some(({ name }) => name.startsWith(prefix))) prefix = `generated.${prefix}`;
  const sources = (isShared ? pipes : []).map(([number, pipe]) => {
    const window = windowOn(pipe);
    const suffixes = transparency === 'channels' ? ['', '.transparent'] : [''];
    return suffixes.map((suffix): ConfigChannel => ({
      name: `${prefix}${number}${suffix}`,
      window,
      viewport: FULL_VIEWPORT,
    }));
  });
  const schedule = scheduleOf(compositing, pipes.length);
  const written = groupBy(destinationCompounds(base.compounds), ([{ channel }]) => channel);
  const compounds = base.channels
    .filter((channel) => channel.shows && isWanted(channel))
    .map((channel) => {
      const root = isShared ? sortLast(sources, schedule, transparency) : createCompound();
      return { ...root, ...stereoOf(written.get(channel) ?? []), channel };
    });
  return {
    ...base,
    windows: [...base.windows, ...sources.map(([{ window }]) => window)],
    channels: [...base.channels, ...sources.flat()],
    compounds,
  };
}

/** How a destination shows stereo is a part of the display, though compounds state it. */
function stereoOf(lines: Compound[][]): Partial<Compound> {
  const nearest = <Key extends keyof Compound>(key: Key, line = lines.at(0)): Compound[Key] | undefined =>
    line?.find((compound) => compound[key])?.[key];
  const sets = lines.map((line) => nearest('eyes', line));
  const isNarrowed = sets.length > 0 && !sets.includes(undefined);
  const eyes = isNarrowed ? EYES.filter((eye) => sets.flat().includes(eye)) : undefined;
  return { eyes, stereoMode: nearest('stereoMode'), leftMask: nearest('leftMask'), rightMask: nearest('rightMask') };
}

/** As many digits as a printed config keeps. */
const rounded = (fraction: number): number => Math.round(fraction * 1e6) / 1e6;

function viewportOf([from, to]: Band): ConfigViewport | undefined {
  return from === 0 && to === 1 ? undefined : [0, rounded(from), 1, rounded(rounded(to) - rounded(from))];
}

function sortLast(sources: ConfigChannel[][], schedule: ScheduleGroup, transparency: Transparency): Compound {
  const count = sources.length;
  // Under `tiled` a worker's place among the children is also its band of the picture, so it must end up owning that.
  const owners = schedule.shares.map(({ rank }) => rank);
  const places = new Map(
    transparency === 'tiled' && owners.length === count ? owners.map((rank, place) => [rank, place]) : [],
  );
  const placeOf = (rank: number): number => places.get(rank) ?? rank;
  const rounds = sources.map(firstRoundsOf);
  const send = (rank: number, name: string, band: Band): FrameSpec => {
    rounds[placeOf(rank)].at(-1)?.outputs.push({ name, viewport: viewportOf(band) });
    return { name };
  };
  const nameOf = (rank: number): string => sources[placeOf(rank)][0].name;

  function exchange(group: ScheduleGroup): void {
    if (group.count === 1) return;
    group.subgroups.forEach(exchange);
    const round = schedule.rounds > 1 ? `, round ${group.rounds}` : '';
    const inputs = group.shares.map(({ rank, sources: pieces }) =>
      pieces
        .flat()
        .filter((piece) => piece.rank !== rank)
        .map((piece) => send(piece.rank, `${nameOf(piece.rank)}>${nameOf(rank)}${round}`, piece.band)),
    );
    for (const [index, { rank }] of group.shares.entries())
      rounds[placeOf(rank)].push(createCompound({ ops: ['assemble', 'readback'], inputs: inputs[index] }));
  }

  exchange(schedule);
  const inputs = schedule.shares.map(({ rank, band }) => send(rank, `${nameOf(rank)}.result`, band));
  // The pieces of a layered model stay on the workers that were dealt them.
  const isBalanced = transparency !== 'layered';
  const children = rounds.map((steps, place) => {
    const range: Band = [rounded(place / count), rounded((place + 1) / count)];
    return createCompound({ channel: sources[place][0], range: isBalanced ? undefined : range, children: steps });
  });
  return createCompound({ transparency, equalizers: isBalanced ? [equalizerFor(count)] : [], children, inputs });
}

/** The compounds that leave all that a worker draws on its first channel. */
function firstRoundsOf([, transparent]: ConfigChannel[]): Compound[] {
  if (!transparent) return [createCompound()];
  const { name } = transparent;
  return [
    createCompound({ content: 'opaque' }),
    createCompound({ channel: transparent, content: 'transparent', outputs: [{ name }] }),
    createCompound({ ops: ['assemble', 'readback'], inputs: [{ name }] }),
  ];
}

const equalizerFor = (count: number): SplitEqualizer => ({
  kind: 'load',
  mode: 'DB',
  damping: 0.5,
  resistance: rounded(RESISTANCE / count),
  shareLimit: count === 2 ? SHARE_LIMIT.pair : SHARE_LIMIT.more,
});
