// Options that several commands share. Their values have the names and types that the library takes.
import { InvalidArgumentError, Option, type Command } from 'commander';
import type {
  Cluster,
  ClusterOptions,
  LaunchOptions,
  NodeStyle,
  Plane,
  Scene,
  Vec3,
  ViewOptions,
} from '../library/index.ts';
import { STRATEGY_TRAITS } from './strategies.ts';
import { showEvent } from './messages.ts';

export type ClusterFlags = Omit<ClusterOptions, 'memoryMb' | 'signal' | 'onEvent'> & { memory?: number };
type Quality = 'normal' | 'high';
export type SceneFlags = NodeStyle & { quality?: Quality; allowCode?: boolean; allowPath?: string[] };
export type ViewFlags = Pick<ViewOptions, 'size' | 'view' | 'background' | 'samples' | 'pixelRatio'> & {
  quality?: Quality;
  up?: Vec3;
  ortho?: boolean;
};

const HIGH_QUALITY_SAMPLES = 8;

export function parseNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Give a number.');
  return Number(text);
}

export function parsePositive(text: string): number {
  if (!(parseNumber(text) > 0)) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

export function parseCount(text: string): number {
  if (!/^0*[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function parseSize(text: string): [number, number] {
  const match = /^(\d+)[xX×](\d+)$/.exec(text);
  if (!match) throw new InvalidArgumentError('Give a width and a height, such as 1920x1080.');
  return [Number(match[1]), Number(match[2])];
}

function parseAxis(text: string): Vec3 {
  const [, sign, name] = /^([+-]?)([xyz])$/.exec(text.toLowerCase()) ?? [];
  if (!name) throw new InvalidArgumentError('Give x, y, z, -x, -y or -z.');
  return ['x', 'y', 'z'].map((axis) => (axis === name ? Number(`${sign}1`) : 0)) as Vec3;
}

const parseNumbers = (text: string): number[] => text.split(',').map(parseNumber);

/** A list of numbers is parsed here. Any other text is left for the library, which reads CSS colours. */
const parseColor = (text: string): string | number[] => (/^[\d.\s]+,/.test(text) ? parseNumbers(text) : text);

const parseRadius = (text: string): NodeStyle['radius'] =>
  Number.isNaN(Number(text)) ? { array: text } : parsePositive(text);

const parseColormap = (text: string): string | string[] => (text.includes(',') ? text.split(/\s*,\s*/) : text);

/** An axis, or the three numbers of a normal, and after `=` the offset along it. */
function addSlice(text: string, earlier: Plane[] = []): Plane[] {
  const [, normal, offset] = /^\s*([xyz]|[^,=]+,[^,=]+,[^,=]+)\s*=([^=]+)$/i.exec(text) ?? [];
  if (!normal) throw new InvalidArgumentError('Give an axis and a value, such as x=0.5, or a normal, such as 1,1,0=2.');
  const direction = normal.includes(',') ? (parseNumbers(normal) as Vec3) : parseAxis(normal);
  return [...earlier, { normal: direction, offset: parseNumber(offset) }];
}

/** `leftOut` names options, as `--workers`, that the command does not take or defines in its own way. */
export function addClusterOptions(command: Command, leftOut: readonly string[] = []): Command {
  const options = [
    new Option('--config <file.eqc>', 'the cluster and its compounds').conflicts(['workers', 'hosts']),
    new Option('--workers <n>', 'how many worker processes (default: one for each GPU)').argParser(parseCount),
    new Option('--hosts <a,b>', 'run the workers on these hosts').argParser((text) => text.split(',')),
    new Option('--local', 'run every node of the config on this machine'),
    new Option('--layout <name>', 'which layout of the config to show'),
    new Option('--transparency <name>', `${Object.keys(STRATEGY_TRAITS).join(', ')} (default: channels)`),
    new Option('--compositing <name>', 'gather, direct-send, binary-swap or radix-k (default: suits the count)'),
    new Option('--pin', 'give each local worker its own equal share of the cores'),
    new Option('--memory <mb>', 'what one worker may spend on the model').argParser(parsePositive),
    new Option('--fps <n>', 'hold this frame rate by lowering detail').argParser(parsePositive),
    new Option('--launcher <name>', 'how to start workers on other hosts: ssh, slurm, mpirun or manual'),
    new Option('--listen <address[:port]>', 'where other hosts reach this one'),
    new Option('--join-file <file>', 'write what "sortlast worker --join" needs'),
    new Option('--plain-tiles', 'do not encrypt tiles between hosts, on a trusted fabric'),
    new Option('--worker-command <words>', 'what runs "sortlast worker" on other hosts').argParser((text) =>
      text.trim().split(/ +/),
    ),
  ];
  command.optionsGroup('Cluster:');
  for (const option of options) if (!leftOut.includes(option.long ?? '')) command.addOption(option);
  return command.optionsGroup('Options:');
}

export const addAllowPathOption = (command: Command): Command =>
  command.option(
    '--allow-path <folder>',
    "a folder in which a model's textures, materials and raw data may also lie (repeat it for more)",
    (folder: string, earlier?: string[]) => [...(earlier ?? []), folder],
  );

export function addSceneOptions(command: Command): Command {
  command
    .optionsGroup('Scene:')
    .option('--color <color>', 'the colour of the inputs: a name, #rrggbb or r,g,b from 0 to 1', parseColor)
    .option('--opacity <fraction>', 'their opacity, from 0 to 1', parseNumber)
    .option('--point-size <pixels>', 'the width of their points and lines', parseNumber)
    .option('--radius <size>', 'draw points as spheres and lines as tubes: a number, or an array', parseRadius)
    .addOption(
      new Option('--edges <kind>', "draw creases and borders, or every cell's edges").choices(['feature', 'all']),
    )
    .option('--array <name>', 'the point or cell array to show')
    .option(
      '--colormap <name>',
      'viridis (default), inferno, turbo, coolwarm, …; with _r reversed; or colours such as navy,white,red',
      parseColormap,
    )
    .option('--range <low,high>', 'the values at the ends of the colour map', parseNumbers)
    .option('--component <index>', 'show x, y, z or this component of the array, counted from 0', (text) =>
      /^\d+$/.test(text) ? Number(text) : text.toLowerCase(),
    )
    .option('--log', 'a logarithmic colour map')
    .option('--symmetric', 'put zero in the middle of the colour map')
    .option('--categories', 'give each value of the array a colour of its own')
    .option('--slice <axis=value>', 'show only the cut through a plane, such as x=0.5 (repeat it for more)', addSlice)
    .option('--isosurface <values>', 'show only the surfaces at which the array has these values', (text) => ({
      values: parseNumbers(text),
    }))
    .addOption(new Option('--as <kind>', 'show grids as surfaces or as volumes').choices(['model', 'volume']))
    .addOption(
      new Option('--quality <level>', 'high: antialiasing, shadows and ambient occlusion').choices(['normal', 'high']),
    )
    .option('--allow-code', 'let a scene file run the renderer modules that it names');
  return addAllowPathOption(command).optionsGroup('Options:');
}

/** The view options that `serve` takes too: all but the size, the pixel ratio and the samples. */
export function addCameraOptions(command: Command): Command {
  return command
    .optionsGroup('View:')
    .option('--view <side>', 'iso, front, back, left, right, top or bottom')
    .option('--up <axis>', 'which axis points up (default: z for STL and medical volumes, else y)', parseAxis)
    .option('--ortho', 'an orthographic view')
    .option('--background <color>', 'a name, #rrggbb[aa], r,g,b[,a] from 0 to 1, or transparent', parseColor)
    .optionsGroup('Options:');
}

export function addViewOptions(command: Command): Command {
  return addCameraOptions(command)
    .optionsGroup('View:')
    .option('--size <WxH>', "the whole picture (default: the config's, else 1280x720)", parseSize)
    .option('--pixel-ratio <n>', 'enlarge points, lines and lettering, as for a picture n times the size', parseNumber)
    .option('--samples <n>', 'antialias with this many samples a pixel', parseCount)
    .optionsGroup('Options:');
}

/** Ends a command's help with command lines, each after its description. */
export function addExamples(command: Command, examples: Record<string, string>): Command {
  const lines = Object.entries(examples).map(([what, line]) => `  # ${what}\n  sortlast ${line}`);
  return command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

export function toViewOptions({
  size,
  view,
  up,
  ortho,
  background,
  samples,
  pixelRatio,
  quality,
}: ViewFlags): ViewOptions {
  samples ??= quality === 'high' ? HIGH_QUALITY_SAMPLES : undefined;
  return { size, view, background, samples, pixelRatio, camera: { up, orthographic: ortho } };
}

export function toNodeStyle(flags: SceneFlags): NodeStyle {
  const { color, opacity, pointSize, radius, edges, array, colormap, range, slice, isosurface, as } = flags;
  const { component, log, symmetric, categories } = flags;
  return {
    color,
    opacity,
    pointSize,
    radius,
    edges,
    array,
    component,
    colormap,
    range,
    log,
    symmetric,
    categories,
    slice,
    isosurface,
    as,
  };
}

/** What `launch` takes for these flags. Progress, warnings and lost workers go to standard error. */
export function toLaunchOptions(flags: ClusterFlags & SceneFlags, signal?: AbortSignal): LaunchOptions {
  return {
    ...flags,
    memoryMb: flags.memory,
    allowPaths: flags.allowPath,
    style: toNodeStyle(flags),
    signal,
    onEvent: showEvent,
  };
}

/** What a scene file says of its lighting stays. */
export function applyQuality(scene: Scene, { quality }: SceneFlags): void {
  if (quality === 'high')
    scene.configure({ lighting: { shadows: true, occlusion: true, ...scene.graph.settings.lighting } });
}

/** Starts the workers while the inputs are read. Closing the cluster closes its scene. */
export async function launchFromFlags(
  inputs: string[],
  flags: ClusterFlags & SceneFlags,
  signal: AbortSignal,
  more: LaunchOptions = {},
): Promise<Cluster> {
  const { launch } = await import('../library/index.ts');
  const cluster = await launch(inputs, { ...toLaunchOptions(flags, signal), ...more });
  applyQuality(cluster.scene, flags);
  return cluster;
}
