// The one definition of what a scene may say. It checks scene files and edits, and gives the published JSON Schema.
import * as z from 'zod';
import { LABELS_MAX } from '../distribution.ts';
import { cameraFault } from './camera.ts';
import { CLIP_PLANES_MAX } from './clipping.ts';
import { background, color } from './color-schema.ts';
import { COLORMAPS } from './colormaps.ts';
import { annotationsSchema, legendSchema } from './figure-schema.ts';
import { VIEW_NAMES } from './framing.ts';
import { LIGHTS_MAX } from './lighting.ts';
import { acceptsKey } from './nodes.ts';

/** Squares and products of such numbers stay finite. */
const MAGNITUDE_MAX = 1e30;
const POINT_SIZE_MAX = 32;
const TRANSFER_POINTS_MAX = 1024;
const COLORMAP_COLORS_MAX = 256;
const SECTIONS_MAX = 256;
const PART_KEYS_MAX = 100_000;
const KEYFRAMES_MAX = 100_000;

const number = z.number().min(-MAGNITUDE_MAX).max(MAGNITUDE_MAX);
const fraction = z.number().min(0).max(1);
const vector = z.tuple([number, number, number]);
const hasLength = (values: number[]) => values.slice(0, 3).some((value) => value !== 0);
const direction = vector.refine(hasLength, 'a direction cannot be [0, 0, 0]');
const path = z.string().min(1);

const isAscending = <Item>(list: Item[], valueOf: (item: Item) => number, strictly: boolean): boolean =>
  list
    .slice(1)
    .every(
      (item, index) => valueOf(item) > valueOf(list[index]) || (!strictly && valueOf(item) === valueOf(list[index])),
    );

const transfer = z
  .array(z.strictObject({ value: z.number(), color, opacity: fraction }))
  .min(1, 'a transfer function cannot be empty')
  .max(TRANSFER_POINTS_MAX)
  .refine(
    (points) => isAscending(points, ({ value }) => value, false),
    'a transfer function must be sorted by "value"',
  );

const pointSize = z.number().positive().max(POINT_SIZE_MAX).describe('The width of points and lines in pixels.');
const partStyle = z.strictObject({ visible: z.boolean(), color, opacity: fraction, unlit: z.boolean(), pointSize });
const parts = z
  .record(z.string().min(1), partStyle.partial())
  .refine((keys) => Object.keys(keys).length <= PART_KEYS_MAX, `there may be at most ${PART_KEYS_MAX} keys`);

const plane = z.strictObject({ normal: direction, offset: number }).meta({ id: 'plane' });
const planes = (most: number) => z.union([plane, z.array(plane).min(1).max(most)]);
const clip = planes(CLIP_PLANES_MAX).describe('A plane, or a list. Keeps the points with normal · point <= offset.');
const isosurface = z.strictObject({
  array: z.string().optional(),
  values: z.array(z.number()).min(1).max(SECTIONS_MAX),
});
const threshold = z.strictObject({
  array: z.string().optional(),
  range: z.tuple([z.number(), z.number()]).refine(([low, high]) => low <= high, 'the first value must be the lower'),
});
const displace = z.strictObject({ array: z.string(), scale: number.optional() });
const colors = z.array(color).min(2, 'a colour map needs two colours or more').max(COLORMAP_COLORS_MAX);
const categories = z
  .array(z.strictObject({ value: number, name: z.string().max(1000).optional(), color: color.optional() }))
  .min(1)
  .max(LABELS_MAX)
  .refine((list) => new Set(list.map(({ value }) => value)).size === list.length, 'two categories have the same value');

