import { messageOf } from '../common/errors.ts';
import type { Edit } from '../library/index.ts';
import { handleCall, type ViewerContext } from './calls.ts';
import { FrameStream } from './frame-stream.ts';
import { PENDING_CALLS_MAX } from './limits.ts';
import type { BrowserConnection } from './connection.ts';
import type { PeerId, CallRequest, ClientMessage, EditRequest, ViewRequest } from './protocol.ts';
import { ReadAhead } from './read-ahead.ts';
import type { EditSession } from './edit-session.ts';
import { describeOrigin, encodeFrame, renderPreview, renderExact, type RenderedView } from './frame-encoder.ts';
import { rewordRefusal } from './refusals.ts';

/** With these keys a node's files are read again, which can fail. Such an edit would stop everyone's frames. */
const READING_KEYS = ['array', 'component', 'displace', 'as', 'log', 'categories', 'edges', 'radius'];

const needsReading = (edit: Edit): boolean =>
  edit.op === 'set' && Object.entries(edit.state).some(([key, value]) => READING_KEYS.includes(key) && value !== null);

/** The server's state for one browser: its part in the edit session, its own view, and its stream of frames. */
export class ViewerClient {
  readonly connection: BrowserConnection;
  readonly peer: PeerId;
  view?: ViewRequest;
  readonly #context: ViewerContext;
  readonly #session: EditSession;
  readonly #frames: FrameStream<ViewRequest, RenderedView>;
  readonly #readAhead: ReadAhead;
  readonly #disconnected = new AbortController();
  /** Edits are made in order, though one may wait for its files. Calls wait for the edits that came before them. */
  #editing = Promise.resolve();
  #pendingCalls = 0;

  constructor(connection: BrowserConnection, context: ViewerContext, session: EditSession) {
    this.connection = connection;
    this.#context = context;
    this.#session = session;
    this.peer = session.join((message) => connection.send(message));
    this.#readAhead = new ReadAhead(context.cluster);
    this.#frames = new FrameStream({
      preview: (view, signal) => renderPreview(context, view, signal),
      refine: (rendered, signal) => renderExact(context, rendered, signal),
      send: async (rendered, lossless) => connection.send(...(await encodeFrame(rendered, lossless))),
      fail: (error, view) =>
        connection.send({ type: 'frameFailed', ...describeOrigin(context, view), message: messageOf(error) }),
    });
  }

  redraw(): void {
    this.#frames.invalidate();
  }

  giveWay(): void {
    this.#frames.giveWay();
  }

  handle(message: ClientMessage): void {
    switch (message.type) {
      case 'view':
        this.view = message;
        this.#frames.invalidate(message);
        return this.#readAhead.follow(message.viewpoint.step);
      case 'hold':
        return this.#frames.hold(message.held);
      case 'shown':
        return this.#frames.acknowledge();
      case 'edit':
      case 'lock':
      case 'release':
      case 'undo':
      case 'redo':
        this.#editing = this.#editing.then(() => this.#handleEdit(message));
        return;
      case 'call':
        return void this.#handleCall(message);
      default:
    }
  }

  leave(): void {
    this.#disconnected.abort();
    this.#frames.close();
    this.#readAhead.close();
    void this.#editing.then(() => this.#session.leave(this.peer));
  }

  async #handleEdit(request: EditRequest): Promise<void> {
    try {
      if (request.type === 'edit' && request.edits.some(needsReading))
        await this.#context.cluster.scene.checkEdits(request.edits, this.#disconnected.signal);
    } catch (error) {
      return this.connection.send({ type: 'editResult', refusal: rewordRefusal(messageOf(error)) });
    }
    this.#session.handle(this.peer, request);
  }

  async #handleCall(call: CallRequest): Promise<void> {
    const { id } = call;
    try {
      if (++this.#pendingCalls > PENDING_CALLS_MAX) throw new Error('The cluster is busy. Try again soon.');
      await this.#editing;
      const { result, picture } = await handleCall(this.#context, call, this.#disconnected.signal);
      this.connection.send({ type: 'reply', id, result }, picture);
    } catch (error) {
      this.connection.send({ type: 'reply', id, error: messageOf(error) });
    }
    this.#pendingCalls--;
  }
}
