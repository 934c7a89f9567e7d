// Runs the compounds as Equalizer would, but on layers that stand for pixels (symbolic execution). What each
// destination holds in the end is the recipe for its picture.
import { groupBy } from '../../../common/collections.ts';
import { areaOf, intersectRects, type Rect } from '../../../common/geometry.ts';
import { clamp } from '../../../common/math.ts';
import type { ConfigError } from '../../config-error.ts';
import { cutRect, interpolate, toUnitRect } from '../../unit-rect.ts';
import type { ActiveCompound, EyePass } from '../active-compounds.ts';
import { listDrawingLeaves } from '../compound-tree.ts';
import type { PassDraws } from '../draw-specs.ts';
import { addLayers, assembleRegions, clearRect, cropBuffer, joinRegions, type BufferRegion } from './channel-buffer.ts';
import { orderChannelOps, type ChannelOp, type ChannelQueue, type FrameLink } from './channel-ops.ts';
import { createDrawnLayers, type DrawnLayer } from './draws.ts';
import { finishBuffer, resizeTile } from './finish.ts';
import { explainHole } from './holes.ts';
import { addUpToAll, wholeLayer, type MergeSite, type PassState } from './layers.ts';
import { channelName, createRecipe, type RecipeInput } from './recipe.ts';

export class SymbolicRun {
  readonly #screenCount: number;
  readonly #report: (error: ConfigError) => void;
  readonly #states = new Map<EyePass, PassState>();
  readonly #drawsOf: Map<ActiveCompound, DrawnLayer[]>;
  readonly #buffers = new Map<ChannelQueue, BufferRegion[]>();
  /** Each compound's buffer as it was at its readback. */
  readonly #readBacks = new Map<ActiveCompound, BufferRegion[]>();
  /** Passes that show other pictures, wherever the config puts them. Their other pixels may stay blank. */
  readonly #monitors = new Set<EyePass>();

