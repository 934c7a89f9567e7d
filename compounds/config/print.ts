// A config as `.eqc` text that reads back as the same config.
import { InputError } from '../../common/errors.ts';
import { groupBy } from '../../common/collections.ts';
import { EYES, FULL_VIEWPORT } from './model.ts';
import type {
  ConfigCanvas,
  ConfigChannel,
  Compound,
  Config,
  Equalizer,
  FrameSpec,
  FrustumSpec,
  ConfigLayout,
  Observer,
} from './model.ts';
import type { TileQueue, Granularity, ConfigViewport } from './model.ts';
import { CONFIG_BYTES_MAX } from './parse.ts';

const LINE_MAX = 100;

/** Lines of text. Whatever is absent or at its default is left out. */
type Lines = string | undefined | false | Lines[];

const number = (value: number): string => value.toFixed(12).replace(/\.?0+$/, '');
const key = (name: string, value: Granularity | readonly number[] | undefined): Lines =>
  value !== undefined && `${name} ${typeof value === 'number' ? number(value) : `[ ${value.map(number).join(' ')} ]`}`;
const word = (name: string, value?: string): Lines => value && `${name} ${value.toUpperCase()}`;
const set = (name: string, values?: readonly string[]): Lines =>
  values && `${name} ${['[', ...values, ']'].join(' ').toUpperCase()}`;
const printViewport = (viewport?: ConfigViewport): Lines =>
  viewport?.join() !== FULL_VIEWPORT.join() && key('viewport', viewport);

