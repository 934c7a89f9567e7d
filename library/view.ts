// From the options of one picture to a camera and a request.
import * as z from 'zod';
import type { FrameRequest } from '../common/plan.ts';
import type { Camera } from '../common/view.ts';
import type { BlobSource } from '../scene/asset.ts';
import { cameraOnPath, orbited } from '../scene/graph/camera.ts';
import { applyPatch } from '../scene/graph/draft.ts';
import { validate } from '../scene/graph/validate.ts';
import { visibleSceneBoxes } from '../scene/graph/extent.ts';
import { frameCamera, VIEW_NAMES, type ViewName } from '../scene/graph/framing.ts';
import { DEFAULT_BACKGROUND, stepCountOf, type Assets, type SceneGraph } from '../scene/graph/index.ts';
import { findZUpFront } from '../scene/graph/orientation.ts';
import { viewSchema } from '../scene/graph/schema.ts';

export interface ViewOptions {
  /** The whole picture. Default: the config's, else 1280x720. */
  size?: [number, number];
  /** Wins over the scene's camera, key by key. Without a position, the view frames everything. */
  camera?: Partial<Camera>;
  /** Frames everything from this side. */
  view?: ViewName;
  /** The frame of the film to show, from 0: it sets the place on the camera path, the turn and the step. */
  frame?: number;
  /** How many degrees the camera turns in each frame, about its target and right-handed about `up`. */
  orbit?: number;
  /** The step of sequences to show. Default: the scene's `step`, else `frame`. */
  step?: number;
  /** Three or four numbers from 0 to 1, or a colour as CSS writes it. */
  background?: number[] | string;
  /** Samples a pixel. Default: 1, its centre. */
  samples?: number;
}

const DEFAULT_SIZE: [number, number] = [1280, 720];

const PIXELS_MAX = 2 ** 29;
const SAMPLES_MAX = 64;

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
  })
  .partial();

/** Throws the InputError that drawing with these options would. */
export const checkView = (options: ViewOptions): z.output<typeof optionsSchema> => validate(optionsSchema, options);

/** How many frames the scene's sequences and camera path last; at least 1. */
export const filmLengthOf = (graph: SceneGraph): number =>
  Math.max(
    graph.settings.step === undefined ? stepCountOf(graph) : 1,
    Math.floor(graph.settings.keyframes?.at(-1)?.frame ?? 0) + 1,
  );

export const selectStep = (graph: SceneGraph, { frame = 0, step }: ViewOptions): number =>
  Math.min(step ?? graph.settings.step ?? Math.floor(frame), stepCountOf(graph) - 1);

/** One version of a scene, with all that it takes to look at it. */
export interface SceneSnapshot {
  graph: SceneGraph;
  assets: Assets;
  blobs: BlobSource;
}

// Framing goes through every page of the scene, and a film asks for the same framing in each frame.
const lastFraming = new WeakMap<SceneGraph['nodes'], { key: string; camera: Camera }>();

export async function resolveCamera({ graph, assets, blobs }: SceneSnapshot, options: ViewOptions): Promise<Camera> {
  const { size = DEFAULT_SIZE, camera = {}, view, frame = 0, orbit = 0 } = checkView(options);
  const { keyframes = [], camera: own = {} } = graph.settings;
  const wanted = applyPatch<Partial<Camera>>(keyframes.length > 0 ? cameraOnPath(keyframes, frame) : own, camera);
  const framing = { ...wanted, view, aspect: size[0] / size[1], turning: orbit !== 0 };
  const key = JSON.stringify(framing);
  let last = lastFraming.get(graph.nodes);
  if (last?.key !== key) {
    const placed = wanted.position && wanted.target && !view;
    const boxes = placed ? [] : await visibleSceneBoxes(graph, assets, blobs);
    last = {
      key,
      camera: frameCamera(boxes, placed ? framing : { ...framing, zUpFront: findZUpFront(graph, assets) }),
    };
    lastFraming.set(graph.nodes, last);
  }
  return orbited(last.camera, frame * orbit);
}

/** An exact frame. `configSize` stands in for a size that the options leave out. */
export async function buildFrameRequest(
  subject: SceneSnapshot,
  options: ViewOptions,
  configSize: [number, number],
): Promise<FrameRequest> {
  const { graph } = subject;
  const { size, background = graph.settings.background ?? DEFAULT_BACKGROUND, samples = 1 } = checkView(options);
  const camera = await resolveCamera(subject, { ...options, size: size ?? configSize });
  return {
    camera,
    background,
    size,
    samples,
    step: selectStep(graph, options),
    resolution: 1,
    errorPixels: 0,
    tint: false,
  };
}
