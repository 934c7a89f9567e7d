// Decides when one browser's frames are drawn and sent: previews while the view moves, then an exact frame once it is idle.

/** How long after the last change the view counts as idle. */
export const IDLE_MS = 150;
/** An exact frame that takes longer than this gives way to other people's previews. */
export const SLOW_FRAME_MS = 100;
/** The flow-control window. It keeps a high-latency link busy, yet a slow link never lags far behind the camera. */
export const UNACKNOWLEDGED_FRAMES_MAX = 3;

export interface FrameSource<View, Frame extends { exact: boolean }> {
  /** It may give up detail to be quick. */
  preview(view: View, signal: AbortSignal): Promise<Frame>;
  /** Draws the view of a preview again, exactly. */
  refine(preview: Frame, signal: AbortSignal): Promise<Frame>;
  send(frame: Frame, lossless: boolean): Promise<void>;
  fail(error: unknown, view: View): void;
}

/**
 * Draws one frame at a time, always of the newest view, and only while the browser keeps up. So a browser never has
 * more than one frame in the cluster's queue, and one that is slow or idle has none.
 */
export class FrameStream<View, Frame extends { exact: boolean }> {
  readonly #source: FrameSource<View, Frame>;
  #view: View | undefined;
  /** Whether the view has changed since the last draw began. */
  #stale = false;
  #idleTimer: NodeJS.Timeout | undefined;
  #held = false;
  #drawing: { preview?: Frame; startMs: number; abort: AbortController } | undefined;
  /** The last preview, kept until its view has been sent exactly and without loss. */
  #awaitingExact: Frame | undefined;
  /** Whether the exact frame of this view has been cancelled for someone else. */
  #gaveWay = false;
  #unacknowledged = 0;
  /** Frames are encoded and sent in order, while the next is drawn. */
  #sending = Promise.resolve();
  #closed = false;

  constructor(source: FrameSource<View, Frame>) {
    this.#source = source;
  }

  /** Call this when the scene has changed, or with the new view when that has. */
  invalidate(view?: View): void {
    if (this.#closed) return;
    this.#view = view ?? this.#view;
    this.#stale = true;
    this.#gaveWay = false;
    // An exact frame can take seconds, so it is cancelled. A preview is not, or steady input would never show a picture.
    if (this.#drawing?.preview) this.#drawing.abort.abort();
    this.#restartIdleTimer();
    this.#advance();
  }

  /** Call this when another browser's view moves. A slow exact frame is cancelled, and drawn once that view rests too. */
  giveWay(): void {
    const drawing = this.#drawing;
    if (drawing?.preview && performance.now() - drawing.startMs > SLOW_FRAME_MS) {
      drawing.abort.abort();
      this.#awaitingExact = drawing.preview;
      this.#gaveWay = true;
    }
    if (this.#gaveWay && !this.#closed) this.#restartIdleTimer();
  }

  /** While it is held, as during a drag, the view does not count as idle. */
  hold(held: boolean): void {
    this.#held = held;
    this.#advance();
  }

  /** The browser has shown a frame. */
  acknowledge(): void {
    this.#unacknowledged = Math.max(0, this.#unacknowledged - 1);
    this.#advance();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#idleTimer);
    this.#drawing?.abort.abort();
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      this.#idleTimer = undefined;
      this.#advance();
    }, IDLE_MS);
  }

  #advance(): void {
    if (this.#closed || this.#view === undefined || this.#drawing || this.#unacknowledged >= UNACKNOWLEDGED_FRAMES_MAX)
      return;
    const isIdle = this.#idleTimer === undefined && !this.#held;
    if (this.#stale) void this.#draw(this.#view);
    else if (isIdle && this.#awaitingExact?.exact) this.#send(this.#view, this.#awaitingExact, true);
    else if (isIdle && this.#awaitingExact) void this.#draw(this.#view, this.#awaitingExact);
  }

  async #draw(view: View, preview?: Frame): Promise<void> {
    const moving = preview === undefined;
    const abort = new AbortController();
    this.#drawing = { preview, startMs: performance.now(), abort };
    this.#stale = false;
    this.#awaitingExact = undefined;
    try {
      const frame = await (moving
        ? this.#source.preview(view, abort.signal)
        : this.#source.refine(preview, abort.signal));
      if (!abort.signal.aborted) this.#send(view, frame, !moving);
    } catch (error) {
      if (!abort.signal.aborted) this.#sending = this.#sending.then(() => this.#source.fail(error, view));
    }
    this.#drawing = undefined;
    this.#advance();
  }

  #send(view: View, frame: Frame, lossless: boolean): void {
    this.#awaitingExact = lossless ? undefined : frame;
    this.#unacknowledged++;
    this.#sending = this.#sending
      .then(() => this.#source.send(frame, lossless))
      .catch((error: unknown) => {
        this.#source.fail(error, view);
        this.acknowledge();
      });
  }
}
