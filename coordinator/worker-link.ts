// The coordinator's side of the conversation with one worker, from its hello to its end.
import { hostClockMs } from '../common/clock.ts';
import { clamp } from '../common/math.ts';
import type { Inbox } from '../proto/assignment.ts';
import { deserializeError } from '../proto/serialized-error.ts';
import { decodeHit, required, decodeSpan, decodeStamp } from '../proto/fields.ts';
import { ProtocolError, type MessageBody, type ReceivedMessage, type SendMessage } from '../proto/message.ts';
import { SenderEndedError } from '../proto/shared-memory.ts';
import { decodeTile, readSharedBands } from '../proto/tile.ts';
import { finalTileFromPlanes } from '../compositor/wire.ts';
import type { BulkConnection } from './bulk-listener.ts';
import type { WorkerInfo } from './contract.ts';
import type { ClusterState } from './cluster-state.ts';
import type { WorkerPlacement } from './placement.ts';
import type { RemoteBuilder } from './remote-builder.ts';

/** What a worker has reported about itself. It outlives the link, and carries over when the worker is restarted. */
export type WorkerReport = Omit<WorkerInfo, 'number' | 'name' | 'state' | 'restarts' | 'cause'> &
  Pick<WorkerPlacement, 'cardVerified'>;

export const emptyReport = (): WorkerReport => ({
  host: '',
  pid: 0,
  adapter: '',
  software: false,
  cards: [],
  cardVerified: false,
  memoryMb: 0,
  peakRssMb: 0,
  usage: { trianglesMax: 0, pagesRead: 0, bricksRead: 0 },
  reading: { piecesRead: 0, bytesRead: 0 },
});

export interface WorkerLinkServices {
  state: ClusterState;
  builder: RemoteBuilder;
  bulk?: BulkConnection;
  /** The text continues a sentence that begins with the worker's name. */
  warn(text: string): void;
}

export class WorkerLink {
  readonly worker: number;
  readonly send: SendMessage;
  inbox?: Inbox;
  /** It has said why it cannot go on, so what it printed adds nothing. */
  reportedFailure = false;
  readonly #report: WorkerReport;
  readonly #services: WorkerLinkServices;
  /** What the slot's earlier workers had read. */
  readonly #usageBefore: WorkerReport['usage'];
  /** Converts the worker's clock to ours. This first guess is exact for a worker on this host. */
  #clockOffsetMs = performance.now() - hostClockMs();
  /** Its process is known to have ended. Its last messages are dropped, and its exit will tell the cause. */
  #hasEnded = false;

  constructor(worker: number, send: SendMessage, report: WorkerReport, services: WorkerLinkServices) {
    this.worker = worker;
    this.send = send;
    this.#report = report;
    this.#services = services;
    this.#usageBefore = report.usage;
  }

  ping(): void {
    this.send({ ping: { sentMs: performance.now() } });
  }

  close(reason: string): void {
    this.send({ stop: { reason } });
    this.#services.builder.close();
    this.#services.bulk?.close();
  }

  /** Throws a ProtocolError for a message that a worker would not send. */
  handle(message: ReceivedMessage): void {
    const { kind, body, parts } = message;
    const { worker } = this;
    const { state, builder } = this.#services;
    if (this.#hasEnded) return;
    state.membership.markAlive(worker);
    if (builder.handle(message)) return;
    switch (kind) {
      case 'ready':
        this.#updateUsage(body.usage);
        return this.#onReady(body);
      case 'pong':
        return this.#onPong(body);
      case 'presented':
        return this.#onPresented(body, parts);
      case 'tile':
        return state.frames.onKeptTile(worker, decodeStamp(body.stamp), body.id, decodeTile(body, parts));
      case 'done': {
        this.#updateUsage(body.usage);
        const spans = body.spans.map((span) => decodeSpan(span, this.#clockOffsetMs));
        return state.frames.onDone(worker, decodeStamp(body.stamp), spans, body.hit ? decodeHit(body.hit) : undefined);
      }
      case 'failed': {
        const error = deserializeError(required(body.fault, 'fault'));
        if (body.stamp) return state.frames.onFailure(worker, decodeStamp(body.stamp), error);
        this.reportedFailure = true;
        return state.membership.markLost(worker, error);
      }
      case 'budgetLowered':
        return this.#services.warn(
          `ran out of GPU memory, and goes on with a budget of ${body.memoryMb} MB. ` +
            `--memory ${body.memoryMb} would start with that.`,
        );
      case 'unreachable':
        return state.reportUnreachable(worker, body.worker, body.epoch);
      default:
        throw new ProtocolError(`a "${kind}" message, which only coordinators send`);
    }
  }

  #onReady({ inbox, adapter, software, cards, card, cardVerified, cardProblem }: MessageBody<'ready'>): void {
    this.inbox = required(inbox, 'inbox');
    Object.assign(this.#report, { adapter, software, cardVerified });
    this.#report.card = card || undefined;
    this.#report.cardProblem = cardProblem || undefined;
    this.#report.cards = cards.map(({ name, address }) => ({ name, address }));
    this.ping();
    this.#services.state.membership.markReady(this.worker);
  }

  #onPresented({ stamp, task, shared }: MessageBody<'presented'>, parts: Uint8Array[]): void {
    try {
      this.#services.state.frames.onPresented(this.worker, decodeStamp(stamp), task, (rect) =>
        shared ? readSharedBands(shared, rect) : [finalTileFromPlanes(rect, parts)],
      );
    } catch (error) {
      if (!(error instanceof SenderEndedError)) throw error;
      this.#hasEnded = true;
    }
  }

  /** The worker read its clock between our ping and now. Clamping the offset to that interval also follows drift. */
  #onPong({ sentMs, workerMs, usage }: MessageBody<'pong'>): void {
    if (!Number.isFinite(sentMs + workerMs)) throw new ProtocolError('a time that is no number');
    this.#clockOffsetMs = clamp(this.#clockOffsetMs, sentMs - workerMs, performance.now() - workerMs);
    this.#updateUsage(usage);
  }

  #updateUsage(usage: MessageBody<'pong'>['usage']): void {
    const { peakRssMb, memoryMb, trianglesMax, pagesRead, bricksRead } = required(usage, 'usage');
    const before = this.#usageBefore;
    this.#report.peakRssMb = Math.max(this.#report.peakRssMb, peakRssMb);
    this.#report.memoryMb = memoryMb;
    this.#report.usage = {
      trianglesMax: Math.max(before.trianglesMax, trianglesMax),
      pagesRead: before.pagesRead + pagesRead,
      bricksRead: before.bricksRead + bricksRead,
    };
  }
}
