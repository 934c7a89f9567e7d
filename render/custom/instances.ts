// The renderers that users' modules have made on this worker.
import { fileURLToPath } from 'node:url';
import { InputError, messageOf, SortlastError } from '../../common/errors.ts';
import * as compositor from '../../compositor/index.ts';
import type { CustomItem } from '../../scene/render-list.ts';
import type { CustomRenderer, DrawRequest, RendererModule } from './contract.ts';

const keyOf = ({ node, module, options }: CustomItem): string => JSON.stringify([node, module, options]);

export const refusal = ({ module }: CustomItem, cause: string, options?: ErrorOptions): InputError =>
  new InputError(`${fileURLToPath(module)}: ${cause}`, options);

export class Instances {
  readonly #device: GPUDevice;
  readonly #made = new Map<string, { item: CustomItem; renderer: CustomRenderer }>();

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  async draw(item: CustomItem, request: DrawRequest): Promise<compositor.Tile> {
    return this.#blaming(item, async () => {
      const tile = await (await this.#rendererOf(item)).draw(request);
      if (!tile?.rect) throw new Error('draw() must return a tile.');
      compositor.checkTile(tile);
      if (!item.transparent && tile.kind !== 'opaque') {
        throw new Error(`draw() returned a ${tile.kind} tile, so the module must export transparent = true.`);
      }
      if (tile.kind === 'opaque' && tile.color.some((word) => word >>> 24 !== 255)) {
        throw new Error('draw() returned an opaque tile with an alpha other than 255.');
      }
      return compositor.crop(tile, request.rect);
    });
  }

  async closeAllBut(items: readonly CustomItem[]): Promise<void> {
    const wanted = new Set(items.map(keyOf));
    for (const [key, { item, renderer }] of this.#made) {
      if (wanted.has(key)) continue;
      this.#made.delete(key);
      await this.#blaming(item, async () => renderer.close?.());
    }
  }

  async #rendererOf(item: CustomItem): Promise<CustomRenderer> {
    const made = this.#made.get(keyOf(item));
    if (made) return made.renderer;
    const module: Partial<RendererModule> = await import(item.module);
    if (typeof module.create !== 'function') throw new Error('It must export a function create().');
    const renderer = await module.create({ device: this.#device, options: item.options, compositor });
    if (typeof renderer?.draw !== 'function') throw new Error('create() must return an object with a method draw().');
    this.#made.set(keyOf(item), { item, renderer });
    return renderer;
  }

  /** Names the module in whatever goes wrong. WebGPU only logs misuse, which would leave a wrong picture. */
  async #blaming<Result>(item: CustomItem, work: () => Promise<Result>): Promise<Result> {
    this.#device.pushErrorScope('validation');
    const [outcome] = await Promise.allSettled([work()]);
    const misuse = await this.#device.popErrorScope();
    if (misuse) throw refusal(item, misuse.message.trim());
    if (outcome.status === 'fulfilled') return outcome.value;
    // A failure of the GPU or the cache while the module asked for depth is not the module's fault.
    if (outcome.reason instanceof SortlastError && !(outcome.reason instanceof InputError)) throw outcome.reason;
    throw refusal(item, messageOf(outcome.reason), { cause: outcome.reason });
  }
}
