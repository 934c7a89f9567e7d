// The grammar of compounds, their frames and their equalizers.
import { TRANSPARENCIES } from '../strategies/index.ts';
import { BARRIER, FRUSTUM } from './display-keys.ts';
import { CHANNEL_OPS, MASK_COLORS, createCompound, EYES } from './model.ts';
import type { ConfigChannel, Compound, Equalizer, FrameSpec, TileQueue, ResolutionEqualizer } from './model.ts';
import type { SegmentView, SplitEqualizer, SplitMode, StereoMode } from './model.ts';
import { capitals, type BlockGrammar, type ConfigReader } from './reader.ts';

const BUFFERS = ['color', 'depth'];
const CONTENTS = ['opaque', 'transparent', 'all'] as const;
const SPLIT_MODES: SplitMode[] = ['2D', 'VERTICAL', 'HORIZONTAL', 'DB'];
const STEREO_MODES: StereoMode[] = ['ANAGLYPH', 'PASSIVE', 'QUAD'];
const FRAME_TYPES = ['memory', 'texture'];
const ZOOM_MAX = 16;
const COMPOUNDS_MAX = 100_000;
const DRAWING_LEAVES_MAX = 10_000;
export const COMPOUND_WORDS = [
  ...capitals([...BUFFERS, ...CONTENTS, ...TRANSPARENCIES, ...CHANNEL_OPS, ...MASK_COLORS, ...EYES]),
  ...SPLIT_MODES,
  ...FRAME_TYPES,
];

/** A compound whose block is being read, with the blocks around it. */
interface OpenCompound {
  compound: Compound;
  parent?: OpenCompound;
}

function readZoom(reader: ConfigReader): [number, number] {
  const [x, y] = reader.pair().map((factor) => factor || 1);
  if (Math.min(x, y) < 0 || Math.max(x, y) > ZOOM_MAX) reader.fail(`a zoom must lie between 0 and ${ZOOM_MAX}`);
  return [x, y];
}

/** A frame carries whatever its layers need to be merged exactly, so `buffer` and `type` change nothing. */
export const FRAME: BlockGrammar<FrameSpec> = {
  name: (frame, reader) => (frame.name = reader.string()),
  viewport: (frame, reader) => (frame.viewport = reader.viewport()),
  zoom: (frame, reader) => (frame.zoom = readZoom(reader)),
  buffer: (_, reader) => reader.set(BUFFERS),
  type: (_, reader) => reader.word(FRAME_TYPES),
};

export const QUEUE: BlockGrammar<TileQueue> = {
  name: (queue, reader) => (queue.name = reader.string()),
  size: (queue, reader) => (queue.size = reader.step()),
};

const TREE_EQUALIZER: BlockGrammar<SplitEqualizer> = {
  mode: (equalizer, reader) => (equalizer.mode = reader.word(SPLIT_MODES)),
  damping: (equalizer, reader) => (equalizer.damping = Math.max(0, reader.float())),
  boundary: (equalizer, reader) => (equalizer.boundary = reader.step()),
  resistance: (equalizer, reader) => (equalizer.resistance = reader.step()),
  share_limit: (equalizer, reader) => (equalizer.shareLimit = Math.max(1, reader.float())),
};

export const LOAD_EQUALIZER: BlockGrammar<SplitEqualizer> = {
  ...TREE_EQUALIZER,
  assemble_only_limit: (equalizer, reader) => (equalizer.assembleOnlyLimit = reader.float()),
};

export const DFR_EQUALIZER: BlockGrammar<ResolutionEqualizer> = {
  framerate: (equalizer, reader) => (equalizer.framerate = reader.float()),
  damping: (equalizer, reader) => (equalizer.damping = reader.float()),
};

export const COMPOUND_ATTRIBUTES: BlockGrammar<Partial<Compound>> = {
  stereo_mode(compound, reader) {
    const mode = reader.attribute();
    compound.stereoMode = STEREO_MODES.find((known) => known === mode) ?? 'AUTO';
  },
  stereo_anaglyph_left_mask: (compound, reader) => (compound.leftMask = reader.set(MASK_COLORS)),
  stereo_anaglyph_right_mask: (compound, reader) => (compound.rightMask = reader.set(MASK_COLORS)),
  update_FOV: (_, reader) => reader.attribute(),
};

const DESTINATION: BlockGrammar<Partial<SegmentView>> = {
  canvas(found, reader) {
    found.canvas = reader.lookUp('canvas', reader.config.canvases, reader.config.canvases);
    found.segment = found.canvas.segments[0];
  },
  layout(found, reader) {
    found.layout = reader.lookUp('layout', reader.config.layouts, reader.config.layouts);
    found.view = found.layout.views[0];
  },
  segment(found, reader) {
    const lists = (found.canvas ? [found.canvas] : reader.config.canvases).map(({ segments }) => segments);
    found.segment = reader.lookUp('segment', lists.flat(), lists[0] ?? []);
  },
  view(found, reader) {
    const lists = (found.layout ? [found.layout] : reader.config.layouts).map(({ views }) => views);
    found.view = reader.lookUp('view', lists.flat(), lists[0] ?? []);
  },
};

function readDestination(reader: ConfigReader): ConfigChannel {
  const { canvases, layouts, channels } = reader.config;
  const location = reader.keyLocation;
  const first = { segment: canvases.at(0)?.segments[0], view: layouts.at(0)?.views[0] };
  const { segment, view } = reader.block<Partial<SegmentView>>(first, DESTINATION, '()');
  const channel = channels.find(({ shows }) => shows && shows.segment === segment && shows.view === view);
  return (
    channel ??
    reader.fail("this segment does not show this view: they must overlap, in one of its canvas's layouts", location)
  );
}

