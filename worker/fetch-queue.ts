// Asks the coordinator for blobs, a few at a time, so that they never crowd out its other messages.
import { FETCHES_IN_FLIGHT_MAX, type SendMessage } from '../proto/message.ts';
import type { BlobRef } from '../scene/asset.ts';

export class FetchQueue {
  readonly #send: SendMessage;
  readonly #waiting: (BlobRef & { id: number })[] = [];
  #inFlight = 0;

  constructor(send: SendMessage) {
    this.#send = send;
  }

  add(id: number, blob: BlobRef): void {
    this.#waiting.push({ ...blob, id });
    this.#askForMore();
  }

  answered(): void {
    this.#inFlight--;
    this.#askForMore();
  }

  #askForMore(): void {
    for (const fetch of this.#waiting.splice(0, FETCHES_IN_FLIGHT_MAX - this.#inFlight)) {
      this.#inFlight++;
      this.#send({ fetch });
    }
  }
}
