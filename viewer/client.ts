import { messageOf } from '../common/errors.ts';
import { handleCall, type ViewerContext } from './calls.ts';
import { FrameStream } from './frame-stream.ts';
import { PENDING_CALLS_MAX } from './limits.ts';
import type { BrowserConnection } from './connection.ts';
import type { PeerId, CallRequest, ClientMessage, ViewRequest } from './protocol.ts';
import { ReadAhead } from './read-ahead.ts';
import type { EditSession } from './edit-session.ts';
import { encodeFrame, renderPreview, renderExact, type RenderedView } from './frame-encoder.ts';

/** The server's state for one browser: its part in the edit session, its own view, and its stream of frames. */
export class ViewerClient {
  readonly connection: BrowserConnection;
  readonly #context: ViewerContext;
  readonly #session: EditSession;
  readonly #peer: PeerId;
  readonly #frames: FrameStream<ViewRequest, RenderedView>;
  readonly #readAhead: ReadAhead;
  readonly #disconnected = new AbortController();
  #pendingCalls = 0;

  constructor(connection: BrowserConnection, context: ViewerContext, session: EditSession) {
    this.connection = connection;
    this.#context = context;
    this.#session = session;
    this.#peer = session.join((message) => connection.send(message));
    this.#readAhead = new ReadAhead(context.cluster);
    this.#frames = new FrameStream({
      preview: (view, signal) => renderPreview(context.cluster, view, signal),
      refine: (rendered, signal) => renderExact(context.cluster, rendered, signal),
      send: async (rendered, lossless) => connection.send(...(await encodeFrame(rendered, lossless))),
      fail: (error) => connection.send({ type: 'event', kind: 'failure', message: messageOf(error) }),
    });
  }

  redraw(): void {
    this.#frames.invalidate();
  }

  handle(message: ClientMessage): void {
    switch (message.type) {
      case 'view':
        this.#frames.invalidate(message);
        return this.#readAhead.follow(message.viewpoint.step);
      case 'hold':
        return this.#frames.hold(message.held);
      case 'shown':
        return this.#frames.acknowledge();
      case 'edit':
      case 'release':
        return this.#session.handle(this.#peer, message);
      case 'call':
        return void this.#handleCall(message);
      case 'alive':
    }
  }

  leave(): void {
    this.#disconnected.abort();
    this.#frames.close();
    this.#readAhead.close();
    this.#session.leave(this.#peer);
  }

  async #handleCall(call: CallRequest): Promise<void> {
    const { id } = call;
    try {
      if (++this.#pendingCalls > PENDING_CALLS_MAX) throw new Error('The cluster is busy. Try again soon.');
      const { result, picture } = await handleCall(this.#context, call, this.#disconnected.signal);
      this.connection.send({ type: 'reply', id, result }, picture);
    } catch (error) {
      this.connection.send({ type: 'reply', id, error: messageOf(error) });
    }
    this.#pendingCalls--;
  }
}
