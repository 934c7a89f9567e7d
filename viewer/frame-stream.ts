// When one browser's frames are drawn and sent. It knows nothing of what they show.

/** How long after the last change the view counts as resting. */
export const IDLE_MS = 150;
/** Enough to keep a distant link busy, and few enough that a slow one never shows an old camera for long. */
export const UNACKNOWLEDGED_FRAMES_MAX = 3;

export interface FrameSource<View, Frame extends { exact: boolean }> {
  /** It may give up detail to be quick. */
  preview(view: View, signal: AbortSignal): Promise<Frame>;
  /** Draws the view of a preview again, exactly. */
  refine(preview: Frame, signal: AbortSignal): Promise<Frame>;
  send(frame: Frame, lossless: boolean): Promise<void>;
  fail(error: unknown): void;
}

/**
 * Draws one frame at a time, always of the newest view, and only while the browser keeps up. So a browser never has
 * more than one frame in the cluster's queue, and one that is slow or at rest has none.
 */
export class FrameStream<View, Frame extends { exact: boolean }> {
  readonly #source: FrameSource<View, Frame>;
  #view: View | undefined;
  /** Whether the view has changed since the last draw began. */
  #stale = false;
  #restTimer: NodeJS.Timeout | undefined;
  #held = false;
  #drawing: { moving: boolean; abort: AbortController } | undefined;
  /** The last frame, until an exact and lossless one of its view has been sent. */
  #unfinished: Frame | undefined;
  #unseen = 0;
  /** Keeps frames in order, while the next is drawn. */
  #sending = Promise.resolve();
  #closed = false;

  constructor(source: FrameSource<View, Frame>) {
    this.#source = source;
  }

  /** The scene has changed, or the view if one is given. */
  invalidate(view?: View): void {
    if (this.#closed) return;
    this.#view = view ?? this.#view;
    this.#stale = true;
    // An exact frame can take seconds. A moving one is finished, or steady input would never show a picture.
    if (this.#drawing && !this.#drawing.moving) this.#drawing.abort.abort();
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => {
      this.#restTimer = undefined;
      this.#advance();
    }, IDLE_MS);
    this.#advance();
  }

  /** While it is held, the view does not come to rest. */
  hold(held: boolean): void {
    this.#held = held;
    this.#advance();
  }

  /** The browser has shown a frame. */
  acknowledge(): void {
    this.#unseen = Math.max(0, this.#unseen - 1);
    this.#advance();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#restTimer);
    this.#drawing?.abort.abort();
  }

  #advance(): void {
    if (this.#closed || this.#view === undefined || this.#drawing || this.#unseen >= UNACKNOWLEDGED_FRAMES_MAX) return;
    const resting = this.#restTimer === undefined && !this.#held;
    if (this.#stale) void this.#draw(this.#view);
    else if (resting && this.#unfinished?.exact) this.#send(this.#unfinished, true);
    else if (resting && this.#unfinished) void this.#draw(this.#view, this.#unfinished);
  }

  async #draw(view: View, preview?: Frame): Promise<void> {
    const moving = preview === undefined;
    const abort = new AbortController();
    this.#drawing = { moving, abort };
    this.#stale = false;
    this.#unfinished = undefined;
    try {
      const frame = await (moving
        ? this.#source.preview(view, abort.signal)
        : this.#source.refine(preview, abort.signal));
      if (!abort.signal.aborted) this.#send(frame, !moving);
    } catch (error) {
      if (!abort.signal.aborted) this.#source.fail(error);
    }
    this.#drawing = undefined;
    this.#advance();
  }

  #send(frame: Frame, lossless: boolean): void {
    this.#unfinished = lossless ? undefined : frame;
    this.#unseen++;
    this.#sending = this.#sending
      .then(() => this.#source.send(frame, lossless))
      .catch((error: unknown) => {
        this.#source.fail(error);
        this.acknowledge();
      });
  }
}