  /** `report` is told of each part of a picture that would be missing. */
  constructor(passes: PassDraws[], screenCount: number, report: (error: ConfigError) => void) {
    this.#screenCount = screenCount;
    this.#report = report;
    const ops = [...groupBy(passes, ({ pass }) => pass.eye).values()].flatMap((ofEye) =>
      orderChannelOps(ofEye.flatMap(({ compounds }) => compounds)),
    );
    const opsByPass = groupBy(ops, ({ queue }) => queue.pass);
    for (const passDraws of passes) {
      const { pass, required } = passDraws;
      const { draws, trees } = createDrawnLayers(passDraws, opsByPass.get(pass) ?? [], screenCount);
      this.#states.set(pass, { pass, required, draws, trees, assembled: [] });
    }
    const draws = [...this.#states.values()].flatMap((state) => state.draws);
    this.#drawsOf = groupBy(draws, ({ spec }) => spec.compound);
    for (const op of ops) this.#buffers.set(op.queue, this.#perform(op));
  }

  stateOf(pass: EyePass): PassState {
    const state = this.#states.get(pass);
    if (!state) throw new Error('A compound belongs to a pass that is not in this frame.');
    return state;
  }

  /** The finished pieces of a pass's picture. Pixels in no piece are blank. */
  finish(pass: EyePass): RecipeInput[] {
    const { screen, worker, grid, rect } = pass;
    const state = this.stateOf(pass);
    const [, buffer = [{ rect, layers: [] }]] =
      [...this.#buffers].find(([queue]) => queue.pass === pass && queue.channel === screen.destination) ?? [];
    const { pieces, holes } = finishBuffer(buffer, grid, { state, worker, channel: screen.name, rect });
    const mayBeBlank = (): boolean =>
      this.#monitors.has(pass) || screen.destinationNodes.flatMap(listDrawingLeaves).length === 0;
    for (const hole of holes) if (hole.layers.length > 0 || !mayBeBlank()) this.#report(explainHole(hole, state));
    return pieces;
  }

  #siteOf(compound: ActiveCompound): MergeSite {
    const { pass, worker, rect } = compound;
    return { state: this.stateOf(pass), worker, channel: channelName(compound, this.#screenCount), rect, compound };
  }

  /** Returns the channel's buffer after the op. */
  #perform({ kind, compound, queue, links }: ChannelOp): BufferRegion[] {
    const buffer = this.#buffers.get(queue) ?? [{ rect: compound.pass.rect, layers: [] }];
    switch (kind) {
      case 'clear':
        return clearRect(buffer, compound.rect);
      case 'draw':
        return this.#draw(buffer, compound);
      case 'assemble': {
        const arrivals = links.flatMap((link) => this.#readFrame(link, compound));
        return assembleRegions(buffer, arrivals, this.#siteOf(compound));
      }
      case 'readback':
        this.#readBacks.set(compound, buffer);
        return buffer;
    }
  }

  #draw(buffer: BufferRegion[], compound: ActiveCompound): BufferRegion[] {
    const draws = this.#drawsOf.get(compound) ?? [];
    // Both this draw and the blend after it need the whole opaque picture. If it is joined here, it is sent only once.
    if (compound.node.drawsAfterAssembly && draws.length > 0)
      buffer = joinRegions(buffer, ({ kind }) => kind === 'opaque', this.#siteOf(compound));
    for (const { spec, layer } of draws) {
      if (layer.kind === 'opaque' && addUpToAll([layer]))
        this.stateOf(compound.pass).assembled.push({ layer, rect: layer.recipe.rect });
      buffer = addLayers(buffer, spec.rect, [layer]);
    }
    return buffer;
  }

  #readFrame(link: FrameLink, consumer: ActiveCompound): BufferRegion[] {
    const { input, output, producer } = link;
    const rect = outputRect(link);
    const regions = cropBuffer(this.#readBacks.get(producer) ?? [], rect);
    const isSamePass = producer.pass === consumer.pass;
    if (isSamePass && !input.frame.zoom && !output.frame.zoom) return regions;
    const to = inputRect(link, rect, consumer);
    if (isSamePass && to.width === rect.width && to.height === rect.height) return regions;

    // The frame is shown at another place or size. Only finished pixels can be moved so.
    this.#monitors.add(consumer.pass);
    const shown = intersectRects(to, consumer.pass.rect);
    if (regions.length === 0 || areaOf(shown) === 0) return [];
    const site = this.#siteOf(producer);
    const { pieces, holes } = finishBuffer(regions, producer.pass.grid, site);
    for (const hole of holes) this.#report(explainHole(hole, site.state));
    const joined = createRecipe({ kind: 'blend' }, { ...site, rect }, pieces);
    const resized = resizeTile({ from: joined, rect }, to, this.#siteOf(consumer));
    return [{ rect: shown, layers: [wholeLayer(resized, consumer.pass.grid)] }];
  }
}

/** The pixels that an output frame sends. Where rows are balanced, the edges of equal bands move with the bands. */
function outputRect({ output, producer: { rect, bandEdges } }: FrameLink): Rect {
  if (!bandEdges) return cutRect(rect, output.viewport);
  const follow = (fraction: number): number => {
    const position = clamp(fraction, 0, 1) * (bandEdges.length - 1);
    const [nearest, below] = [Math.round(position), Math.floor(position)];
    if (Math.abs(position - nearest) < 0.01) return bandEdges[nearest];
    return interpolate([bandEdges[below], bandEdges[below + 1]], position - below);
  };
  const [x, [bottom, top]] = output.viewport;
  return cutRect(rect, [x, [follow(bottom), follow(top)]]);
}

/** Where a frame of `rect` lands in its consumer's picture. */
function inputRect({ input, output, producer }: FrameLink, rect: Rect, consumer: ActiveCompound): Rect {
  const isFromOtherPicture = producer.pass !== consumer.pass;
  if (isFromOtherPicture && consumer.node.compound.equalizers.some(({ kind }) => kind === 'monitor')) {
    const { rect: screen, canvasRect } = producer.pass.screen;
    return cutRect(consumer.rect, toUnitRect(canvasRect, { ...rect, x: screen.x + rect.x, y: screen.y + rect.y }));
  }
  const [width, height] = [rect.width, rect.height].map((side, axis) => {
    const [made, shown] = [producer.grid.magnification[axis], consumer.grid.magnification[axis]];
    const zoom = (output.frame.zoom?.[axis] ?? 1 / made) * (input.frame.zoom?.[axis] ?? shown);
    return Math.round((side * zoom * made) / shown);
  });
  const anchor = isFromOtherPicture ? consumer.pass.rect : rect;
  return { x: anchor.x, y: anchor.y + anchor.height - height, width, height };
}
