// Draws the nodes that users' modules render, together with the built-in content.
import { areaOf, infiniteBox, intersectBoxes, intersectRects, isEmptyBox, type Box } from '../../common/geometry.ts';
import type { DrawTask } from '../../common/plan.ts';
import { screenBounds } from '../../common/view.ts';
import { emptyTile, mergeLayered, mergeOpaque, toDepths } from '../../compositor/index.ts';
import type { LayeredTile, OpaqueTile, Tile } from '../../compositor/index.ts';
import type { CustomItem } from '../../scene/render-list.ts';
import type { Gpu } from '../gpu/open.ts';
import type { DrawJob, Drawn, Renderer } from '../contract.ts';
import type { DrawRequest } from './contract.ts';
import { Instances } from './instances.ts';
import { interleave } from './interleave.ts';
import { layersOf } from './layers.ts';
import { raysOf } from './rays.ts';
import { asOpaque, unhidden } from './surfaces.ts';

export const withCustomRenderers = (builtIn: Renderer, gpu: Gpu): Renderer => new CombinedRenderer(builtIn, gpu);

class CombinedRenderer implements Renderer {
  readonly #builtIn: Renderer;
  readonly #instances: Instances;

  constructor(builtIn: Renderer, { device }: Gpu) {
    this.#builtIn = builtIn;
    this.#instances = new Instances(device);
  }

  get usage(): Renderer['usage'] {
    return this.#builtIn.usage;
  }

  collect(job: DrawJob): Promise<void> {
    return job.renderList.custom.length === 0 ? this.#builtIn.collect(job) : Promise.resolve();
  }

  warmUp(isReversed: boolean): Promise<void> {
    return this.#builtIn.warmUp(isReversed);
  }

  async draw(job: DrawJob, occluder?: OpaqueTile): Promise<Drawn> {
    await this.#instances.closeAllBut(job.renderList.custom);
    if (job.renderList.custom.length === 0) return this.#builtIn.draw(job, occluder);
    // The built-in tile is combined here by depth, and may be drawn again, so the next draw must not start meanwhile.
    job = { ...job, task: { ...job.task, planes: 'all' }, onSubmitted: undefined };
    const drawn = await this.#builtIn.draw(job, occluder);
    const parts: LayeredTile[] = [];
    for (const item of job.renderList.custom) {
      const request = this.#requestFor(item, job, occluder);
      if (request) parts.push(await this.#drawItem(item, job, request));
    }
    if (parts.length === 0) return drawn;
    const layers = unhidden(mergeLayered(parts, job.task.rect), occluder);
    return { tile: await this.#combine(job, drawn.tile, layers), readbackMs: 0 };
  }

  /** Nothing, if the item cannot show in the job's tile. A layered task divides by range, and any other by box. */
  #requestFor(item: CustomItem, job: DrawJob, occluder?: OpaqueTile): DrawRequest | undefined {
    const { content, view, layered } = job.task;
    const [range, box]: [DrawTask['range'], Box] = layered ? [job.task.range, infiniteBox()] : [[0, 1], job.task.box];
    const inside = intersectBoxes(item.bounds, box);
    if (content === (item.transparent ? 'opaque' : 'transparent') || isEmptyBox(inside)) return undefined;
    const rect = intersectRects(job.task.rect, screenBounds(view, inside));
    if (areaOf(rect) === 0) return undefined;
    const isAssembled = !item.transparent || (content === 'transparent' && !layered);
    const opaqueDepth = async (): Promise<Float32Array> => {
      if (isAssembled) return toDepths(occluder ?? emptyTile('opaque', rect), rect);
      const task: DrawTask = { ...job.task, content: 'opaque', rect, box: infiniteBox(), layered: false };
      const { tile } = await this.draw({ ...job, task }, occluder);
      return toDepths(mergeOpaque(opaqueAmong([tile, occluder]), rect));
    };
    const clipPlanes = item.clip ?? job.renderList.clipPlanes ?? [];
    const effects = { clipPlanes, clip: clipPlanes.at(0), haze: job.renderList.haze };
    return { view, rays: raysOf(view, item.matrix), matrix: item.matrix, rect, range, box, ...effects, opaqueDepth };
  }

  async #drawItem(item: CustomItem, job: DrawJob, request: DrawRequest): Promise<LayeredTile> {
    const tile = await this.#instances.draw(item, request);
    const [from, to] = request.range;
    if (tile.kind !== 'flat' || to - from === 1) return layersOf(tile, item, job, request);
    // Flat tiles of different ranges have no order, so the task whose range comes first draws all of it.
    if (from > 0 || to === 0) return emptyTile('layered', request.rect);
    return this.#drawItem(item, job, { ...request, range: [0, 1] });
  }

  async #combine(job: DrawJob, builtIn: Tile, layers: LayeredTile): Promise<Tile> {
    const { rect } = job.task;
    if (builtIn.kind === 'opaque') return mergeOpaque([builtIn, asOpaque(layers)], rect);
    if (builtIn.kind === 'layered') return mergeLayered([builtIn, layers], rect);
    return interleave(layers, builtIn, async (occluder) => (await this.#builtIn.draw({ ...job }, occluder)).tile);
  }
}

const opaqueAmong = (tiles: (Tile | undefined)[]): OpaqueTile[] => tiles.filter((tile) => tile?.kind === 'opaque');
