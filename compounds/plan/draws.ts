// Turns a pass's orders into draw tasks, and gives the transparent ones the opaque depth that hides them.
import { areaOf, infiniteBox, intersectRects, isEmptyBox, type Box, type Rect } from '../../common/geometry.ts';
import type { Content, CostModel } from '../../common/plan.ts';
import { screenBounds, type View } from '../../common/view.ts';
import { rectsOverlap, subtractRects, WHOLE, intervalLength } from '../unit-rect.ts';
import { groupBy, getOrInsert, sum } from '../../common/collections.ts';
import type { TaskGraph, TaskEdge, TaskNode } from './graph.ts';
import type { PixelGrid } from './pixel-grid.ts';
import type { ActiveCompound, EyePass } from './active-compounds.ts';
import { isComplete, type BufferLayer, type PassState } from './layers.ts';
import { ordersOf, type DrawSpec } from './draw-specs.ts';
import type { ChannelOp } from './channel-ops.ts';
import type { Projection } from './compound-tree.ts';

/** Up to this many remote opaque draws send their depth directly, which saves waiting for it to be assembled. */
const DIRECT_DEPTHS_MAX = 2;

export interface Drawing {
  order: DrawSpec;
  layer: BufferLayer;
  /** The order's pixels on the layer's grid. The task may have fewer. */
  rect: Rect;
}

export interface DrawSetting {
  graph: TaskGraph;
  space: CostModel;
  baseViewOf(pass: EyePass, optics: Projection): View;
  channelOf(job: ActiveCompound): string;
}

export class PassDraws {
  readonly ledger: PassState;
  readonly drawings: Drawing[] = [];
  readonly #setting: DrawSetting;
  readonly #orders: Map<ActiveCompound, DrawSpec[]>;
  readonly #views = new Map<Projection, Map<PixelGrid, View>>();
  readonly #extents = new Map<Content, Box>();

  constructor(steps: ChannelOp[], setting: DrawSetting) {
    this.#setting = setting;
    const [orders, needs] = ordersOf(steps, setting.space, (job) => this.#viewOf(job));
    this.#orders = groupBy(orders, ({ job }) => job);
    this.ledger = { graph: setting.graph, needs, assembled: [] };
  }

  draw(job: ActiveCompound): Drawing[] {
    return (this.#orders.get(job) ?? []).map((order) => {
      const { grid } = job;
      const rect = grid.rectOf(order.rect);
      const work = this.#addTask(order, rect);
      const layer: BufferLayer = { kind: order.kind, node: work, grid, cover: [order.cover], weight: 1, parts: [] };
      if (layer.kind === 'opaque' && isComplete(layer)) this.ledger.assembled.push({ layer, rect });
      this.drawings.push({ order, layer, rect });
      return { order, layer, rect };
    });
  }

  /** Call once every step of the pass has run. */
  linkDepth(): void {
    if (!this.ledger.needs.opaque) return;
    const opaque = this.drawings.filter(({ layer }) => layer.kind === 'opaque');
    for (const { order, layer } of this.drawings)
      if (layer.kind === 'flat' && areaOf(layer.node.task.rect) > 0)
        layer.node.inputs = this.#depthFor(order, layer.node.task.rect, opaque);
  }

  #depthFor(order: DrawSpec, rect: Rect, opaque: Drawing[]): TaskEdge[] {
    const { job } = order;
    type Source = Omit<Drawing, 'order'>;
    const isUnder = (source: Source): boolean => source.layer.grid === job.grid && rectsOverlap(source.rect, rect);
    const isLocal = ({ layer }: Source): boolean => layer.node.task.worker === job.worker;
    const covers = (sources: Source[]): boolean => {
      const parts = sources.map(
        (source) => areaOf(intersectRects(source.rect, rect)) * intervalLength(source.layer.cover[0]),
      );
      // The sum alone would let pixels that were assembled twice make up for others.
      const rects = sources.map((source) => source.rect);
      return sum(parts) > areaOf(rect) - 0.5 / sources.length && subtractRects(rect, rects).length === 0;
    };
    const [drawn, assembled] = [opaque.filter(isUnder), this.ledger.assembled.filter(isUnder)];
    const { transparency } = job.node;
    const isAfterAssembly = transparency === 'serial' || transparency === 'tiled';
    const isDirect = !isAfterAssembly && drawn.length - drawn.filter(isLocal).length <= DIRECT_DEPTHS_MAX;
    const choices = [isDirect ? drawn : [], assembled.filter(isLocal).slice(-1), assembled, drawn];
    const sources = choices.find((choice) => choice.length > 0 && covers(choice));
    if (sources) return sources.map((source) => ({ from: source.layer.node, rect: intersectRects(source.rect, rect) }));
    // Nobody draws the opaque content on this grid, so the channel must, for its depth alone.
    const own: DrawSpec = { ...order, kind: 'opaque', content: 'opaque', range: WHOLE, box: infiniteBox() };
    return [{ from: this.#addTask(own, rect), rect }];
  }

  #addTask(order: DrawSpec, wanted: Rect): TaskNode {
    const { job, content, box, range } = order;
    const { graph, space } = this.#setting;
    const view = this.#viewOf(job);
    // An opaque draw takes whole pages, and a wide point reaches past its own box, so those are not held to the box.
    const isClipped = order.kind === 'flat' && space.overhang === 0;
    const extent = isClipped
      ? space.extent(box, content)
      : getOrInsert(this.#extents, content, () => space.extent(infiniteBox(), content));
    const margin = 1 + space.overhang * Math.max(...view.density);
    const rect = isEmptyBox(extent)
      ? { ...wanted, width: 0 }
      : intersectRects(wanted, screenBounds(view, extent, margin));
    const [worker, channel, layered] = [job.worker, this.#setting.channelOf(job), order.kind === 'layered'];
    return graph.add({ kind: 'draw', worker, channel, rect, content, view, box, range, layered }, [], job);
  }

  #viewOf({ node: { projection: optics }, grid, pass }: ActiveCompound): View {
    const onGrids = getOrInsert(this.#views, optics, () => new Map());
    return getOrInsert(onGrids, grid, () => grid.viewOf(this.#setting.baseViewOf(pass, optics)));
  }
}
