// Checks the fields of decoded messages, and makes plain data of them.
import type { Box, Rect, Rgba, Vec3 } from '../common/geometry.ts';
import type { PickHit, Span } from '../common/plan.ts';
import type { Camera, View } from '../common/view.ts';
import type * as wire from './generated/wire.js';
import { ProtocolError, type Decoded } from './message.ts';

/** Identifies one attempt at a frame. The epoch rises whenever the frames in flight are abandoned and drawn again. */
export interface FrameStamp {
  frame: number;
  sceneVersion: number;
  epoch: number;
}

export function required<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new ProtocolError(`a message without its ${what}`);
  return value;
}

export function oneOf<const T extends string>(value: string, allowed: readonly T[]): T {
  const found = allowed.find((name) => name === value);
  if (!found) throw new ProtocolError(`a message with none of ${allowed.join(', ')}`);
  return found;
}

export function decodeNumbers(values: number[], count: number): number[] {
  if (values.length !== count || values.some(Number.isNaN)) throw new ProtocolError('a malformed list of numbers');
  return values;
}

export const decodePair = (values: number[]) => decodeNumbers(values, 2) as [number, number];
export const decodeVector = (values: number[]) => decodeNumbers(values, 3) as Vec3;
export const decodeRgba = (values: number[]) => decodeNumbers(values, 4) as Rgba;

export function decodeRect(rect: Decoded<wire.Rect.$Properties> | null): Rect {
  const { x, y, width, height } = required(rect, 'rectangle');
  if (![x, y, width, height].every(Number.isSafeInteger) || width < 0 || height < 0) {
    throw new ProtocolError('a malformed rectangle');
  }
  return { x, y, width, height };
}

export function decodeBox(box: Decoded<wire.Box.$Properties> | null): Box {
  const { min, max } = required(box, 'box');
  return { min: decodeVector(min), max: decodeVector(max) };
}

export function decodeCamera(camera: Decoded<wire.Camera.$Properties> | null): Camera {
  const { position, target, up, fov, orthographic } = required(camera, 'camera');
  return { position: decodeVector(position), target: decodeVector(target), up: decodeVector(up), fov, orthographic };
}

export function decodeView(view: Decoded<wire.View.$Properties> | null): View {
  const { eye, right, up, forward, orthographic, window, width, height, density, pixelRatio, near } = required(
    view,
    'view',
  );
  const edges = required(window, 'window');
  return {
    eye: decodeVector(eye),
    right: decodeVector(right),
    up: decodeVector(up),
    forward: decodeVector(forward),
    orthographic,
    window: { left: edges.left, right: edges.right, bottom: edges.bottom, top: edges.top },
    width,
    height,
    density: decodePair(density),
    pixelRatio: pixelRatio || 1,
    near,
  };
}

export function decodeStamp(stamp: Decoded<wire.Stamp.$Properties> | null): FrameStamp {
  const { frame, sceneVersion, epoch } = required(stamp, 'stamp');
  return { frame, sceneVersion, epoch };
}

export function decodeSpan(span: Decoded<wire.Span.$Properties>, clockOffsetMs: number): Span {
  const [startMs, endMs, bytes] = decodeNumbers(
    [span.startMs + clockOffsetMs, span.endMs + clockOffsetMs, span.bytes],
    3,
  );
  const phase = oneOf(span.phase, ['draw', 'readback', 'send', 'wait', 'assemble']);
  return { task: span.task, phase, startMs, endMs, bytes, ...(span.gpuMs > 0 && { gpuMs: span.gpuMs }) };
}

export const decodeHit = ({ place, point }: Decoded<wire.Hit.$Properties>): PickHit => ({
  place,
  point: decodeVector(point),
});
