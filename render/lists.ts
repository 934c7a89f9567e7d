// The fragment lists of a frame on the GPU; see `fragment.wgsl`.
import type { Commands, Resources, Source } from './device/commands.ts';
import { Mirror } from './device/table.ts';
import type { Frame } from './frame.ts';
import { thinLists, type ListWords, type SolidWords } from './layers.ts';

/** The longest list that `flatten.wgsl` walks. */
const LIST_MAX = 256;
/** As many as one indirect dispatch of `bands.wgsl` can draw. */
const BANDS_MAX = 65535 * 16;
const TOO_DEEP_OFFSET = 8;

/** After `grown`, the same draw may fit; after `full`, only a smaller one. */
export type Room = 'enough' | 'grown' | 'full';

interface SolidSource {
  read<T>(frame: Frame, use: (planes: SolidWords) => T): Promise<T>;
}

export class FragmentLists {
  readonly #commands: Commands;
  readonly #heads: Mirror;
  readonly #fragments: Mirror;
  readonly #tally: GPUBuffer;
  readonly #layers: number;
  #bands: GPUBuffer;
  #fragmentWords = 4;

  /** The lists start with room for `layers` fragments a pixel. */
  constructor(commands: Commands, layers: number) {
    this.#layers = layers;
    this.#commands = commands;
    this.#heads = new Mirror(commands);
    this.#fragments = new Mirror(commands);
    this.#tally = commands.buffer(16);
    this.#bands = commands.buffer(16 << 15);
  }

  get writable(): Resources {
    return { heads: this.#heads.buffer, fragments: this.#fragments.buffer, tally: this.#tally, bands: this.#bands };
  }

  get readable(): Resources {
    return { heads: this.#heads.table, fragments: this.#fragments.table, tally: this.#tally };
  }

  clear({ pixels }: Frame): void {
    this.#heads.clear(pixels);
    this.#fragments.reserve(4 * Math.max(this.#layers * pixels + 1, 1 << 16));
    this.#commands.encoder.clearBuffer(this.#tally);
  }

  /** Gives lists that were just cleared a start. */
  seed(lists: ListWords): void {
    this.#commands.submit();
    this.#upload(lists);
    // Threads reserve fragments in fours.
    const count = Math.ceil((lists.fragments.length / 4 - 1) / 4) * 4;
    this.#commands.device.queue.writeBuffer(this.#tally, 0, Uint32Array.of(count));
  }

  /** Waits for the fragments. If all found room they become readable; otherwise the lists grow, if they can. */
  async close({ pixels }: Frame): Promise<Room> {
    const [fragments, bands] = await this.#commands.read([[this.#tally, 2]], (tally) => [...tally]);
    this.#fragmentWords = 4 * (fragments + 1);
    const fit = (): boolean => this.#fragmentWords * 4 <= this.#fragments.buffer.size && bands * 16 <= this.#bands.size;
    if (fit()) {
      this.#heads.publish(pixels);
      this.#fragments.publish(this.#fragmentWords);
      return 'enough';
    }
    this.#fragments.reserve(this.#fragmentWords);
    if (bands * 16 > this.#bands.size) {
      this.#commands.retire(this.#bands);
      this.#bands = this.#commands.buffer(16 * Math.min(2 * bands, BANDS_MAX));
    }
    return fit() ? 'grown' : 'full';
  }

  /** Runs kernels that walk the lists. If they meet one that is too long, it is thinned and they run again. */
  async walk(frame: Frame, solids: SolidSource | undefined, record: () => void | Promise<void>): Promise<void> {
    await record();
    if (!(await this.#commands.read([[this.#tally, 3]], (tally) => tally[2]))) return;
    const lists = await this.download(frame);
    if (solids) await solids.read(frame, (planes) => thinLists(lists, planes, LIST_MAX));
    else thinLists(lists, undefined, LIST_MAX);
    this.#upload(lists);
    this.#commands.encoder.clearBuffer(this.#tally, TOO_DEEP_OFFSET);
    this.#heads.publish(frame.pixels);
    this.#fragments.publish(this.#fragmentWords);
    await record();
  }

  download({ pixels }: Frame): Promise<ListWords> {
    const sources: Source[] = [
      [this.#heads.buffer, pixels],
      [this.#fragments.buffer, this.#fragmentWords],
    ];
    return this.#commands.read(sources, (heads, fragments) => ({ heads: heads.slice(), fragments: fragments.slice() }));
  }

  #upload({ heads, fragments }: ListWords): void {
    this.#commands.device.queue.writeBuffer(this.#heads.buffer, 0, heads);
    this.#commands.device.queue.writeBuffer(this.#fragments.buffer, 0, fragments);
  }
}