const withAncestors = (open: OpenCompound | undefined): Compound[] =>
  open ? [open.compound, ...withAncestors(open.parent)] : [];

/** At and below a destination, its name means it and not the declared channel that it was copied from. */
function readChannel(open: OpenCompound, reader: ConfigReader): ConfigChannel {
  if (reader.peek('bracket', '(')) return readDestination(reader);
  const plain = reader.lookUp('channel', reader.config.channels);
  const destination = withAncestors(open).findLast(({ channel }) => channel)?.channel;
  return destination?.name === plain.name ? destination : plain;
}

/** Names an unnamed frame or queue after the nearest compound or channel that has a name so far. */
function withDefaultName<Item extends { name: string }>(item: Item, prefix: string, open: OpenCompound): Item {
  if (item.name) return item;
  const names = withAncestors(open).map(
    ({ name }, index, chain) => name || chain.slice(index).find(({ channel }) => channel)?.channel?.name,
  );
  const name = names.find(Boolean);
  return { ...item, name: name ? `${prefix}.${name}` : prefix };
}

const readFrame = (open: OpenCompound, reader: ConfigReader): FrameSpec =>
  withDefaultName(reader.block({ name: '', location: reader.keyLocation }, FRAME), 'frame', open);

const readQueue = (reader: ConfigReader): TileQueue => reader.block<TileQueue>({ name: '', size: [64, 64] }, QUEUE);

const equalizer =
  (read: (reader: ConfigReader) => Equalizer) =>
  ({ compound }: OpenCompound, reader: ConfigReader): number =>
    compound.equalizers.push(read(reader));

export const COMPOUND: BlockGrammar<OpenCompound> = {
  name: ({ compound }, reader) => (compound.name = reader.string()),
  channel: (open, reader) => (open.compound.channel = readChannel(open, reader)),
  compound: (open, reader) => open.compound.children.push(readCompound(reader, open)),
  viewport: ({ compound }, reader) => (compound.viewport = reader.viewport()),
  range: ({ compound }, reader) => (compound.range = reader.pair()),
  pixel: ({ compound }, reader) => (compound.pixel = reader.viewport('uint')),
  subpixel: ({ compound }, reader) => (compound.subpixel = reader.pair('uint')),
  zoom: ({ compound }, reader) => (compound.zoom = readZoom(reader)),
  period: ({ compound }, reader) => (compound.period = reader.uint() || 1),
  phase: ({ compound }, reader) => (compound.phase = reader.uint()),
  eye: ({ compound }, reader) => (compound.eyes = reader.set(EYES)),
  task: ({ compound }, reader) => (compound.ops = reader.set(CHANNEL_OPS)),
  buffer: (_, reader) => reader.set(BUFFERS),
  content: ({ compound }, reader) => (compound.content = reader.choice(CONTENTS)),
  transparency: ({ compound }, reader) => (compound.transparency = reader.choice(TRANSPARENCIES)),
  wall: ({ compound }, reader) => FRUSTUM.wall(compound, reader),
  projection: ({ compound }, reader) => FRUSTUM.projection(compound, reader),
  attributes: ({ compound }, reader) => reader.block(compound, COMPOUND_ATTRIBUTES),
  outputframe: (open, reader) => open.compound.outputs.push(readFrame(open, reader)),
  inputframe: (open, reader) => open.compound.inputs.push(readFrame(open, reader)),
  outputtiles: (open, reader) => (open.compound.outputQueue = withDefaultName(readQueue(reader), 'queue', open)),
  inputtiles: (open, reader) => (open.compound.inputQueue = withDefaultName(readQueue(reader), 'queue', open)),
  load_equalizer: equalizer((reader) => reader.block({ kind: 'load', mode: '2D', damping: 0.5 }, LOAD_EQUALIZER)),
  tree_equalizer: equalizer((reader) => reader.block({ kind: 'tree', mode: '2D', damping: 0.5 }, TREE_EQUALIZER)),
  tile_equalizer: equalizer((reader) => ({ kind: 'tile', size: readQueue(reader).size })),
  DFR_equalizer: equalizer((reader) => reader.block({ kind: 'DFR', framerate: 10, damping: 0.5 }, DFR_EQUALIZER)),
  view_equalizer: equalizer((reader) => reader.block({ kind: 'view' }, {})),
  framerate_equalizer: equalizer((reader) => reader.block({ kind: 'framerate' }, {})),
  monitor_equalizer: equalizer((reader) => reader.block({ kind: 'monitor' }, {})),
  ...BARRIER,
};

export function readCompound(reader: ConfigReader, parent?: OpenCompound): Compound {
  const compound = createCompound({ ...reader.defaults.compound, location: reader.keyLocation });
  const { children, ops, location } = reader.block({ compound, parent }, COMPOUND).compound;
  if (++reader.counts.compounds > COMPOUNDS_MAX)
    reader.fail(`there are more than ${COMPOUNDS_MAX} compounds`, location);
  if (children.length === 0 && (ops?.includes('draw') ?? true) && ++reader.counts.drawingLeaves > DRAWING_LEAVES_MAX)
    reader.fail(`more than ${DRAWING_LEAVES_MAX} compounds draw`, location);
  return compound;
}
