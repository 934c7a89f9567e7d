// Validates every message from a browser. No key here can name a file or a module.
import * as z from 'zod';
import { VIEW_NAMES } from '../library/index.ts';
import { PICTURE_SAMPLES_MAX, PICTURE_SIDE_PIXELS_MAX, PIXEL_RATIO_MAX, VIEW_SIDE_PIXELS_MAX } from './limits.ts';
import type { ClientMessage } from './protocol.ts';

const count = z.int().min(0);
const name = z.string().min(1).max(1000);
const vector = z.tuple([z.number(), z.number(), z.number()]);
const camera = z.strictObject({
  position: vector,
  target: vector,
  up: vector,
  fov: z.number(),
  orthographic: z.boolean(),
});

function viewpoint(sidePixelsMax: number) {
  const side = z.int().min(1).max(sidePixelsMax);
  return z.strictObject({
    camera,
    size: z.tuple([side, side]),
    pixelRatio: z.number().min(1).max(PIXEL_RATIO_MAX).optional(),
    step: count,
    tint: z.boolean(),
  });
}

/** The scene checks these keys and their values itself, and its refusal tells the user what is wrong. */
const change = z.record(z.string(), z.unknown());

const edit = z.discriminatedUnion('op', [
  z.strictObject({
    op: z.literal('create'),
    id: name,
    parent: name,
    content: z.strictObject({ kind: z.literal('group') }),
    state: z.strictObject({ name: name.optional() }),
  }),
  z.strictObject({ op: z.literal('set'), id: name, state: change }),
  z.strictObject({ op: z.literal('reparent'), id: name, parent: name, index: count.optional() }),
  z.strictObject({ op: z.literal('delete'), id: name }),
  z.strictObject({ op: z.literal('settings'), settings: change }),
]);

const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });

const call = <Method extends string, Shape extends z.ZodRawShape>(method: Method, params: Shape) =>
  message('call', { id: count, method: z.literal(method), params: z.strictObject(params) });

const clientMessage: z.ZodType<ClientMessage> = z.discriminatedUnion('type', [
  message('view', {
    serial: count,
    frame: z.number().min(0),
    viewpoint: viewpoint(VIEW_SIDE_PIXELS_MAX),
    timeline: z.boolean(),
  }),
  message('hold', { held: z.boolean() }),
  message('shown', {}),
  message('alive', {}),
  message('steer', { steers: z.boolean() }),
  message('ready', { frame: count }),
  message('edit', { edits: z.array(edit), continues: z.boolean().optional() }),
  message('lock', { lock: z.templateLiteral([z.enum(['node', 'setting']), ':', name]) }),
  message('undo', {}),
  message('redo', {}),
  message('release', {}),
  z.discriminatedUnion('method', [
    call('fitScene', {
      size: viewpoint(VIEW_SIDE_PIXELS_MAX).shape.size,
      side: z.enum(VIEW_NAMES).optional(),
      camera: camera.partial().optional(),
    }),
    call('bounds', {}),
    call('inspect', { node: name, change: change.optional() }),
    call('pick', { viewpoint: viewpoint(VIEW_SIDE_PIXELS_MAX), pixel: z.tuple([count, count]) }),
    call('reconfigure', { transparency: name.nullish(), compositing: name.nullish(), layout: name.nullish() }),
    call('picture', {
      viewpoint: viewpoint(PICTURE_SIDE_PIXELS_MAX),
      samples: count.min(1).max(PICTURE_SAMPLES_MAX),
    }),
    call('save', { camera, step: count }),
  ]),
]);

/** Gives undefined for anything but a valid message. */
export function parseClientMessage(text: string): ClientMessage | undefined {
  try {
    return clientMessage.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
