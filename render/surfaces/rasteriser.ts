// Turns a batch of pages into fragments: it culls clusters, walks the strips of the rest, and fills large primitives.
import type { Commands, Resources } from '../device/commands.ts';
import type { Kernel } from '../device/kernels.ts';
import { Table, withRoom } from '../device/table.ts';
import type { Frame } from '../frame.ts';
import type { FragmentLists } from '../lists.ts';
import type { Pyramid } from '../pyramid.ts';
import type { Solids } from '../solids.ts';
import type { Batch, Group, Style } from './batch.ts';
import { isClipped } from './select.ts';

/** What a pass of culling keeps; see `cull.wgsl`. `plain` keeps all that its pyramid does not hide. */
const MODES = { guess: 0, rest: 1, plain: 2 };
const CULL_FILES = ['frame', 'table', 'page', 'pyramid', 'queue', 'cull'];
const DRAW_FILES = ['frame', 'table', 'page', 'queue', 'vertex', 'fragment', 'light', 'emit'];

export interface Target {
  frame: Frame;
  opaque: boolean;
  lists: FragmentLists;
  solids: Solids;
}

/** What a kernel is compiled for. */
interface Variant extends Style {
  opaque: boolean;
  clipped: boolean;
  effects: boolean;
}

export type DrawPass = (pyramid: Pyramid, mode: keyof typeof MODES) => void;

export class Rasteriser {
  readonly #commands: Commands;
  readonly #pages: Table;
  readonly #items: Table;
  readonly #emptyQueue: GPUBuffer;
  readonly #clusterQueue: GPUBuffer;
  readonly #bandQueue: GPUBuffer;
  #clusters: GPUBuffer | undefined;
  #passedOver: GPUBuffer | undefined;

  constructor(commands: Commands) {
    this.#commands = commands;
    this.#pages = new Table(commands);
    this.#items = new Table(commands);
    this.#emptyQueue = commands.buffer(16);
    this.#clusterQueue = commands.buffer(16, GPUBufferUsage.STORAGE | GPUBufferUsage.INDIRECT);
    this.#bandQueue = commands.buffer(16, GPUBufferUsage.STORAGE | GPUBufferUsage.INDIRECT);
    commands.device.queue.writeBuffer(this.#emptyQueue, 0, Uint32Array.of(0, 1, 1, 0));
  }

  /** Uploads a batch, and returns a function that records a pass over it. Submit before the next batch. */
  prepare(target: Target, batch: Batch): DrawPass {
    const { frame, opaque, lists, solids } = target;
    const commands = this.#commands;
    const shared: Resources = {
      ...lists.writable,
      frameUniform: commands.uniform(frame.words),
      pages: this.#pages.fill(batch.pages),
      items: this.#items.fill(batch.items),
      solidNearness: opaque ? solids.nearness.buffer : solids.nearness.table,
      clusters: (this.#clusters = withRoom(commands, this.#clusters, batch.clusters)),
      passedOver: (this.#passedOver = withRoom(commands, this.#passedOver, batch.clusters)),
      clusterQueue: this.#clusterQueue,
      bandQueue: this.#bandQueue,
    };
    return (pyramid, mode) => {
      for (const group of batch.groups) {
        const test = commands.uniform(pyramid.testWords(frame, MODES[mode], group.firstPage));
        const { image, imageSampler } = group.image;
        const resources = {
          ...shared,
          bank: group.bank.table,
          image,
          imageSampler,
          pyramid: pyramid.cells.table,
          test,
        };
        this.#drawGroup(target, group, resources);
      }
    };
  }

  /** Compiles the kernels for plain opaque triangles. */
  warmUp(): void {
    const variant: Variant = {
      opaque: true,
      clipped: false,
      effects: false,
      primitive: 'triangles',
      colors: false,
      coords: 0,
    };
    this.#cullKernel(variant);
    this.#drawKernel(variant, 'strips', { LARGE: false });
  }

  #drawGroup({ frame, opaque }: Target, { style, large, pageCount }: Group, resources: Resources): void {
    const commands = this.#commands;
    const variant = { ...style, opaque, clipped: isClipped(frame.job), effects: frame.effects };
    commands.encoder.copyBufferToBuffer(this.#emptyQueue, this.#clusterQueue);
    commands.dispatch(this.#cullKernel(variant), resources, [pageCount, 1]);
    if (large) commands.encoder.copyBufferToBuffer(this.#emptyQueue, this.#bandQueue);
    commands.dispatch(this.#drawKernel(variant, 'strips', { LARGE: large }), resources, this.#clusterQueue);
    if (large) commands.dispatch(this.#drawKernel(variant, 'bands', {}), resources, this.#bandQueue);
  }

  #cullKernel({ clipped }: Variant): Kernel {
    return this.#commands.kernels.get(CULL_FILES, { CLIPPED: clipped });
  }

  #drawKernel(variant: Variant, entry: string, overrides: Record<string, boolean>): Kernel {
    const triangles = variant.primitive === 'triangles';
    const test = variant.opaque ? 'test-opaque' : 'test-transparent';
    const shape = triangles ? ['triangle-small', 'triangle-row'] : ['mark'];
    return this.#commands.kernels.get([...DRAW_FILES, test, ...shape, entry], {
      CLIPPED: variant.clipped,
      EFFECTS: variant.effects,
      COLORS: variant.colors,
      COORDS: variant.coords,
      ...(triangles ? {} : { LINES: variant.primitive === 'lines' }),
      ...overrides,
    });
  }
}
