// Carries out the decisions of ClusterState with real processes and sockets, and reports their events back to it.
import { randomBytes } from 'node:crypto';
import { ClusterError, messageOf } from '../common/errors.ts';
import type { FramePlanner, WorkerSlot } from '../common/plan.ts';
import { encodeAssignment } from '../proto/assignment.ts';
import { wireVersion } from '../proto/join-info.ts';
import { decodeMessage, ProtocolError, type MessageBody, type SendMessage } from '../proto/message.ts';
import { endpointHost } from '../proto/sockets.ts';
import type { BulkListener } from './bulk-listener.ts';
import type { CoordinatorOptions, WorkerInfo } from './contract.ts';
import { ClusterState, type ClusterEffects } from './cluster-state.ts';
import type { WorkerConnection, WorkerListener } from './worker-listener.ts';
import { ProcessLauncher } from './process-launcher.ts';
import { placementWarnings } from './placement.ts';
import { RemoteBuilder, type BuilderGroup } from './remote-builder.ts';
import { ScenePublisher } from './scene-publisher.ts';
import { emptyReport, WorkerLink, type WorkerReport } from './worker-link.ts';

const TICK_MS = 1000;
/** A dead worker's link breaks a moment before its exit status and its last words come in, which say more. */
const EXIT_WAIT_MS = 300;

export class WorkerManager {
  readonly state: ClusterState;
  readonly scene: ScenePublisher;
  readonly #emit: ClusterEffects['emit'];
  readonly #launcher: ProcessLauncher;
  readonly #bulk?: BulkListener;
  readonly #network: MessageBody<'welcome'>['network'] = null;
  readonly #builders: BuilderGroup;
  readonly #version = wireVersion();
  readonly #linksByConnection = new Map<string, WorkerLink>();
  readonly #links = new Map<number, WorkerLink>();
  readonly #reports = new Map<number, WorkerReport>();
  /** The slots of the planner that first named each worker, for starting it again. */
  readonly #slotsByWorker = new Map<number, readonly WorkerSlot[]>();
  readonly #warned = new Set<string>();
  readonly #ticker: NodeJS.Timeout;
  #stopped = false;

  constructor(
    options: CoordinatorOptions,
    listener: WorkerListener,
    owner: Pick<ClusterEffects, 'onReady' | 'onFatalError' | 'emit'>,
  ) {
    this.#emit = owner.emit;
    this.#bulk = listener.bulk;
    if (listener.networkEndpoint) {
      const address = endpointHost(listener.networkEndpoint.endpoint);
      this.#network = { address, password: randomBytes(24).toString('hex'), plainTiles: options.plainTiles ?? false };
    }
    this.#launcher = new ProcessLauncher(options, listener, (worker, cause) =>
      this.state.membership.markLost(worker, cause),
    );
    this.state = new ClusterState(options.planner, this.#effects(owner), options.silenceMs);
    this.scene = new ScenePublisher(this.#broadcast, () => this.state.frames.oldestSceneVersion);
    const isInScene = this.scene.holds.bind(this.scene);
    this.#builders = {
      jobs: options.jobs,
      memoryMb: options.memoryMb,
      isInScene,
      countByHost: new Map(),
      routeCount: 0,
    };
    listener.serve({
      onMessage: (connection, parts) => this.#onMessage(connection, parts),
      onDisconnect: () => setImmediate(() => this.#pingAll()),
    });
    // Deadlines count ticks, not clock time: while this process is busy or suspended, it cannot hear any answer.
    this.#ticker = setInterval(() => {
      for (const worker of this.#launcher.queuedWorkers()) this.state.membership.resetLaunchDeadline(worker);
      this.state.membership.tick(TICK_MS);
      this.#pingAll();
    }, TICK_MS);
  }

