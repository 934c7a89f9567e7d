// A swap barrier over the network: displays decode a frame and say so, and then all are told to show it.
import type { WallMessage } from './protocol.ts';

/** How long the first display that is ready waits for the others. */
export const LATE_MS = 200;

export interface WallDisplay {
  name: string;
  send(message: WallMessage, picture?: Buffer): void;
}

/** A display's pixels, or why it has none. */
export type PictureLookup = (name: string) => Buffer | string;

interface DisplayState {
  /** The last frame that it was sent. */
  frame: number;
  /** Until it is ready with that frame it is sent no other, so a slow link builds up no queue. */
  busy: boolean;
}

export class SwapBarrier {
  readonly #displays = new Map<WallDisplay, DisplayState>();
  #frame = 0;
  #lookUp?: PictureLookup;
  /** Set until the current frame has been swapped. */
  #waiting?: { resolve: () => void; timer?: NodeJS.Timeout };

  get names(): string[] {
    return [...this.#displays.keys()].map(({ name }) => name);
  }

  add(display: WallDisplay): void {
    this.#displays.set(display, { frame: 0, busy: false });
    if (this.#waiting) this.#offer();
  }

  remove(display: WallDisplay): void {
    this.#displays.delete(display);
    this.#swapIfReady();
  }

  /** Resolves once the displays have been told to show the frame. Call it for one frame at a time. */
  present(lookUp: PictureLookup): Promise<void> {
    this.#frame++;
    this.#lookUp = lookUp;
    return new Promise((resolve) => {
      this.#waiting = { resolve };
      this.#offer();
      this.#swapIfReady();
    });
  }

  markReady(display: WallDisplay, frame: number): void {
    const state = this.#displays.get(display);
    if (!state?.busy || state.frame !== frame) return;
    state.busy = false;
    if (this.#waiting && frame === this.#frame) {
      this.#waiting.timer ??= setTimeout(() => this.#swap(), LATE_MS);
      return this.#swapIfReady();
    }
    // It is late. It shows what it has, and goes on from the newest frame.
    display.send({ type: 'swap', frame });
    this.#offer();
  }

  /** Sends the current frame to each display that lacks it and is free. */
  #offer(): void {
    for (const [display, state] of this.#displays) {
      if (state.busy || state.frame === this.#frame) continue;
      Object.assign(state, { frame: this.#frame, busy: true });
      const picture = this.#lookUp?.(display.name);
      if (typeof picture === 'string') display.send({ type: 'wallFrame', frame: this.#frame, problem: picture });
      else display.send({ type: 'wallFrame', frame: this.#frame }, picture);
    }
  }

  #swapIfReady(): void {
    if (![...this.#displays.values()].some(({ frame, busy }) => busy && frame === this.#frame)) this.#swap();
  }

  #swap(): void {
    if (!this.#waiting) return;
    clearTimeout(this.#waiting.timer);
    this.#waiting.resolve();
    this.#waiting = undefined;
    for (const [display, { frame, busy }] of this.#displays)
      if (!busy && frame === this.#frame) display.send({ type: 'swap', frame });
  }
}
