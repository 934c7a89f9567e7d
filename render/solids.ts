// The nearest opaque surface of each pixel of a frame: drawn here, or sent by the workers that drew it.
import type { OpaqueTile } from '../compositor/tile.ts';
import type { Commands, Source } from './device/commands.ts';
import { Mirror, withRoom } from './device/table.ts';
import type { Frame } from './frame.ts';
import type { Occluders, SolidWords } from './layers.ts';
import type { FragmentLists } from './lists.ts';

export class Solids {
  /** 0 where there is no surface; the other planes mean nothing there. */
  readonly nearness: Mirror;
  colors: GPUBuffer;
  places: GPUBuffer;
  readonly #commands: Commands;
  #upload = new Uint32Array();

  constructor(commands: Commands) {
    this.#commands = commands;
    this.nearness = new Mirror(commands);
    this.colors = withRoom(commands, undefined, 0);
    this.places = withRoom(commands, undefined, 0);
  }

  clear({ pixels }: Frame): void {
    this.#reserve(pixels);
    this.nearness.clear(pixels);
    this.nearness.publish(pixels);
  }

  /** Takes the depths and places of a tile. The planes that it returns hold until the next call. */
  load({ rect, stride, pixels, eye }: Frame, { runs, depth, place }: OpaqueTile): Occluders {
    if (this.#upload.length < 2 * pixels) this.#upload = new Uint32Array(Math.ceil(2.4 * pixels));
    const nearness = this.#upload.subarray(0, pixels).fill(0);
    const places = this.#upload.subarray(pixels, 2 * pixels);
    const depthBits = new Int32Array(depth.buffer, depth.byteOffset, depth.length);
    const rescale = eye.exponent << 23;
    for (let run = 0, first = 0; run < runs.length; first += runs[run + 2], run += 3) {
      const [row, column] = [runs[run] - rect.y, runs[run + 1] - rect.x];
      if (row < 0 || row >= rect.height) continue;
      const start = row * stride + column;
      for (let i = Math.max(0, -column), end = Math.min(runs[run + 2], rect.width - column); i < end; i++) {
        nearness[start + i] = ~(depthBits[first + i] - rescale);
        places[start + i] = place[first + i];
      }
    }
    this.#commands.submit();
    this.#reserve(pixels);
    this.#commands.device.queue.writeBuffer(this.nearness.buffer, 0, nearness);
    this.#commands.device.queue.writeBuffer(this.places, 0, places);
    this.nearness.publish(pixels);
    return { nearness, places };
  }

  /** Takes the colour and place of the front fragment of each list. */
  async resolve(frame: Frame, lists: FragmentLists): Promise<void> {
    const commands = this.#commands;
    const kernel = commands.kernels.get(['frame', 'table', 'fragment', 'nearest']);
    const planes = { solidColors: this.colors, solidPlaces: this.places };
    await lists.walk(frame, undefined, () => {
      const resources = { ...lists.readable, ...planes, frameUniform: commands.uniform(frame.words) };
      commands.dispatch(kernel, resources, [frame.stride / 32, frame.rect.height / 8]);
    });
  }

  /** Lends `use` the three planes. */
  read<T>({ pixels }: Frame, use: (planes: SolidWords) => T): Promise<T> {
    const sources = [this.nearness.buffer, this.places, this.colors].map((plane): Source => [plane, pixels]);
    return this.#commands.read(sources, (nearness, places, colors) => use({ nearness, places, colors }));
  }

  #reserve(pixels: number): void {
    this.nearness.reserve(pixels);
    this.colors = withRoom(this.#commands, this.colors, pixels);
    this.places = withRoom(this.#commands, this.places, pixels);
  }
}
