// Runs the compounds of one eye and sample with layers in place of pixels. What it leaves is a graph of tasks.
import { areaOf, intersectRects, type Rect } from '../../common/geometry.ts';
import { areaWithin, cutRect } from '../area.ts';
import { groupBy } from '../../common/collections.ts';
import type { Fault } from '../fault.ts';
import { clear, cropBuffer, joinPatches, receive, repaint, type Patch } from './buffer.ts';
import { PassDraws, type DrawSetting } from './draws.ts';
import { finishBuffer, resized } from './finish.ts';
import type { Link } from './graph.ts';
import { explainHole } from './holes.ts';
import type { Job, Pass } from './jobs.ts';
import { wholeLayer, type Site } from './layers.ts';
import { orderSteps, type Feed, type Lane, type Step } from './steps.ts';
import { drawingLeavesOf } from './tree.ts';

export interface RunSetting extends DrawSetting {
  /** Told of every part of a picture that would be lost. */
  report(fault: Fault): void;
}

export class Run {
  readonly #setting: RunSetting;
  readonly #draws: Map<Pass, PassDraws>;
  readonly #buffers = new Map<Lane, Patch[]>();
  /** The buffer as each job read it back. */
  readonly #readBacks = new Map<Job, Patch[]>();
  /** Passes that show other pictures, placed as the config likes. Nothing says that those must fill them. */
  readonly #collages = new Set<Pass>();

  constructor(passes: Pass[], tops: Job[], setting: RunSetting) {
    this.#setting = setting;
    const steps = orderSteps(tops);
    const stepsOfPass = groupBy(steps, ({ lane }) => lane.pass);
    this.#draws = new Map(passes.map((pass) => [pass, new PassDraws(stepsOfPass.get(pass) ?? [], setting)]));
    for (const step of steps) this.#buffers.set(step.lane, this.#perform(step));
    for (const draws of this.#draws.values()) draws.linkDepth();
  }

  /** What a pass's destination holds in the end. Pixels in no piece are blank. */
  piecesOf(pass: Pass, worker: number): Link[] {
    const { screen, grid, rect } = pass;
    const draws = this.#drawsOf(pass);
    const [, buffer = [{ rect, layers: [] }]] =
      [...this.#buffers].find(([lane]) => lane.pass === pass && lane.channel === screen.destination) ?? [];
    const { pieces, holes } = finishBuffer(buffer, grid, { ledger: draws.ledger, worker, channel: screen.name, rect });
    const mayBeBlank = (): boolean => this.#collages.has(pass) || screen.tops.flatMap(drawingLeavesOf).length === 0;
    for (const hole of holes)
      if (hole.layers.length > 0 || !mayBeBlank()) this.#setting.report(explainHole(hole, pass, draws));
    return pieces;
  }

  #drawsOf(pass: Pass): PassDraws {
    const draws = this.#draws.get(pass);
    if (!draws) throw new Error('a job belongs to a pass that is not in this run');
    return draws;
  }

  #siteOf(job: Job): Site {
    const { ledger } = this.#drawsOf(job.pass);
    return { ledger, worker: job.worker, channel: this.#setting.channelOf(job), rect: job.rect, job };
  }

  #perform({ chore, job, lane, feeds }: Step): Patch[] {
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

  #draw(buffer: Patch[], job: Job): Patch[] {
    const drawings = this.#drawsOf(job.pass).draw(job);
    // A late draw needs the whole opaque picture, and so does the blend after it. Joined, it is sent only once.
    const joins = job.branch.drawsLate && drawings.length > 0;
    return drawings.reduce(
      (patches, { order, layer }) => repaint(patches, order.rect, (layers) => [...layers, layer]),
      joins ? joinPatches(buffer, ({ kind }) => kind === 'opaque', this.#siteOf(job)) : buffer,
    );
  }

  #patchesOf(feed: Feed, consumer: Job): Patch[] {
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
  #paste(patches: Patch[], source: { producer: Job; rect: Rect }, consumer: Job, to: Rect): Patch[] {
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
function placeOf({ input, output, producer }: Feed, rect: Rect, consumer: Job): Rect {
  const isForeign = producer.pass !== consumer.pass;
  if (isForeign && consumer.branch.compound.equalizers.some(({ kind }) => kind === 'monitor')) {
    const { rect: screen, canvasRect } = producer.pass.screen;
    return cutRect(consumer.rect, areaWithin(canvasRect, { ...rect, x: screen.x + rect.x, y: screen.y + rect.y }));
  }
  const [width, height] = [rect.width, rect.height].map((side, axis) => {
    const [made, shown] = [producer.grid.magnification[axis], consumer.grid.magnification[axis]];
    const written = (output.frame.zoom?.[axis] ?? 1 / made) * (input.frame.zoom?.[axis] ?? shown);
    return Math.round((side * written * made) / shown);
  });
  const corner = isForeign ? consumer.pass.rect : rect;
  return { x: corner.x, y: corner.y + corner.height - height, width, height };
}