const stateShape = {
  name: z.string().max(1000).describe('What the viewer calls the node.'),
  visible: z.boolean().describe('False hides the node and all below it.'),
  scale: z
    .union([number, vector])
    .refine((size) => ![size].flat().includes(0), 'a scale cannot be 0')
    .describe('Applied first.'),
  rotate: z
    .tuple([number, number, number, number], 'expected an axis and degrees, such as [0, 1, 0, 90]')
    .refine(hasLength, 'the axis cannot be [0, 0, 0]')
    .describe('An axis and degrees.'),
  translate: vector.describe('Applied last.'),
  color: color.describe("Replaces the colours of the file's materials, vertices and textures."),
  opacity: fraction.describe('Multiplies the opacity of the node and all below it.'),
  unlit: z.boolean().describe('Shows colours exactly, without lighting.'),
  pointSize,
  radius: z
    .union([number.positive(), z.strictObject({ array: z.string(), scale: number.positive().optional() })])
    .describe("Draws points as spheres and lines as tubes: a radius in the node's units, or an array times a scale."),
  edges: z.enum(['feature', 'all']).describe("Draws lines along creases and borders, or along every cell's edges."),
  lightPoints: z.boolean().describe('Draws points as lamps, which haze does not dim and distance does not hide.'),
  fade: number.min(0).describe('The stretch of distance over which the children of an lod node fade into each other.'),
  parts: parts.describe("Styles for the file's named parts, by name or path. * stands for any characters."),
  array: z.string().describe('The point or cell array to show.'),
  component: z
    .union([z.enum(['x', 'y', 'z']), z.int().min(0).max(1e6)])
    .describe("Shows this component of the array, counted from 0, in place of the vector's length."),
  colormap: z
    .union([z.enum(COLORMAPS), colors])
    .describe('The colour map of an array or a volume: a name, or a list of colours.'),
  range: z
    .tuple([z.number(), z.number()])
    .refine(([low, high]) => low < high, 'the first value must be the lower')
    .describe('The values at the ends of the colour map.'),
  log: z.boolean().describe('Makes the colour map or the transfer function logarithmic.'),
  symmetric: z.boolean().describe('Widens the range so that zero is in its middle.'),
  categories: z
    .union([z.literal(true), categories])
    .describe('Gives each value a colour of its own: true, or a list of values with names and colours.'),
  transfer: transfer.describe("A volume's colour and opacity by value: piecewise linear, and clamped at its ends."),
  unitDistance: number.positive().describe('The length of path, in world units, that opacities of "transfer" are for.'),
  shaded: z.boolean().describe('Lights a volume by its gradient.'),
  interpolation: z.enum(['linear', 'nearest']).describe("How an image's values are taken between its samples."),
  slice: planes(SECTIONS_MAX).describe("A plane, or a list, in the node's coordinates. Shows only the cut."),
  isosurface: isosurface.describe('Shows only the surfaces at which an array has these values.'),
  threshold: threshold.describe('Keeps only the cells whose values of an array are all in the range.'),
  displace: displace.describe('Moves each point by a vector array times the scale.'),
  clip,
  cap: z
    .boolean()
    .describe('True closes a clipped closed surface with a flat face. False leaves solid cells open too.'),
  as: z.enum(['model', 'volume']).describe("Shows a sequence's files as surfaces or as volumes."),
};

const selected = z.int().min(0);
const distances = z.array(number.positive()).refine((list) => isAscending(list, Number, true), 'distances must grow');

const fov = z.number().gt(0).lt(180).describe('Vertical, in degrees.');
const checkCameraKeys = (camera: Parameters<typeof cameraFault>[0], context: z.RefinementCtx): void => {
  const fault = cameraFault(camera);
  if (fault) context.addIssue(fault);
};

const camera = z.strictObject({ position: vector, target: vector, up: direction, fov, orthographic: z.boolean() });
const keyframe = z.strictObject({
  frame: z.number().min(0),
  position: vector,
  target: vector,
  up: direction.default([0, 1, 0]),
  fov: fov.default(40),
  orthographic: z.boolean().default(false),
});

const settingsShape = {
  background: background.describe('With an alpha below 1, the picture is transparent.'),
  camera: camera.partial().superRefine(checkCameraKeys).describe('What is left out is chosen to frame the scene.'),
  view: z.enum(VIEW_NAMES).describe('The side from which a camera without a position frames the scene.'),
  keyframes: z
    .array(keyframe.superRefine(checkCameraKeys))
    .max(KEYFRAMES_MAX)
    .refine((list) => isAscending(list, ({ frame }) => frame, true), 'keyframes must be sorted by "frame", one a frame')
    .describe('A camera path.'),
  step: z.int().min(0).describe('Holds every sequence at this step, counted from 0.'),
  framesPerStep: z
    .number()
    .min(1e-6)
    .max(1e6)
    .describe('How many frames each time step lasts. Below 1, steps are skipped.'),
  clip,
  lighting: z
    .strictObject({
      shadows: z.boolean().describe('Opaque content casts shadows.'),
      occlusion: z.boolean().describe('Ambient occlusion: places that opaque content shuts in are darker.'),
      lights: z
        .array(z.strictObject({ direction, color: color.optional() }))
        .min(1)
        .max(LIGHTS_MAX)
        .describe("Lights in place of the camera's. Each direction is from the scene to the light, in the world."),
    })
    .partial(),
  haze: z
    .strictObject({ color: color.optional(), start: number.min(0), end: number })
    .refine(({ start, end }) => start < end, '"start" must be less than "end"')
    .describe('Fades colours between two distances from the eye, by default into the background.'),
  legend: z.union([z.boolean(), legendSchema]).describe('False leaves out the legends of colour maps.'),
  annotations: annotationsSchema.describe('Texts, axes and scale bars.'),
};

