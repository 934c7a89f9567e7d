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
type Item = string | undefined | false | Item[];

const number = (value: number): string => value.toFixed(12).replace(/\.?0+$/, '');
const key = (name: string, value: Granularity | readonly number[] | undefined): Item =>
  value !== undefined && `${name} ${typeof value === 'number' ? number(value) : `[ ${value.map(number).join(' ')} ]`}`;
const word = (name: string, value?: string): Item => value && `${name} ${value.toUpperCase()}`;
const set = (name: string, values?: readonly string[]): Item =>
  values && `${name} ${['[', ...values, ']'].join(' ').toUpperCase()}`;
const viewportOf = (viewport?: ConfigViewport): Item =>
  viewport?.join() !== FULL_VIEWPORT.join() && key('viewport', viewport);

function quoted(value: string): string {
  if (/["\n\r]/.test(value))
    throw new InputError(`${JSON.stringify(value)} cannot be written in a config: it has a quote or a line break`);
  return `"${value}"`;
}

const text = (name: string, value?: string): Item => value && `${name} ${quoted(value)}`;
const linesOf = (item: Item): string[] => (Array.isArray(item) ? item.flatMap(linesOf) : item ? [item] : []);

function block(head: string, ...items: Item[]): string[] {
  const lines = linesOf(items);
  const length = lines.reduce((total, line) => total + line.length + 1, head.length);
  if (lines.length === 0) return [`${head} {}`];
  return length <= LINE_MAX && !lines.includes('}')
    ? [`${head} { ${lines.join(' ')} }`]
    : [`${head} {`, ...lines.map((line) => `  ${line}`), '}'];
}

const attributes = (...items: Item[]): Item => linesOf(items).length > 0 && block('attributes', items);

/** Throws `InputError` if the text would be too large to be read again. */
export function printConfig(config: Config): string {
  const body = block(
    'config',
    config.latency !== 1 && key('latency', config.latency),
    attributes(config.eyeBase !== 0.05 && key('eye_base', config.eyeBase), !config.robust && 'robustness OFF'),
    nodesOf(config),
    config.observers.map(observerOf),
    config.layouts.map((layout) => layoutOf(layout, config)),
    config.canvases.map((canvas) => canvasOf(canvas, config)),
    config.compounds.map((compound) => compoundOf(compound, config)),
  );
  const printed = ['#Equalizer 1.2 ascii', '', ...block('server', body), ''].join('\n');
  if (printed.length > CONFIG_BYTES_MAX)
    throw new InputError(
      `this config would take over ${CONFIG_BYTES_MAX / 2 ** 20} MB; radix-k needs far fewer frames`,
    );
  return printed;
}

function nodesOf({ nodes, pipes, windows, channels }: Config): Item {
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
                viewportOf(window.viewport),
                attributes(window.fullscreen && 'hint_fullscreen ON'),
              ],
              channelsOn
                .get(window)
                ?.map(({ name, viewport }) => block('channel', text('name', name), viewportOf(viewport))),
            ),
          ),
        ),
      ),
    ),
  );
}

function observerOf({ name, eyes, focuses, focusDistance }: Observer): Item {
  const focus = focuses && [key('focus_distance', focusDistance), 'focus_mode relative_to_observer'];
  return block(
    'observer',
    text('name', name),
    EYES.map((eye) => key(`eye_${eye}`, eyes[eye])),
    focus,
  );
}

function frustumOf(frustum?: FrustumSpec): Item {
  if (frustum?.kind === 'wall') {
    const { bottomLeft, bottomRight, topLeft } = frustum;
    return block('wall', key('bottom_left', bottomLeft), key('bottom_right', bottomRight), key('top_left', topLeft));
  }
  if (!frustum) return undefined;
  const { origin, distance, fov, hpr } = frustum;
  return block('projection', key('origin', origin), key('distance', distance), key('fov', fov), key('hpr', hpr));
}

function layoutOf({ name, views }: ConfigLayout, { observers }: Config): Item {
  return block(
    'layout',
    text('name', name),
    views.map((view) =>
      block(
        'view',
        [text('name', view.name), viewportOf(view.viewport), view.stereo && 'mode STEREO'],
        [view.observer && key('observer', observers.indexOf(view.observer)), frustumOf(view.frustum)],
      ),
    ),
  );
}

function canvasOf(canvas: ConfigCanvas, { layouts }: Config): Item {
  return block(
    'canvas',
    text('name', canvas.name),
    canvas.layouts.map((layout) => (layout ? key('layout', layouts.indexOf(layout)) : 'layout OFF')),
    frustumOf(canvas.frustum),
    canvas.segments.map(({ name, channel, viewport, eyes, frustum }) =>
      block(
        'segment',
        [text('name', name), channel && `channel ${quoted(channel.name)}`, viewportOf(viewport)],
        [eyes.length < EYES.length && set('eye', eyes), frustumOf(frustum)],
      ),
    ),
  );
}

function channelOf({ name, shows }: ConfigChannel, { canvases, layouts }: Config): string {
  if (!shows) return `channel ${quoted(name)}`;
  const { canvas, segment, layout, view } = shows;
  const place = `canvas ${canvases.indexOf(canvas)} segment ${canvas.segments.indexOf(segment)}`;
  return `channel ( ${place} layout ${layouts.indexOf(layout)} view ${layout.views.indexOf(view)} )`;
}

function equalizerOf(equalizer: Equalizer): Item {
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

const frameOf = (head: string, { name, viewport, zoom }: FrameSpec): Item =>
  block(head, text('name', name), viewportOf(viewport), key('zoom', zoom));

const queueOf = (head: string, queue?: TileQueue): Item =>
  queue && block(head, text('name', queue.name), key('size', queue.size));

/** The keys that say which part of the work a compound has, and what it does with it. */
export function printDecomposition(compound: Compound): string[] {
  return linesOf([
    [viewportOf(compound.viewport), key('range', compound.range), key('pixel', compound.pixel)],
    [key('subpixel', compound.subpixel), key('zoom', compound.zoom)],
    [key('period', compound.period), key('phase', compound.phase), set('eye', compound.eyes)],
    [word('content', compound.content), word('transparency', compound.transparency), set('task', compound.ops)],
    compound.equalizers.map(equalizerOf),
    [queueOf('outputtiles', compound.outputQueue), queueOf('inputtiles', compound.inputQueue)],
  ]);
}

function compoundOf(compound: Compound, config: Config): Item {
  return block(
    'compound',
    [text('name', compound.name), compound.channel && channelOf(compound.channel, config)],
    [printDecomposition(compound), frustumOf(compound.frustum)],
    attributes(
      word('stereo_mode', compound.stereoMode),
      set('stereo_anaglyph_left_mask', compound.leftMask),
      set('stereo_anaglyph_right_mask', compound.rightMask),
    ),
    compound.children.map((child) => compoundOf(child, config)),
    compound.inputs.map((frame) => frameOf('inputframe', frame)),
    compound.outputs.map((frame) => frameOf('outputframe', frame)),
  );
}
