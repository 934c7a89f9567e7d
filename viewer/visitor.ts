import { messageOf } from '../common/errors.ts';
import { answer, type Host } from './answers.ts';
import { FrameStream } from './frame-stream.ts';
import { QUESTIONS_PENDING_MAX } from './limits.ts';
import type { Line } from './line.ts';
import type { PeerId, Question, Request, ViewRequest } from './protocol.ts';
import { ReadAhead } from './read-ahead.ts';
import type { Room } from './room.ts';
import { pack, preview, refine, type Shot } from './shots.ts';

/** One browser: its seat in the room, its own view, and its frames. */
export class Visitor {
  readonly line: Line;
  readonly #host: Host;
  readonly #room: Room;
  readonly #peer: PeerId;
  readonly #frames: FrameStream<ViewRequest, Shot>;
  readonly #readAhead: ReadAhead;
  readonly #gone = new AbortController();
  #questionsPending = 0;

  constructor(line: Line, host: Host, room: Room) {
    this.line = line;
    this.#host = host;
    this.#room = room;
    this.#peer = room.join((news) => line.send(news));
    this.#readAhead = new ReadAhead(host.cluster);
    this.#frames = new FrameStream({
      preview: (view, signal) => preview(host.cluster, view, signal),
      refine: (shot, signal) => refine(host.cluster, shot, signal),
      send: async (shot, lossless) => line.send(...(await pack(shot, lossless))),
      fail: (error) => line.send({ type: 'event', kind: 'failure', message: messageOf(error) }),
    });
  }

  redraw(): void {
    this.#frames.invalidate();
  }

  handle(request: Request): void {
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

  async #answer(question: Question): Promise<void> {
    const { id } = question;
    try {
      if (++this.#questionsPending > QUESTIONS_PENDING_MAX) throw new Error('The cluster is busy. Try again soon.');
      const { gets, picture } = await answer(this.#host, question, this.#gone.signal);
      this.line.send({ type: 'answer', id, gets }, picture);
    } catch (error) {
      this.line.send({ type: 'answer', id, error: messageOf(error) });
    }
    this.#questionsPending--;
  }
}
