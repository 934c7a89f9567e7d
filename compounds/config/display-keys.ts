// The grammar of observers, layouts, canvases and frusta.
import { viewportToUnitRect, intersectUnitRects } from '../unit-rect.ts';
import { EYES, eyePositions, FULL_VIEWPORT } from './model.ts';
import type { ConfigCanvas, FrustumSpec, ConfigLayout, LayoutView, Observer, CanvasSegment } from './model.ts';
import { ignored, type BlockGrammar, type ConfigReader } from './reader.ts';
import { addChannel } from './resource-keys.ts';

const OVERLAPS_TRIED_MAX = 10_000_000;

export const WALL: BlockGrammar<FrustumSpec & { kind: 'wall' }> = {
  bottom_left: (wall, reader) => (wall.bottomLeft = reader.vec3()),
  bottom_right: (wall, reader) => (wall.bottomRight = reader.vec3()),
  top_left: (wall, reader) => (wall.topLeft = reader.vec3()),
  // Nothing tracks the head, so a wall that follows it stands where a fixed one does.
  type: (_, reader) => reader.word(['fixed', 'HMD']),
};

export const PROJECTION: BlockGrammar<FrustumSpec & { kind: 'projection' }> = {
  origin: (projection, reader) => (projection.origin = reader.vec3()),
  distance: (projection, reader) => (projection.distance = reader.float()),
  fov: (projection, reader) => (projection.fov = reader.pair()),
  hpr: (projection, reader) => (projection.hpr = reader.vec3()),
};

export const FRUSTUM: BlockGrammar<{ frustum?: FrustumSpec }> = {
  wall: (owner, reader) => (owner.frustum = reader.block({ kind: 'wall', location: reader.keyLocation }, WALL)),
  projection(owner, reader) {
    owner.frustum = reader.block({ kind: 'projection', location: reader.keyLocation }, PROJECTION);
  },
};

export const SWAP_BARRIER: BlockGrammar<unknown> = {
  ...ignored('name', (reader) => reader.string()),
  ...ignored('NV_group NV_barrier', (reader) => reader.attribute()),
};

/** A swap barrier needs no action, since a frame's pictures are always delivered together. */
export const BARRIER = ignored('swapbarrier', (reader) => reader.block(undefined, SWAP_BARRIER));

export const OBSERVER: BlockGrammar<Observer> = {
  name: (observer, reader) => (observer.name = reader.string()),
  eye_base: (observer, reader) => (observer.eyes = eyePositions(reader.float())),
  eye_left: (observer, reader) => (observer.eyes.left = reader.vec3()),
  eye_cyclop: (observer, reader) => (observer.eyes.cyclop = reader.vec3()),
  eye_right: (observer, reader) => (observer.eyes.right = reader.vec3()),
  focus_distance: (observer, reader) => (observer.focusDistance = reader.float()),
  focus_mode: (observer, reader) => (observer.focuses = String(reader.attribute()).startsWith('RELATIVE')),
  opencv_camera: (_, reader) => reader.attribute(),
  vrpn_tracker: (_, reader) => reader.string(),
};

export const VIEW_ATTRIBUTES = ignored('deflect_host', (reader) => reader.string());

export const VIEW: BlockGrammar<LayoutView> = {
  name: (view, reader) => (view.name = reader.string()),
  viewport: (view, reader) => (view.viewport = reader.viewport()),
  mode: (view, reader) => (view.stereo = reader.word(['MONO', 'STEREO']) === 'STEREO'),
  observer(view, reader) {
    view.observer = reader.lookUp('observer', reader.config.observers, reader.config.observers);
  },
  attributes: (view, reader) => reader.block(view, VIEW_ATTRIBUTES),
  ...FRUSTUM,
};

export const LAYOUT: BlockGrammar<ConfigLayout> = {
  name: (layout, reader) => (layout.name = reader.string()),
  view: (layout, reader) => layout.views.push(reader.block({ name: '', viewport: FULL_VIEWPORT, stereo: false }, VIEW)),
};

export const SEGMENT: BlockGrammar<CanvasSegment> = {
  name: (segment, reader) => (segment.name = reader.string()),
  channel: (segment, reader) => (segment.channel = reader.lookUp('channel', reader.config.channels)),
  viewport: (segment, reader) => (segment.viewport = reader.viewport()),
  eye: (segment, reader) => (segment.eyes = reader.set(EYES)),
  ...FRUSTUM,
  ...BARRIER,
};

export const CANVAS: BlockGrammar<ConfigCanvas> = {
  name: (canvas, reader) => (canvas.name = reader.string()),
  layout(canvas, reader) {
    const { layouts } = reader.config;
    canvas.layouts.push(reader.accept('word', 'OFF') ? undefined : reader.lookUp('layout', layouts, layouts));
  },
  segment(canvas, reader) {
    const location = reader.keyLocation;
    const segment = reader.block<CanvasSegment>({ name: '', viewport: FULL_VIEWPORT, eyes: [...EYES] }, SEGMENT);
    if (!segment.channel)
      reader.config.warnings.push({ severity: 'warning', message: 'segment has no channel', location });
    canvas.segments.push(segment);
  },
  ...FRUSTUM,
  ...BARRIER,
};

export function readObserver(reader: ConfigReader): void {
  const observer = { name: '', eyes: eyePositions(reader.config.eyeBase), focusDistance: 1, focuses: false };
  reader.config.observers.push(reader.block(observer, OBSERVER));
}

/** Reads a canvas, and adds a destination channel wherever one of its segments meets a view. */
export function readCanvas(reader: ConfigReader): void {
  const location = reader.keyLocation;
  const canvas = reader.block<ConfigCanvas>({ name: '', layouts: [], segments: [] }, CANVAS);
  reader.config.canvases.push(canvas);
  for (const layout of new Set(canvas.layouts.filter((listed) => listed !== undefined))) {
    if (layout.views.length * canvas.segments.length > OVERLAPS_TRIED_MAX)
      reader.fail(`a layout's views times a canvas's segments may be at most ${OVERLAPS_TRIED_MAX}`, location);
    for (const view of layout.views)
      for (const segment of canvas.segments)
        if (
          segment.channel &&
          intersectUnitRects(viewportToUnitRect(view.viewport), viewportToUnitRect(segment.viewport))
        )
          addChannel(reader, { ...segment.channel, shows: { canvas, segment, layout, view } });
  }
}
