// A display wall: one stream of frames at the config's size, of which each display gets its destination channel's pixels.
import { messageOf } from '../common/errors.ts';
import type { Cluster, Frame, RenderOptions } from '../library/index.ts';
import type { BrowserConnection } from './connection.ts';
import { chooseExactOptions, encodePixels, hasFullDetail } from './frame-encoder.ts';
import { FrameStream } from './frame-stream.ts';
import { SwapBarrier, type WallDisplay } from './swap-barrier.ts';

/** What is left out is as in `render`: the scene's own camera, its first step, and the head at the origin. */
export type WallView = Pick<RenderOptions, 'camera' | 'frame' | 'step' | 'head'>;

/** A failure to draw is passed on like a frame, so that it reaches the displays in order and together. */
interface WallFrame {
  view: WallView;
  drawn: Frame | string;
  exact: boolean;
}

export class Wall {
  readonly #cluster: Cluster;
  readonly #barrier = new SwapBarrier();
  readonly #frames: FrameStream<WallView, WallFrame>;
  #view: WallView = {};

  constructor(cluster: Cluster, onFailure: (message: string) => void) {
    this.#cluster = cluster;
    this.#frames = new FrameStream({
      preview: (view, signal) => this.#draw(view, { moving: true, signal }),
      refine: ({ view, drawn }, signal) =>
        this.#draw(view, { ...chooseExactOptions(drawn as Frame, cluster.setup.size), signal }),
      send: ({ drawn }, lossless) => this.#present(drawn, lossless),
      fail: (error) => onFailure(messageOf(error)),
    });
  }

  /** The names of the displays of the layout in force. There are none without a config. */
  get displays(): string[] {
    const { hasConfig, pictures } = this.#cluster.setup;
    return hasConfig ? pictures : [];
  }

  /** Changes the keys that are given, and keeps the others. */
  steer(view: WallView): void {
    this.#view = { ...this.#view, ...view };
    this.redraw();
  }

  /** It draws only while a display is connected. */
  redraw(): void {
    if (this.#barrier.names.length > 0) this.#frames.invalidate(this.#view);
  }

  giveWay(): void {
    this.#frames.giveWay();
  }

  connect(connection: BrowserConnection, name: string): void {
    const display: WallDisplay = { name, send: (message, picture) => connection.send(message, picture) };
    connection.listen({
      onMessage: (message) => message.type === 'ready' && this.#barrier.markReady(display, message.frame),
      onClose: () => this.#barrier.remove(display),
    });
    this.#barrier.add(display);
    this.redraw();
  }

  close(): void {
    this.#frames.close();
  }

  async #draw(view: WallView, options: RenderOptions): Promise<WallFrame> {
    const drawn = await this.#cluster.render({ ...view, ...options }).catch(messageOf);
    return { view, drawn, exact: typeof drawn === 'string' || hasFullDetail(drawn) };
  }

  async #present(drawn: Frame | string, lossless: boolean): Promise<void> {
    if (typeof drawn === 'string') await this.#barrier.present(() => drawn);
    else {
      const names = drawn.pictures.map(({ name }) => name);
      const pictures = await Promise.all(names.map((name) => encodePixels(drawn.crop(name), lossless)));
      await this.#barrier.present((name) => pictures[names.indexOf(name)] ?? `The layout has no display "${name}".`);
    }
    this.#frames.acknowledge();
  }
}
