// One rectangle of a draw, and the uniform that `frame.wgsl` describes.
import { add, cross, dot, scale, subtract, unit, vec3Of, type Rect, type Vec3 } from '../common/geometry.ts';
import type { Camera } from '../common/view.ts';
import type { DrawJob } from './contract.ts';
import { Words } from './device/words.ts';
import type { Eye } from './eye.ts';

/** Stands for an infinite face. Shaders divide it by tiny numbers, and the result must stay finite. */
const FACE_REACH = 1e18;

export interface Frame {
  job: DrawJob;
  eye: Eye;
  rect: Rect;
  /** Words from one row to the next in a plane of pixels, and in all its rows. */
  stride: number;
  pixels: number;
  /** Whether the stage has a clipping plane or haze. */
  effects: boolean;
  words: Uint32Array<ArrayBuffer>;
}

export function frameOf(job: DrawJob, eye: Eye, rect: Rect): Frame {
  const { view, box } = job.task;
  const { camera, clip, haze, placeShift } = job.stage;
  const stride = Math.ceil(rect.width / 4) * 4;
  const [key, head, halfway] = lightsOf(camera).map((light) => eye.turn(light));
  const words = new Words(56)
    .floats(...eye.focal, ...eye.centre, ...endsOf(rect), ...view.density, eye.near, view.orthographic ? 0 : 1)
    .floats(...eye.axes.flatMap((axis) => [...axis, 0]))
    .floats(...cornerOf(eye, box.min))
    .integers(stride)
    .floats(...cornerOf(eye, box.max))
    .integers(placeShift)
    .floats(...key, (haze?.start ?? 0) / eye.unit)
    .floats(...head, haze ? Math.min(eye.unit / (haze.end - haze.start), FACE_REACH) : 0)
    .floats(...halfway, 0, ...(haze?.color ?? [0, 0, 0]), 0)
    .floats(
      ...(clip ? [...eye.turn(clip.normal), (clip.offset - dot(clip.normal, view.eye)) / eye.unit] : [0, 0, 0, 1]),
    );
  return { job, eye, rect, stride, pixels: stride * rect.height, effects: Boolean(clip ?? haze), words: words.all };
}

/** The first and the last pixel of a rectangle. */
export const endsOf = ({ x, y, width, height }: Rect): number[] => [x, y, x + width - 1, y + height - 1];

/** A corner of a box as shaders take it: along the world's axes, from the eye and in its units. */
export const cornerOf = (eye: Eye, corner: Vec3): Vec3 =>
  vec3Of((k) => Math.max(-FACE_REACH, Math.min(FACE_REACH, (corner[k] - eye.view.eye[k]) / eye.unit)));

/** Towards a light over the camera's left shoulder, towards the camera, and halfway between the two. */
function lightsOf({ position, target, up }: Camera): Vec3[] {
  const head = unit(subtract(position, target));
  const right = unit(cross(up, head));
  const key = unit(add(head, add(scale(cross(head, right), 0.85), scale(right, -0.6))));
  return [key, head, unit(add(key, head))];
}

export const tinted = (color: readonly number[], tint: Vec3 | undefined): Vec3 =>
  vec3Of((k) => (tint ? 0.25 * color[k] + 0.75 * tint[k] : color[k]));