  setPlanner(planner: FramePlanner): void {
    for (const [worker, { idle }] of planner.slots.entries()) {
      if (!idle && !this.#slotsByWorker.has(worker)) this.#slotsByWorker.set(worker, planner.slots);
    }
    if (!this.#stopped) this.state.setPlanner(planner);
  }

  workers(): WorkerInfo[] {
    const members = [...this.state.membership.entries.values()].sort((a, b) => a.number - b.number);
    return members.map(({ number, name, state, restarts, cause }) => {
      const { cardVerified: _, ...report } = this.#getReport(number);
      const info = { ...report, reading: { ...report.reading }, number, name, restarts, cause: cause?.message };
      return { ...info, state: state === 'backoff' ? 'lost' : state };
    });
  }

  async stopAll(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#ticker);
    for (const worker of this.state.membership.entries.keys()) this.#drop(worker, '');
    await this.#launcher.allEnded();
  }

  #effects(owner: Pick<ClusterEffects, 'onReady' | 'onFatalError' | 'emit'>): ClusterEffects {
    const inboxOf = (worker: number) => this.#links.get(worker)?.inbox;
    return {
      ...owner,
      onReady: () => {
        this.#checkPlacement();
        owner.onReady();
      },
      launch: (worker) => this.#launcher.start(worker, this.#slotsByWorker.get(worker) ?? []),
      drop: (worker) => this.#drop(worker, 'The coordinator has given this worker up.'),
      assign: (worker, part) => this.#links.get(worker)?.send({ assignment: encodeAssignment(part, inboxOf) }),
      cancel: (epoch) => this.#broadcast({ cancel: { epoch } }),
      nowMs: () => performance.now(),
    };
  }

  readonly #broadcast: SendMessage = (message, parts) =>
    [...this.#links.values()].reduce((bytes, link) => bytes + link.send(message, parts), 0);

  #pingAll(): void {
    for (const link of this.#links.values()) link.ping();
  }

  #getReport(worker: number): WorkerReport {
    const report = this.#reports.get(worker) ?? emptyReport();
    this.#reports.set(worker, report);
    return report;
  }

  #drop(worker: number, reason: string): string {
    const link = this.#links.get(worker);
    link?.close(reason);
    this.#links.delete(worker);
    for (const [id, other] of this.#linksByConnection) if (other === link) this.#linksByConnection.delete(id);
    return this.#launcher.end(worker, { toldToStop: link !== undefined, lastWords: !link?.reportedFailure });
  }

  #onMessage(connection: WorkerConnection, parts: Uint8Array[]): void {
    const link = this.#linksByConnection.get(connection.id);
    try {
      const message = decodeMessage(parts);
      if (link) link.handle(message);
      else if (message.kind === 'hello' && !this.#stopped) this.#onHello(connection, message.body);
      else throw new ClusterError('The coordinator does not know this worker.');
    } catch (error) {
      const reason = error instanceof ProtocolError ? `it sent ${error.message}.` : messageOf(error);
      if (link) this.state.membership.markLost(link.worker, new ClusterError(reason));
      else connection.sender(() => {})({ stop: { reason } });
    }
  }

  #onHello(connection: WorkerConnection, { version, launch, host, pid }: MessageBody<'hello'>): void {
    const { membership } = this.state;
    const launched = this.#launcher.findWorker(launch);
    if (version !== this.#version) {
      const mismatch = new ClusterError(`The worker is sortlast ${version}, but the coordinator is ${this.#version}.`);
      if (launched !== undefined) membership.markLost(launched, mismatch);
      throw mismatch;
    }
    if (launch !== 0 && (launched === undefined || this.#links.has(launched))) {
      throw new ClusterError('The coordinator is no longer waiting for this worker.');
    }
    const worker = launched ?? membership.join(`${host}:${pid}`, (number) => this.#links.has(number));
    const lose = (cause: string) => {
      if (this.#links.get(worker) === link) membership.markLost(worker, new ClusterError(cause));
    };
    const onClosed = () =>
      setTimeout(lose, launched === undefined ? 0 : EXIT_WAIT_MS, 'its connection was closed.').unref();
    const isChild = this.#launcher.isChildProcess(worker);
    const bulk = (isChild ? undefined : this.#bulk)?.offerConnection({
      onMessage: (parts) => this.#onMessage(connection, parts),
      onRefused: () => lose('a message from it was changed on its way.'),
      onClosed,
    });
    const sendControl = connection.sender(onClosed);
    const send: SendMessage = (message, parts) => ((message.blob && bulk?.send) || sendControl)(message, parts);
    const name = membership.entries.get(worker)?.name ?? host;
    const warn = (text: string) => this.#emit({ kind: 'warning', message: `Worker ${name} ${text}` });
    const report = Object.assign(this.#getReport(worker), { host, pid });
    const builder = new RemoteBuilder(
      { worker, name, hostname: host, isChild, readCount: report.reading },
      send,
      this.#builders,
    );
    const link = new WorkerLink(worker, send, report, { state: this.state, builder, bulk, warn });
    this.#links.set(worker, link);
    this.#linksByConnection.set(connection.id, link);
    send({ welcome: { worker, network: this.#network, bulk: bulk?.offer } });
    link.ping();
    this.scene.catchUp(send);
  }

  #checkPlacement(): void {
    const ready = [...this.state.membership.entries.values()].filter(({ state }) => state === 'ready');
    for (const message of placementWarnings(ready.map(({ name, number }) => ({ name, ...this.#getReport(number) })))) {
      if (!this.#warned.has(message)) this.#emit({ kind: 'warning', message });
      this.#warned.add(message);
    }
  }
}