function nullable<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const entries = Object.entries(shape).map(([key, schema]) => [key, schema.nullable()]);
  return z.strictObject(Object.fromEntries(entries) as { [Key in keyof Shape]: z.ZodNullable<Shape[Key]> }).partial();
}

/** A change to a node's state. It names no file and no module. */
export const stateChangeSchema = nullable({ ...stateShape, selected, distances, axis: direction });
export const settingsChangeSchema = nullable(settingsShape);
export const viewSchema = z.object({ camera: settingsShape.camera, background }).partial();

const plainNode = z
  .strictObject({
    model: path.describe('A file of surfaces, lines or points, or a grid, which shows its boundary.'),
    volume: path.describe('A volume file.'),
    sequence: z
      .union([path, z.array(z.union([path, z.array(path)])).min(1)])
      .describe('Time steps: a .pvd file, a pattern such as step_%04d.vti, a list, or a file that holds steps.'),
    stream: z.string().min(1).max(1000).describe('The name under which a running simulation publishes its steps.'),
    switch: selected.describe('Shows only this child, counted from 0.'),
    lod: distances.describe('The distances from the eye at which each child gives way to the next.'),
    billboard: z
      .union([z.literal(true), direction])
      .describe('Turns the children to the eye, freely or about an axis.'),
    renderer: path.describe('A JavaScript module that draws the node. It runs only with --allow-code.'),
    options: z.unknown().describe('Given to the renderer.'),
    ...stateShape,
  })
  .partial();

/** A node as a scene file writes it. */
export type NodeDescription = z.input<typeof plainNode> & { children?: NodeDescription[] };
export type ParsedNode = z.output<typeof plainNode> & { children?: ParsedNode[] };

const KIND_KEYS = ['model', 'volume', 'sequence', 'stream', 'switch', 'lod', 'billboard', 'renderer'] as const;

function checkKind(node: ParsedNode, context: z.RefinementCtx): void {
  const [kind, other] = KIND_KEYS.filter((key) => node[key] !== undefined);
  const fault = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
  if (other) fault(other, `a node cannot have both "${kind}" and "${other}"; make one a child of the other`);
  if (node.switch && node.switch >= (node.children?.length ?? 0))
    fault('switch', `there is no child ${node.switch}; they count from 0`);
  if (node.options !== undefined && kind !== 'renderer') fault('options', 'only a "renderer" takes options');
  if (typeof node.radius === 'object' && kind !== 'model' && kind !== 'sequence' && kind !== 'stream')
    fault('radius', 'only a model or a sequence has arrays; give a number');
  const content = kind === 'renderer' ? 'custom' : kind === 'stream' ? 'sequence' : (kind ?? 'group');
  const unusedKey = Object.keys(node).find(
    (key) => node[key as keyof ParsedNode] !== undefined && !acceptsKey(content, key),
  );
  if (unusedKey) fault(unusedKey, `"${unusedKey}" has no effect on a ${kind ?? 'group'} node`);
}

export const nodeSchema: z.ZodType<ParsedNode, NodeDescription> = plainNode
  .extend({
    get children() {
      return z.array(nodeSchema).optional();
    },
  })
  .superRefine(checkKind)
  .meta({ id: 'node' });

export const sceneFileSchema = z
  .strictObject({ $schema: z.string(), ...settingsShape })
  .partial()
  .extend({ nodes: z.array(nodeSchema) })
  .meta({ title: 'sortlast scene' });

export type SceneDescription = z.input<typeof sceneFileSchema>;
export type ParsedScene = z.output<typeof sceneFileSchema>;

export const styleSchema = z.strictObject(stateShape).partial();

/** How a node is placed and how it looks, as a scene file writes it. */
export type NodeStyle = z.input<typeof styleSchema>;
export type PartStyleChange = { [Key in keyof z.input<typeof partStyle>]?: z.input<typeof partStyle>[Key] | null };
export type StateChange = z.input<typeof stateChangeSchema>;
export type SettingsChange = z.input<typeof settingsChangeSchema>;

/** What `scene/scene.schema.json` holds. */
export const sceneJsonSchema = (): object => z.toJSONSchema(sceneFileSchema, { io: 'input', target: 'draft-7' });
