// Adds what a file may leave out: canvases for a config that has none, and compounds for views that have none.
import { createCompound, destinationCompounds, EYES, FULL_VIEWPORT, isDestination } from './model.ts';
import type {
  ConfigCanvas,
  ConfigChannel,
  Compound,
  Config,
  EyeName,
  FrustumSpec,
  ConfigLayout,
  LayoutView,
  CanvasSegment,
} from './model.ts';
import { closeSlivers } from './slivers.ts';

export function completeConfig(config: Config, version: number): Config {
  if (config.canvases.length === 0) for (const root of config.compounds) addImplicitCanvases(config, root);
  for (const chain of destinationCompounds(config.compounds)) {
    // A declared channel shows a picture only if a compound gives it a frustum.
    if (!chain[0].channel?.shows && chain.some(({ frustum }) => frustum)) {
      const frustum = chain.find((compound) => compound.frustum)?.frustum;
      addCanvas(config, [chain[0]], frustum);
    }
  }
  config.warnings = [...config.warnings, ...config.compounds.flatMap(closeSlivers)];
  if (version < 1.1) moveEyesToSegments(config);
  const used = new Set(destinationCompounds(config.compounds).map(([{ channel }]) => channel));
  const unused = config.channels.filter((channel) => isDestination(channel) && !used.has(channel));
  for (const channel of unused) config.compounds.push(createCompound({ channel }));
  return config;
}

function addImplicitCanvases(config: Config, root: Compound): void {
  if (root.channel) return addCanvas(config, [root], undefined);
  const outputs = root.children.filter(({ channel }) => channel);
  if (outputs.length > 0) addCanvas(config, outputs, root.frustum);
  for (const child of root.children) if (!child.channel) addImplicitCanvases(config, child);
}

/** Makes a canvas with one full view and a segment for each of `compounds`, and points them at it. */
function addCanvas(config: Config, compounds: Compound[], frustum: FrustumSpec | undefined): void {
  const view: LayoutView = { name: '', viewport: FULL_VIEWPORT, stereo: false, observer: config.observers.at(0) };
  const layout: ConfigLayout = { name: '', views: [view] };
  const canvas: ConfigCanvas = { name: '', layouts: [layout], segments: [], frustum };
  config.layouts.push(layout);
  config.canvases.push(canvas);
  for (const compound of compounds) {
    const { channel, viewport = FULL_VIEWPORT } = compound;
    if (!channel) continue;
    const segment: CanvasSegment = { name: '', channel, viewport, eyes: [...EYES], frustum: compound.frustum };
    const destination = { ...channel, shows: { canvas, segment, layout, view } };
    canvas.segments.push(segment);
    config.channels.push(destination);
    compound.viewport = undefined;
    replaceChannel(compound, channel, destination);
  }
}

function replaceChannel(compound: Compound, from: ConfigChannel, to: ConfigChannel): void {
  if (compound.channel === from) compound.channel = to;
  for (const child of compound.children) replaceChannel(child, from, to);
}

/** Before version 1.1, compounds chose stereo. Since then views and segments do. */
function moveEyesToSegments(config: Config): void {
  const eyesBySegment = new Map<CanvasSegment, EyeName[]>();
  for (const chain of destinationCompounds(config.compounds)) {
    const shows = chain[0].channel?.shows;
    if (!shows) continue;
    const eyes = chain.find((compound) => compound.eyes)?.eyes ?? [...EYES];
    if (!eyes.includes('cyclop')) {
      shows.view.stereo = true;
      eyes.unshift('cyclop');
    }
    eyesBySegment.set(shows.segment, [...(eyesBySegment.get(shows.segment) ?? []), ...eyes]);
  }
  for (const [segment, eyes] of eyesBySegment) segment.eyes = segment.eyes.filter((eye) => eyes.includes(eye));
}
