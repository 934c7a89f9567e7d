// Runs the compounds of one eye and sample with layers in place of pixels. What it leaves is a graph of tasks.
import { areaOf, intersectRects, type Rect } from '../../common/geometry.ts';
import { toUnitRect, cutRect } from '../unit-rect.ts';
import { groupBy } from '../../common/collections.ts';
import type { ConfigError } from '../config-error.ts';
import { clear, cropBuffer, joinRegions, receive, repaint, type BufferRegion } from './channel-buffer.ts';
import { PassDraws, type DrawSetting } from './draws.ts';
import { finishBuffer, resized } from './finish.ts';
import type { TaskEdge } from './graph.ts';
import { explainHole } from './holes.ts';
import type { ActiveCompound, EyePass } from './active-compounds.ts';
import { wholeLayer, type MergeSite } from './layers.ts';
import { orderChannelOps, type FrameLink, type ChannelQueue, type ChannelOp } from './channel-ops.ts';
import { listDrawingLeaves } from './compound-tree.ts';

export interface RunSetting extends DrawSetting {
  /** Told of every part of a picture that would be lost. */
  report(fault: ConfigError): void;
}

export class Run {
  readonly #setting: RunSetting;
  readonly #draws: Map<EyePass, PassDraws>;
  readonly #buffers = new Map<ChannelQueue, BufferRegion[]>();
  /** The buffer as each job read it back. */
  readonly #readBacks = new Map<ActiveCompound, BufferRegion[]>();
  /** Passes that show other pictures, placed as the config likes. Nothing says that those must fill them. */
  readonly #collages = new Set<EyePass>();

  constructor(passes: EyePass[], tops: ActiveCompound[], setting: RunSetting) {
    this.#setting = setting;
    const steps = orderChannelOps(tops);
    const stepsOfPass = groupBy(steps, ({ queue: lane }) => lane.pass);
    this.#draws = new Map(passes.map((pass) => [pass, new PassDraws(stepsOfPass.get(pass) ?? [], setting)]));
    for (const step of steps) this.#buffers.set(step.queue, this.#perform(step));
    for (const draws of this.#draws.values()) draws.linkDepth();
  }

  /** What a pass's destination holds in the end. Pixels in no piece are blank. */
  piecesOf(pass: EyePass, worker: number): TaskEdge[] {
    const { screen, grid, rect } = pass;
    const draws = this.#drawsOf(pass);
    const [, buffer = [{ rect, layers: [] }]] =
      [...this.#buffers].find(([lane]) => lane.pass === pass && lane.channel === screen.destination) ?? [];
    const { pieces, holes } = finishBuffer(buffer, grid, { state: draws.ledger, worker, channel: screen.name, rect });
    const mayBeBlank = (): boolean =>
      this.#collages.has(pass) || screen.destinationNodes.flatMap(listDrawingLeaves).length === 0;
    for (const hole of holes)
      if (hole.layers.length > 0 || !mayBeBlank()) this.#setting.report(explainHole(hole, pass, draws));
    return pieces;
  }

  #drawsOf(pass: EyePass): PassDraws {
    const draws = this.#draws.get(pass);
    if (!draws) throw new Error('a job belongs to a pass that is not in this run');
    return draws;
  }

  #siteOf(job: ActiveCompound): MergeSite {
    const { ledger } = this.#drawsOf(job.pass);
    return { state: ledger, worker: job.worker, channel: this.#setting.channelOf(job), rect: job.rect, job };
  }

  #perform({ kind: chore, job, queue: lane, links: feeds }: ChannelOp): BufferRegion[] {
    const buffer = this.#buffers.get(lane) ?? [{ rect: job.pass.rect, layers: [] }];
    switch (chore) {
      case 'clear':
        return clear(buffer, job.rect);
      case 'draw':
        return this.#draw(buffer, job);
      case 'assemble':
        return receive(
          buffer,
          feeds.flatMap((feed) => this.#patchesOf(feed, job)),
          this.#siteOf(job),
        );
      case 'readback':
        this.#readBacks.set(job, buffer);
        return buffer;
    }
  }

  #draw(buffer: BufferRegion[], job: ActiveCompound): BufferRegion[] {
    const drawings = this.#drawsOf(job.pass).draw(job);
    // A late draw needs the whole opaque picture, and so does the blend after it. Joined, it is sent only once.
    const joins = job.node.drawsLate && drawings.length > 0;
    return drawings.reduce(
      (patches, { order, layer }) => repaint(patches, order.rect, (layers) => [...layers, layer]),
      joins ? joinRegions(buffer, ({ kind }) => kind === 'opaque', this.#siteOf(job)) : buffer,
    );
  }

  #patchesOf(feed: FrameLink, consumer: ActiveCompound): BufferRegion[] {
    const { input, output, producer } = feed;
    const [x, y] = output.area;
    const rect = cutRect(producer.rect, producer.rows ? [x, [producer.rows(y[0]), producer.rows(y[1])]] : output.area);
    const patches = cropBuffer(this.#readBacks.get(producer) ?? [], rect);
    if (producer.pass === consumer.pass && !input.frame.zoom && !output.frame.zoom) return patches;
    const to = placeOf(feed, rect, consumer);
    const staysPut = producer.pass === consumer.pass && to.width === rect.width && to.height === rect.height;
    return staysPut ? patches : this.#paste(patches, { producer, rect }, consumer, to);
  }

  /** Shows a part of one picture at another place or size, which only finished pixels can bear. */
  #paste(
    patches: BufferRegion[],
    source: { producer: ActiveCompound; rect: Rect },
    consumer: ActiveCompound,
    to: Rect,
  ): BufferRegion[] {
    const { graph } = this.#setting;
    const { producer, rect } = source;
    this.#collages.add(consumer.pass);
    const shown = intersectRects(to, consumer.pass.rect);
    if (patches.length === 0 || areaOf(shown) === 0) return [];
    const site = this.#siteOf(producer);
    const { pieces, holes } = finishBuffer(patches, producer.pass.grid, site);
    for (const hole of holes) this.#setting.report(explainHole(hole, producer.pass, this.#drawsOf(producer.pass)));
    const joined = graph.add({ kind: 'blend', worker: site.worker, channel: site.channel, rect }, pieces);
    const work = resized({ from: joined, rect }, to, graph, this.#siteOf(consumer));
    return [{ rect: shown, layers: [wholeLayer(work, consumer.pass.grid)] }];
  }
}

/** Where a frame of `rect` lands in its consumer's picture. */
function placeOf({ input, output, producer }: FrameLink, rect: Rect, consumer: ActiveCompound): Rect {
  const isForeign = producer.pass !== consumer.pass;
  if (isForeign && consumer.node.compound.equalizers.some(({ kind }) => kind === 'monitor')) {
    const { rect: screen, canvasRect } = producer.pass.screen;
    return cutRect(consumer.rect, toUnitRect(canvasRect, { ...rect, x: screen.x + rect.x, y: screen.y + rect.y }));
  }
  const [width, height] = [rect.width, rect.height].map((side, axis) => {
    const [made, shown] = [producer.grid.magnification[axis], consumer.grid.magnification[axis]];
    const written = (output.frame.zoom?.[axis] ?? 1 / made) * (input.frame.zoom?.[axis] ?? shown);
    return Math.round((side * written * made) / shown);
  });
  const corner = isForeign ? consumer.pass.rect : rect;
  return { x: corner.x, y: corner.y + corner.height - height, width, height };
}
