// The coordinator's side of the conversation with one worker, from its hello to its end.
import { hostClockMs } from '../common/clock.ts';
import { StorageError } from '../common/errors.ts';
import type { Inbox } from '../proto/assignment.ts';
import { errorOf, faultOf } from '../proto/fault.ts';
import { hitOf, need, spanOf, stampOf } from '../proto/fields.ts';
import { FETCHES_IN_FLIGHT_MAX, ProtocolError, type Body, type Incoming, type Send } from '../proto/message.ts';
import { tileOf } from '../proto/tile.ts';
import type { BlobSource } from '../scene/asset.ts';
import type { PrepareOptions, WorkerInfo } from './contract.ts';
import type { Control } from './control.ts';
import type { Placed } from './placement.ts';
import type { SceneLog } from './scene-log.ts';

/** What a worker has said of itself. It outlasts the link, and carries over to the slot's next worker. */
export type Report = Omit<WorkerInfo, 'number' | 'name' | 'state' | 'restarts' | 'cause' | 'card'> &
  Pick<Placed, 'cardChosen' | 'cardSeen'>;

export const emptyReport = (): Report => ({
  host: '',
  pid: 0,
  adapter: '',
  software: false,
  cards: [],
  cardChosen: '',
  cardSeen: '',
  peakRssMb: 0,
  usage: { trianglesMax: 0, pagesRead: 0, bricksRead: 0 },
});

export interface Services {
  control: Control;
  scene: SceneLog;
  blobs: BlobSource;
}

export class WorkerLink {
  readonly worker: number;
  readonly send: Send;
  inbox?: Inbox;
  readonly #report: Report;
  readonly #services: Services;
  /** What the slot's earlier workers had read. */
  readonly #usageBefore: Report['usage'];
  readonly #preparing = new Map<number, () => void>();
  #prepareCount = 0;
  #fetchesInFlight = 0;
  /** From the worker's clock to ours. This first guess is exact for a worker on this host. */
  #clockOffsetMs = performance.now() - hostClockMs();

  constructor(worker: number, send: Send, report: Report, services: Services) {
    this.worker = worker;
    this.send = send;
    this.#report = report;
    this.#services = services;
    this.#usageBefore = report.usage;
  }

  get preparingCount(): number {
    return this.#preparing.size;
  }

  ping(): void {
    this.send({ ping: { sentMs: performance.now() } });
  }

  prepare(path: string, options: PrepareOptions): Promise<void> {
    const id = ++this.#prepareCount;
    this.send({ prepare: { ...options, id, path } });
    return new Promise((resolve) => this.#preparing.set(id, resolve));
  }

  close(reason: string): void {
    this.send({ stop: { reason } });
    for (const resolve of this.#preparing.values()) resolve();
  }

  /** Throws a ProtocolError for a message that a worker would not send. */
  take({ kind, body, parts }: Incoming): void {
    const { worker } = this;
    const { control } = this.#services;
    control.roster.heard(worker);
    switch (kind) {
      case 'ready':
        return this.#takeReady(body);
      case 'pong':
        return this.#takePong(body);
      case 'piece':
        return control.frames.takePiece(worker, stampOf(body.stamp), body.task, parts);
      case 'tile':
        return control.frames.takeTile(worker, stampOf(body.stamp), body.id, tileOf(body, parts));
      case 'done': {
        this.#takeUsage(body.usage);
        const spans = body.spans.map((span) => spanOf(span, this.#clockOffsetMs));
        return control.frames.takeDone(worker, stampOf(body.stamp), spans, body.hit ? hitOf(body.hit) : undefined);
      }
      case 'failed': {
        const error = errorOf(need(body.fault, 'fault'));
        if (!body.stamp) return control.roster.lose(worker, error);
        return control.frames.takeFailure(worker, stampOf(body.stamp), error);
      }
      case 'unreachable':
        return control.complain(worker, body.worker, body.epoch);
      case 'fetch':
        if (++this.#fetchesInFlight > FETCHES_IN_FLIGHT_MAX) throw new ProtocolError('too many requests at once');
        return void this.#serveBlob(body);
      case 'prepared':
        this.#preparing.get(body.id)?.();
        return void this.#preparing.delete(body.id);
      default:
        throw new ProtocolError(`a "${kind}" message out of turn`);
    }
  }

  #takeReady({ inbox, adapter, software, cards, cardChosen, cardSeen }: Body<'ready'>): void {
    const { ipc, tcp } = need(inbox, 'inbox');
    this.inbox = { ipc, tcp };
    Object.assign(this.#report, { adapter, software, cardChosen, cardSeen });
    this.#report.cards = cards.map(({ name, address }) => ({ name, address }));
    this.ping();
    this.#services.control.roster.ready(this.worker);
  }

  /** The worker read its clock between our ping and now. Moving the offset no more than that demands also follows drift. */
  #takePong({ sentMs, workerMs, usage }: Body<'pong'>): void {
    if (!Number.isFinite(sentMs + workerMs)) throw new ProtocolError('a time that is no number');
    this.#clockOffsetMs = Math.min(Math.max(this.#clockOffsetMs, sentMs - workerMs), performance.now() - workerMs);
    this.#takeUsage(usage);
  }

  #takeUsage(usage: Body<'pong'>['usage']): void {
    const { peakRssMb, trianglesMax, pagesRead, bricksRead } = need(usage, 'usage');
    const before = this.#usageBefore;
    this.#report.peakRssMb = Math.max(this.#report.peakRssMb, peakRssMb);
    this.#report.usage = {
      trianglesMax: Math.max(before.trianglesMax, trianglesMax),
      pagesRead: before.pagesRead + pagesRead,
      bricksRead: before.bricksRead + bricksRead,
    };
  }

  async #serveBlob({ id, file, offset, bytes, checksum }: Body<'fetch'>): Promise<void> {
    const blob = { file, offset, bytes, checksum };
    try {
      if (!this.#services.scene.holds(blob))
        throw new StorageError('A worker asked for data that is not in the scene.');
      this.send({ blob: { id } }, [await this.#services.blobs.read(blob)]);
    } catch (error) {
      this.send({ blob: { id, fault: faultOf(error) } });
    }
    this.#fetchesInFlight--;
  }
}
