// Checks the fields of decoded messages, and makes plain data of them.
import type { Box, Rect, Rgba, Vec3 } from '../common/geometry.ts';
import type { Hit, Span } from '../common/plan.ts';
import type { Camera, View } from '../common/view.ts';
import type * as wire from './generated/wire.js';
import { ProtocolError, type Decoded } from './message.ts';

/** Names one attempt at a frame. */
export interface Stamp {
  frame: number;
  sceneVersion: number;
  epoch: number;
}

export function need<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new ProtocolError(`a message without its ${what}`);
  return value;
}

export function oneOf<const T extends string>(value: string, allowed: readonly T[]): T {
  const found = allowed.find((name) => name === value);
  if (!found) throw new ProtocolError(`a message with none of ${allowed.join(', ')}`);
  return found;
}

export function numbersOf(values: number[], count: number): number[] {
  if (values.length !== count || values.some(Number.isNaN)) throw new ProtocolError('a malformed list of numbers');
  return values;
}

export const pairOf = (values: number[]) => numbersOf(values, 2) as [number, number];
export const vectorOf = (values: number[]) => numbersOf(values, 3) as Vec3;
export const rgbaOf = (values: number[]) => numbersOf(values, 4) as Rgba;

export function rectOf(rect: Decoded<wire.Rect.$Properties> | null): Rect {
  const { x, y, width, height } = need(rect, 'rectangle');
  if (![x, y, width, height].every(Number.isSafeInteger) || width < 0 || height < 0) {
    throw new ProtocolError('a malformed rectangle');
  }
  return { x, y, width, height };
}

export function boxOf(box: Decoded<wire.Box.$Properties> | null): Box {
  const { min, max } = need(box, 'box');
  return { min: vectorOf(min), max: vectorOf(max) };
}

export function cameraOf(camera: Decoded<wire.Camera.$Properties> | null): Camera {
  const { position, target, up, fov, orthographic } = need(camera, 'camera');
  return { position: vectorOf(position), target: vectorOf(target), up: vectorOf(up), fov, orthographic };
}

export function viewOf(view: Decoded<wire.View.$Properties> | null): View {
  const { eye, right, up, forward, orthographic, window, width, height, density, near } = need(view, 'view');
  const edges = need(window, 'window');
  return {
    eye: vectorOf(eye),
    right: vectorOf(right),
    up: vectorOf(up),
    forward: vectorOf(forward),
    orthographic,
    window: { left: edges.left, right: edges.right, bottom: edges.bottom, top: edges.top },
    width,
    height,
    density: pairOf(density),
    near,
  };
}

export function stampOf(stamp: Decoded<wire.Stamp.$Properties> | null): Stamp {
  const { frame, sceneVersion, epoch } = need(stamp, 'stamp');
  return { frame, sceneVersion, epoch };
}

export function spanOf(span: Decoded<wire.Span.$Properties>, clockOffsetMs: number): Span {
  const [startMs, endMs, bytes] = numbersOf([span.startMs + clockOffsetMs, span.endMs + clockOffsetMs, span.bytes], 3);
  const phase = oneOf(span.phase, ['draw', 'readback', 'send', 'wait', 'assemble']);
  return { task: span.task, phase, startMs, endMs, bytes };
}

export const hitOf = ({ place, point }: Decoded<wire.Hit.$Properties>): Hit => ({ place, point: vectorOf(point) });
