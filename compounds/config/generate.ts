// The configs that cluster options stand for. They are ordinary configs, and print as such.
import { getOrInsert, groupBy } from '../../common/collections.ts';
import type { WorkerSlot } from '../../common/plan.ts';
import { defaultCompositing, scheduleOf } from '../../compositor/schedules.ts';
import type { Band, Compositing, ScheduleGroup } from '../../compositor/schedules.ts';
import { DEFAULT_TRANSPARENCY, STRATEGIES, type Transparency } from '../strategies/index.ts';
import { createCompound, destinationCompounds, emptyConfig, EYES, FULL_VIEWPORT } from './model.ts';
import type { CanvasSegment, Compound, Config, ConfigCanvas, ConfigChannel, ConfigLayout } from './model.ts';
import type { ConfigNode, ConfigViewport, ConfigWindow, FrameSpec, LayoutView, Pipe, SplitEqualizer } from './model.ts';

export interface GeneratorOptions {
  transparency?: Transparency;
  compositing?: Compositing;
}

/** A cut ignores a move of less than this fraction of an even share. */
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
  { transparency = DEFAULT_TRANSPARENCY, compositing }: GeneratorOptions,
): Required<GeneratorOptions> {
  // Two workers need only one message, to the destination, unless each must end up with a band of its own.
  const suited = count <= 2 && STRATEGIES[transparency].balances !== 'rows' ? 'gather' : defaultCompositing(count);
  return { transparency, compositing: compositing ?? suited };
}

/**
 * Keeps the nodes and displays of `base`, and has `pipes` draw every destination that `isWanted`.
 * Each pipe comes with the number that its channels are named after.
 */
export function withCompounds(
  base: Config,
  pipes: [number, Pipe][],
  options: GeneratorOptions,
  isWanted: (destination: ConfigChannel) => boolean = () => true,
): Config {
  const { transparency, compositing } = withDefaults(pipes.length, options);
  const { drawsWholeRangeAtOnce, extraChannels = [] } = STRATEGIES[transparency];
  const hasSources = pipes.length > 1 || !drawsWholeRangeAtOnce;
  let prefix = 'worker';
  while (base.channels.some(({ name }) => name.startsWith(prefix))) prefix = `generated.${prefix}`;
  const sources = (hasSources ? pipes : []).map(([number, pipe]) => {
    const window = windowOn(pipe);
    return ['', ...extraChannels].map((suffix): ConfigChannel => ({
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
      const root = hasSources ? createSortLast(sources, schedule, transparency) : createCompound();
      return { ...root, ...stereoKeys(written.get(channel) ?? []), channel };
    });
  return {
    ...base,
    windows: [...base.windows, ...sources.map(([{ window }]) => window)],
    channels: [...base.channels, ...sources.flat()],
    compounds,
  };
}

/** The stereo keys of a destination's written compounds. They describe the display, so generated ones keep them. */
function stereoKeys(chains: Compound[][]): Partial<Compound> {
  const nearest = <Key extends keyof Compound>(key: Key, chain = chains.at(0)): Compound[Key] | undefined =>
    chain?.find((compound) => compound[key])?.[key];
  const sets = chains.map((chain) => nearest('eyes', chain));
  const isNarrowed = sets.length > 0 && !sets.includes(undefined);
  const eyes = isNarrowed ? EYES.filter((eye) => sets.flat().includes(eye)) : undefined;
  return { eyes, stereoMode: nearest('stereoMode'), leftMask: nearest('leftMask'), rightMask: nearest('rightMask') };
}

/** As many digits as a printed config keeps. */
const rounded = (fraction: number): number => Math.round(fraction * 1e6) / 1e6;

function bandToViewport([from, to]: Band): ConfigViewport | undefined {
  return from === 0 && to === 1 ? undefined : [0, rounded(from), 1, rounded(rounded(to) - rounded(from))];
}

/** A destination compound with a child for each worker. `sources` has each worker's channels. */
function createSortLast(sources: ConfigChannel[][], schedule: ScheduleGroup, transparency: Transparency): Compound {
  const strategy = STRATEGIES[transparency];
  const count = sources.length;
  // Where rows are balanced, child i draws band i. So it takes the rank that the schedule leaves with that band.
  const finalRanks = schedule.shares.map(({ rank }) => rank);
  const followsBands = strategy.balances === 'rows' && finalRanks.length === count;
  const childOfRank = new Map(followsBands ? finalRanks.map((rank, band) => [rank, band]) : []);
  const childOf = (rank: number): number => childOfRank.get(rank) ?? rank;
  const nameOf = (rank: number): string => sources[childOf(rank)][0].name;

  /** Each child's own children: those that draw, and then one for each round of the schedule. */
  const stages = sources.map((channels) => strategy.generateLeaves?.(channels.slice(1)) ?? [createCompound()]);

  /** Adds an output frame to a rank's latest stage, and returns the matching input frame. */
  function send(rank: number, name: string, band: Band): FrameSpec {
    stages[childOf(rank)].at(-1)?.outputs.push({ name, viewport: bandToViewport(band) });
    return { name };
  }

  function addRounds(group: ScheduleGroup): void {
    if (group.count === 1) return;
    group.subgroups.forEach(addRounds);
    const round = schedule.rounds > 1 ? `, round ${group.rounds}` : '';
    const inputs = group.shares.map((share) =>
      share.sources
        .flat()
        .filter(({ rank }) => rank !== share.rank)
        .map(({ rank, band }) => send(rank, `${nameOf(rank)}>${nameOf(share.rank)}${round}`, band)),
    );
    for (const [index, { rank }] of group.shares.entries())
      stages[childOf(rank)].push(createCompound({ ops: ['assemble', 'readback'], inputs: inputs[index] }));
  }

  addRounds(schedule);
  const inputs = schedule.shares.map(({ rank, band }) => send(rank, `${nameOf(rank)}.result`, band));
  const isBalanced = strategy.balances !== 'none';
  const children = stages.map((own, child) => {
    const range: Band = [rounded(child / count), rounded((child + 1) / count)];
    return createCompound({ channel: sources[child][0], range: isBalanced ? undefined : range, children: own });
  });
  return createCompound({ transparency, equalizers: isBalanced ? [equalizerFor(count)] : [], children, inputs });
}

const equalizerFor = (count: number): SplitEqualizer => ({
  kind: 'load',
  mode: 'DB',
  damping: 0.5,
  resistance: rounded(RESISTANCE / count),
  shareLimit: count === 2 ? SHARE_LIMIT.pair : SHARE_LIMIT.more,
});
