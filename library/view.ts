// From the options of one picture to a camera and a frame request.
import * as z from 'zod';
import type { Box } from '../common/geometry.ts';
import type { FrameRequest } from '../common/plan.ts';
import type { Camera } from '../common/view.ts';
import { layOutFigure, type FigureLayout } from '../image/figure/layout.ts';
import type { BlobSource } from '../scene/asset.ts';
import { cameraOnPath } from '../scene/graph/camera-path.ts';
import { orbited } from '../scene/graph/camera.ts';
import {
  measureDisplays,
  pictureFrustum,
  type DisplayFrustum,
  type DisplayViews,
} from '../scene/graph/display-frustum.ts';
import { applyPatch } from '../scene/graph/draft.ts';
import { sceneBoxes, visibleSceneBoxes } from '../scene/graph/extent.ts';
import { DEFAULT_FOV, enclosingBox, frameCamera, VIEW_NAMES, type ViewName } from '../scene/graph/framing.ts';
import { DEFAULT_BACKGROUND, stepCountOf, type LoadedScene, type SceneGraph } from '../scene/graph/index.ts';
import { findZUpFront } from '../scene/graph/orientation.ts';
import { viewSchema } from '../scene/graph/schema.ts';
import { countStepFrames, stepAtFrame } from '../scene/graph/timeline.ts';
import { validate } from '../scene/graph/validate.ts';
import { showsStream } from '../scene/streams/nodes.ts';

export interface ViewOptions {
  /** The whole picture. Default: the config's, else 1280x720. */
  size?: [number, number];
  /** Wins over the scene's camera, key by key. Without a position, the view frames everything. */
  camera?: Partial<Camera>;
  /** Frames everything from this side. */
  view?: ViewName;
  /** The frame of the film to show, from 0. It decides the point on the camera path, the orbit's angle and the step. */
  frame?: number;
  /** How many degrees the camera turns in each frame, about its target and right-handed about `up`. */
  orbit?: number;
  /** The time step to show. Default: the scene's `step`, else that of `frame`. */
  step?: number;
  /** Three or four numbers from 0 to 1, or a colour as CSS writes it. */
  background?: number[] | string;
  /** Samples a pixel. Default: 1, its centre. */
  samples?: number;
  /** Multiplies the sizes that are given in pixels: those of points, lines and the least lettering. Default: 1. */
  pixelRatio?: number;
}

const DEFAULT_SIZE: [number, number] = [1280, 720];
const PIXELS_MAX = 2 ** 29;
const SAMPLES_MAX = 64;
const PIXEL_RATIO_MAX = 16;

/** The limit on a side holds for each destination channel, so the planner checks it. */
const side = z.int().min(1);
const optionsSchema = viewSchema
  .extend({
    size: z
      .tuple([side, side])
      .refine(([width, height]) => width * height <= PIXELS_MAX, `a picture may have at most ${PIXELS_MAX} pixels`),
    view: z.enum(VIEW_NAMES),
    frame: z.number().min(0),
    orbit: z.number(),
    step: z.int().min(0),
    samples: z.int().min(1).max(SAMPLES_MAX),
    pixelRatio: z.number().min(1).max(PIXEL_RATIO_MAX),
  })
  .partial();

export type CheckedView = z.output<typeof optionsSchema>;

/** Throws the InputError that drawing with these options would. */
export const checkView = (options: ViewOptions): CheckedView => validate(optionsSchema, options);

/** How many frames the scene's time steps and camera path last: at least 1, and Infinity with a stream. */
export const filmLengthOf = (graph: SceneGraph): number =>
  Math.max(
    showsStream(graph) ? Infinity : 1,
    graph.settings.step === undefined ? countStepFrames(graph) : 1,
    Math.floor(graph.settings.keyframes?.at(-1)?.frame ?? 0) + 1,
  );

export const selectStep = (graph: SceneGraph, { frame = 0, step }: Pick<ViewOptions, 'frame' | 'step'>): number =>
  Math.min(step ?? graph.settings.step ?? stepAtFrame(graph, frame), stepCountOf(graph) - 1);

/** What framing needs besides the scene. Without `displayViews`, the display is a plain picture of the given size. */
export interface FramingContext {
  blobs: BlobSource;
  displayViews?: DisplayViews;
  /** The picture's size, where the options give none. */
  size?: [number, number];
}

const axesBoxes = new WeakMap<SceneGraph['nodes'], Box>();

/** The box that axes are drawn along. */
export async function measureAxesBox(scene: LoadedScene, blobs: BlobSource): Promise<Box> {
  const box = axesBoxes.get(scene.graph.nodes) ?? enclosingBox(await sceneBoxes(scene, blobs));
  axesBoxes.set(scene.graph.nodes, box);
  return box;
}

/** Narrows a display to the part that legends and annotations leave free. */
function withinMargins(display: DisplayFrustum, margins: FigureLayout['margins']): DisplayFrustum {
  const { left, right, bottom, top } = display.window;
  const window = {
    left: left + (right - left) * margins.left,
    right: right - (right - left) * margins.right,
    bottom: bottom + (top - bottom) * margins.bottom,
    top: top - (top - bottom) * margins.top,
  };
  return { ...display, window };
}

// Framing goes through every page of the scene, and a film asks for the same framing in each frame.
const lastFraming = new WeakMap<SceneGraph['nodes'], { key: string; camera: Camera }>();

/** The options' keys win over the camera path, and that over the scene's camera. What is still missing is framed. */
export async function resolveCamera(
  scene: LoadedScene,
  options: CheckedView,
  context: FramingContext,
): Promise<Camera> {
  const { size, frame = 0, orbit = 0 } = options;
  const { nodes, settings } = scene.graph;
  const base = settings.keyframes?.length ? cameraOnPath(settings.keyframes, frame) : (settings.camera ?? {});
  const wanted = applyPatch<Partial<Camera>>(base, options.camera ?? {});
  const view = options.view ?? (wanted.position ? undefined : settings.view);
  if (wanted.position && wanted.target && !view) return orbited(frameCamera([], wanted), frame * orbit);

  const { blobs, displayViews } = context;
  const [fov, [width, height]] = [wanted.fov ?? DEFAULT_FOV, size ?? context.size ?? DEFAULT_SIZE];
  const figure = layOutFigure(scene, { ...options, size: [width, height] });
  const whole = displayViews ? measureDisplays(displayViews, fov) : [pictureFrustum(fov, width / height)];
  const displays = figure ? whole.map((display) => withinMargins(display, figure.margins)) : whole;
  const framing = { ...wanted, view, displays, turning: orbit !== 0 };
  const key = JSON.stringify([framing, figure?.axes]);
  let last = lastFraming.get(nodes);
  if (last?.key !== key) {
    const boxes = figure?.axes ? [await measureAxesBox(scene, blobs)] : await visibleSceneBoxes(scene, blobs);
    last = { key, camera: frameCamera(boxes, { ...framing, zUpFront: findZUpFront(scene) }) };
    lastFraming.set(nodes, last);
  }
  return orbited(last.camera, frame * orbit);
}

/** The request for an exact frame. */
export function buildFrameRequest(graph: SceneGraph, options: CheckedView, camera: Camera): FrameRequest {
  const { size, background = graph.settings.background ?? DEFAULT_BACKGROUND, samples = 1, pixelRatio } = options;
  const step = selectStep(graph, options);
  return { camera, background, size, samples, pixelRatio, step, resolution: 1, errorPixels: 0, tint: false };
}
