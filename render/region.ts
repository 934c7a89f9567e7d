// One rectangle of a draw, and the uniform that `region.wgsl` describes.
import { unit, vec3Of, type Rect, type Vec3 } from '../common/geometry.ts';
import { clamp } from '../common/math.ts';
import type { DrawJob } from './contract.ts';
import { Eye } from './eye.ts';
import { uniformStruct, type Uniform } from './graph/pass.ts';
import { defaultLightsOf } from './lighting/default-lights.ts';
import { measureDepthCue } from './lighting/depth-cue.ts';
import { NO_LIGHTING, type LightingSetup } from './lighting/setup.ts';
import { TINT_SHARE } from './shade/tint.ts';

/** Stands for an infinite face. Shaders divide it by tiny numbers, and the result must stay finite. */
const FACE_REACH = 1e18;
/** How far the guard band reaches past each side of the view, in pixels. Triangles are clipped only there. */
const GUARD_PIXELS = 4096;
/** Rows of a plane are padded to this many pixels: one block of `pack.wgsl`. */
const ROW_ALIGNMENT = 32;
/** They bound the loops of the shaders, and let a pixel of a region fit one word. */
export const REGION_SIZE_MAX = { width: 16384, height: 8192 };

const regionUniform = uniformStruct('region', 'DrawRegion');

export interface DrawRegion {
  job: DrawJob;
  eye: Eye;
  rect: Rect;
  /** Pixels from one row of a plane to the next, and in all its rows. */
  stride: number;
  pixels: number;
  uniform: Uniform;
  lighting: LightingSetup;
}

/** Whether a draw keeps only the fragments in its box, as opposed to whole pages. */
export const isBoxed = ({ task }: DrawJob): boolean =>
  task.content !== 'opaque' && !task.layered && [...task.box.min, ...task.box.max].some(Number.isFinite);

export const strideOf = ({ width }: Rect): number => Math.ceil(width / ROW_ALIGNMENT) * ROW_ALIGNMENT;

export function createRegion(job: DrawJob, rect: Rect): DrawRegion {
  const { view, box, layered } = job.task;
  const { camera, clipPlanes, haze, placeShift } = job.renderList;
  const [eye, stride] = [new Eye(view), strideOf(rect)];
  const lights = defaultLightsOf(camera);
  const [keyLight, headLight, halfway] = lights.map((light) => eye.turn(light));
  const eyeHigh = view.eye.map(Math.fround);
  const uniform = regionUniform({
    ...endsOf(rect),
    focal: eye.focal,
    centre: eye.centre,
    density: view.density,
    pixelRatio: view.pixelRatio ?? 1,
    near: eye.near,
    perspective: view.orthographic ? 0 : 1,
    toWorld: eye.axes.flatMap((axis) => [...axis, 0]),
    boxMin: layered ? vec3Of(() => -FACE_REACH) : cornerOf(eye, box.min),
    boxMax: layered ? vec3Of(() => FACE_REACH) : cornerOf(eye, box.max),
    stride,
    placeShift,
    eyeHigh,
    eyeLow: view.eye.map((value, axis) => value - eyeHigh[axis]),
    inverseUnit: 1 / eye.unit,
    unitBits: (eye.exponent << 23) >>> 0,
    guard: guardBandOf(eye),
    keyLight,
    headLight,
    halfway,
    upward: eye.turn(unit(camera.up)),
    depthCue: measureDepthCue(job.renderList.surfaces, lights[1], eye),
    hazeStart: (haze?.start ?? 0) / eye.unit,
    hazeSlope: haze ? Math.min(eye.unit / (haze.end - haze.start), FACE_REACH) : 0,
    hazeColor: haze?.color ?? [0, 0, 0],
    errorPixels: job.errorPixels * Math.max(...view.density),
    planeList: clipPlanes?.length ?? 0,
    tint: job.tint ? [...job.tint, TINT_SHARE] : [0, 0, 0, 0],
  });
  return { job, eye, rect, stride, pixels: stride * rect.height, uniform, lighting: NO_LIGHTING };
}

/** The region with as much again on each side, for finding what may soon come into view. Nothing can be drawn in it. */
export const widened = ({ job, rect: { x, y, width, height } }: DrawRegion): DrawRegion =>
  createRegion(job, { x: x - width, y: y - height, width: 3 * width, height: 3 * height });

export const endsOf = ({ x, y, width, height }: Rect): { first: number[]; last: number[] } => ({
  first: [x, y],
  last: [x + width - 1, y + height - 1],
});

/** A corner of a box as shaders take it: along the world's axes, from the eye and in its units. */
export const cornerOf = (eye: Eye, corner: Vec3): Vec3 =>
  vec3Of((k) => clamp((corner[k] - eye.view.eye[k]) / eye.unit, -FACE_REACH, FACE_REACH));

function guardBandOf({ view, centre, focal }: Eye): number[] {
  const [xs, ys] = [view.width, view.height].map((size, k) =>
    [-GUARD_PIXELS, size + GUARD_PIXELS].map((pixel) => (pixel - centre[k]) / focal[k]),
  );
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** Two halves in reading order, so that their runs stay sorted when they are joined. */
export function halvesOf({ x, y, width, height }: Rect): [Rect, Rect] {
  const [left, upper] = [width >> 1, height >> 1];
  return height > 1
    ? [
        { x, y, width, height: upper },
        { x, y: y + upper, width, height: height - upper },
      ]
    : [
        { x, y, width: left, height },
        { x: x + left, y, width: width - left, height },
      ];
}
