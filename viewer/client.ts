import { messageOf } from '../common/errors.ts';
import { handleCall, type ViewerContext } from './calls.ts';
import { FrameStream } from './frame-stream.ts';
import { PENDING_CALLS_MAX } from './limits.ts';
import type { BrowserConnection } from './connection.ts';
import type { PeerId, CallRequest, ClientMessage, ViewRequest } from './protocol.ts';
import { ReadAhead } from './read-ahead.ts';
import type { EditSession } from './edit-session.ts';
import { encodeFrame, renderPreview, renderExact, type RenderedView } from './frame-encoder.ts';

/** One browser: its seat in the room, its own view, and its frames. */
export class ViewerClient {
  readonly connection: BrowserConnection;
  readonly #host: ViewerContext;
  readonly #room: EditSession;
  readonly #peer: PeerId;
  readonly #frames: FrameStream<ViewRequest, RenderedView>;
  readonly #readAhead: ReadAhead;
  readonly #gone = new AbortController();
  #questionsPending = 0;

  constructor(line: BrowserConnection, host: ViewerContext, room: EditSession) {
    this.connection = line;
    this.#host = host;
    this.#room = room;
    this.#peer = room.join((news) => line.send(news));
    this.#readAhead = new ReadAhead(host.cluster);
    this.#frames = new FrameStream({
      preview: (view, signal) => renderPreview(host.cluster, view, signal),
      refine: (shot, signal) => renderExact(host.cluster, shot, signal),
      send: async (shot, lossless) => line.send(...(await encodeFrame(shot, lossless))),
      fail: (error) => line.send({ type: 'event', kind: 'failure', message: messageOf(error) }),
    });
  }

  redraw(): void {
    this.#frames.invalidate();
  }

  handle(request: ClientMessage): void {
    switch (request.type) {
      case 'view':
        this.#frames.invalidate(request);
        return this.#readAhead.follow(request.viewpoint.step);
      case 'hold':
        return this.#frames.hold(request.held);
      case 'shown':
        return this.#frames.acknowledge();
      case 'edit':
      case 'release':
        return this.#room.handle(this.#peer, request);
      case 'question':
        return void this.#answer(request);
      case 'alive':
    }
  }

  leave(): void {
    this.#gone.abort();
    this.#frames.close();
    this.#readAhead.close();
    this.#room.leave(this.#peer);
  }

  async #answer(question: CallRequest): Promise<void> {
    const { id } = question;
    try {
      if (++this.#questionsPending > PENDING_CALLS_MAX) throw new Error('The cluster is busy. Try again soon.');
      const { gets, picture } = await handleCall(this.#host, question, this.#gone.signal);
      this.connection.send({ type: 'answer', id, gets }, picture);
    } catch (error) {
      this.connection.send({ type: 'answer', id, error: messageOf(error) });
    }
    this.#questionsPending--;
  }
}