function quoted(value: string): string {
  if (/["\n\r]/.test(value))
    throw new InputError(`${JSON.stringify(value)} cannot be written in a config: it has a quote or a line break`);
  return `"${value}"`;
}

const text = (name: string, value?: string): Lines => value && `${name} ${quoted(value)}`;
const flattenLines = (item: Lines): string[] => (Array.isArray(item) ? item.flatMap(flattenLines) : item ? [item] : []);

function block(head: string, ...items: Lines[]): string[] {
  const lines = flattenLines(items);
  const length = lines.reduce((total, line) => total + line.length + 1, head.length);
  if (lines.length === 0) return [`${head} {}`];
  return length <= LINE_MAX && !lines.includes('}')
    ? [`${head} { ${lines.join(' ')} }`]
    : [`${head} {`, ...lines.map((line) => `  ${line}`), '}'];
}

const attributes = (...items: Lines[]): Lines => flattenLines(items).length > 0 && block('attributes', items);

/** Throws `InputError` if the text would be too large to be read again. */
export function printConfig(config: Config): string {
  const body = block(
    'config',
    config.latency !== 1 && key('latency', config.latency),
    attributes(config.eyeBase !== 0.05 && key('eye_base', config.eyeBase), !config.robust && 'robustness OFF'),
    printNodes(config),
    config.observers.map(printObserver),
    config.layouts.map((layout) => printLayout(layout, config)),
    config.canvases.map((canvas) => printCanvas(canvas, config)),
    config.compounds.map((compound) => printCompound(compound, config)),
  );
  const printed = ['#Equalizer 1.2 ascii', '', ...block('server', body), ''].join('\n');
  if (printed.length > CONFIG_BYTES_MAX)
    throw new InputError(
      `this config would take over ${CONFIG_BYTES_MAX / 2 ** 20} MB; radix-k needs far fewer frames`,
    );
  return printed;
}

function printNodes({ nodes, pipes, windows, channels }: Config): Lines {
  const pipesOn = groupBy(pipes, ({ node }) => node);
  const windowsOn = groupBy(windows, ({ pipe }) => pipe);
  const channelsOn = groupBy(channels, ({ window, shows }) => !shows && window);
  return nodes.map((node) =>
    block(
      node.isApplication ? 'appNode' : 'node',
      text('name', node.name),
      text('host', node.host),
      attributes(
        text('launch_command', node.launchCommand),
        node.launchQuote && `launch_command_quote '${node.launchQuote}'`,
        key('launch_timeout', node.launchTimeoutMs),
      ),
      pipesOn.get(node)?.map((pipe) =>
        block(
          'pipe',
          [text('name', pipe.name), key('device', pipe.device), key('viewport', pipe.viewport)],
          windowsOn.get(pipe)?.map((window) =>
            block(
              'window',
              [
                text('name', window.name),
                printViewport(window.viewport),
                attributes(window.fullscreen && 'hint_fullscreen ON'),
              ],
              channelsOn
                .get(window)
                ?.map(({ name, viewport }) => block('channel', text('name', name), printViewport(viewport))),
            ),
          ),
        ),
      ),
    ),
  );
}

function printObserver({ name, eyes, focuses, focusDistance }: Observer): Lines {
  const focus = focuses && [key('focus_distance', focusDistance), 'focus_mode relative_to_observer'];
  return block(
    'observer',
    text('name', name),
    EYES.map((eye) => key(`eye_${eye}`, eyes[eye])),
    focus,
  );
}

function printFrustum(frustum?: FrustumSpec): Lines {
  if (frustum?.kind === 'wall') {
    const { bottomLeft, bottomRight, topLeft } = frustum;
    return block('wall', key('bottom_left', bottomLeft), key('bottom_right', bottomRight), key('top_left', topLeft));
  }
  if (!frustum) return undefined;
  const { origin, distance, fov, hpr } = frustum;
  return block('projection', key('origin', origin), key('distance', distance), key('fov', fov), key('hpr', hpr));
}

function printLayout({ name, views }: ConfigLayout, { observers }: Config): Lines {
  return block(
    'layout',
    text('name', name),
    views.map((view) =>
      block(
        'view',
        [text('name', view.name), printViewport(view.viewport), view.stereo && 'mode STEREO'],
        [view.observer && key('observer', observers.indexOf(view.observer)), printFrustum(view.frustum)],
      ),
    ),
  );
}

function printCanvas(canvas: ConfigCanvas, { layouts }: Config): Lines {
  return block(
    'canvas',
    text('name', canvas.name),
    canvas.layouts.map((layout) => (layout ? key('layout', layouts.indexOf(layout)) : 'layout OFF')),
    printFrustum(canvas.frustum),
    canvas.segments.map(({ name, channel, viewport, eyes, frustum }) =>
      block(
        'segment',
        [text('name', name), channel && `channel ${quoted(channel.name)}`, printViewport(viewport)],
        [eyes.length < EYES.length && set('eye', eyes), printFrustum(frustum)],
      ),
    ),
  );
}

function printChannel({ name, shows }: ConfigChannel, { canvases, layouts }: Config): string {
  if (!shows) return `channel ${quoted(name)}`;
  const { canvas, segment, layout, view } = shows;
  const place = `canvas ${canvases.indexOf(canvas)} segment ${canvas.segments.indexOf(segment)}`;
  return `channel ( ${place} layout ${layouts.indexOf(layout)} view ${layout.views.indexOf(view)} )`;
}

function printEqualizer(equalizer: Equalizer): Lines {
  const head = `${equalizer.kind}_equalizer`;
  switch (equalizer.kind) {
    case 'load':
    case 'tree':
      return block(
        head,
        [word('mode', equalizer.mode), key('damping', equalizer.damping), key('boundary', equalizer.boundary)],
        [key('resistance', equalizer.resistance), key('share_limit', equalizer.shareLimit)],
        key('assemble_only_limit', equalizer.assembleOnlyLimit),
      );
    case 'tile':
      return block(head, key('size', equalizer.size));
    case 'DFR':
      return block(head, key('framerate', equalizer.framerate), key('damping', equalizer.damping));
    default:
      return block(head);
  }
}

const printFrame = (head: string, { name, viewport, zoom }: FrameSpec): Lines =>
  block(head, text('name', name), printViewport(viewport), key('zoom', zoom));

const printQueue = (head: string, queue?: TileQueue): Lines =>
  queue && block(head, text('name', queue.name), key('size', queue.size));

/** The keys that say which part of the work a compound has, and what it does with it. */
export function printDecomposition(compound: Compound): string[] {
  return flattenLines([
    [printViewport(compound.viewport), key('range', compound.range), key('pixel', compound.pixel)],
    [key('subpixel', compound.subpixel), key('zoom', compound.zoom)],
    [key('period', compound.period), key('phase', compound.phase), set('eye', compound.eyes)],
    [word('content', compound.content), word('transparency', compound.transparency), set('task', compound.ops)],
    compound.equalizers.map(printEqualizer),
    [printQueue('outputtiles', compound.outputQueue), printQueue('inputtiles', compound.inputQueue)],
  ]);
}

function printCompound(compound: Compound, config: Config): Lines {
  return block(
    'compound',
    [text('name', compound.name), compound.channel && printChannel(compound.channel, config)],
    [printDecomposition(compound), printFrustum(compound.frustum)],
    attributes(
      word('stereo_mode', compound.stereoMode),
      set('stereo_anaglyph_left_mask', compound.leftMask),
      set('stereo_anaglyph_right_mask', compound.rightMask),
    ),
    compound.children.map((child) => printCompound(child, config)),
    compound.inputs.map((frame) => printFrame('inputframe', frame)),
    compound.outputs.map((frame) => printFrame('outputframe', frame)),
  );
}
