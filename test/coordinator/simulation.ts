// A network, a clock and workers made of plain objects, around the coordinator's real decisions.
import { finalTilePlanes } from '../../compositor/wire.ts';
import { ClusterState } from '../../coordinator/cluster-state.ts';

const TICK_MS = 1000;
const LINK_TIMEOUT_MS = 10_000;
const PIXEL = { x: 0, y: 0, width: 1, height: 1 };

/** Every member draws a share, and up to three of them present a pixel each that needs all the shares. */
export function fanPlanner(workerCount, { framesInFlight = 2, robust = true } = {}) {
  return {
    slots: Array.from({ length: workerCount }, (_, index) => ({ name: `w${index}` })),
    framesInFlight,
    robust,
    observed: [],
    plan(frame, _request, _space, members) {
      const draws = members.map((worker, id) => ({ kind: 'draw', id, worker, rect: PIXEL, inputs: [] }));
      const inputs = draws.map(({ id }) => ({ task: id, rect: PIXEL }));
      const owners = members.slice(0, 3).map((_, index) => members[(frame + index) % members.length]);
      const presents = owners.map((worker, at) => ({
        kind: 'present',
        id: draws.length + at,
        worker,
        rect: PIXEL,
        inputs,
      }));
      return { width: owners.length, height: 1, pictures: [], tasks: [...draws, ...presents] };
    },
    observe(plan) {
      this.observed.push(plan);
    },
  };
}

/** One life of a worker. A presented pixel is (shares in it, frame, scene version, epoch). */
class Process {
  running = true;
  linked = true;
  /** Lives of other workers that its tiles cannot pass to or from. */
  cutFrom = new Set();
  drawMs = 20;
  epoch = 0;
  #frames = new Map();

  constructor(world, number) {
    this.world = world;
    this.number = number;
  }

  #state({ epoch, frame }) {
    const key = `${epoch} ${frame}`;
    if (!this.#frames.has(key)) this.#frames.set(key, { shares: 0 });
    return this.#frames.get(key);
  }

  take(assignment) {
    const { world } = this;
    const { stamp, transfers } = assignment;
    this.epoch = stamp.epoch;
    const receivers = transfers.map(({ worker }) => world.processes.get(worker));
    world.after(this.drawMs * world.random(), () => {
      if (!this.running || stamp.epoch < this.epoch) return;
      this.#state(stamp).assignment = assignment;
      for (const [index, receiver] of receivers.entries()) this.#sendShare(receiver, transfers[index].worker, stamp);
      this.#takeShare(stamp);
    });
  }

  #sendShare(receiver, number, stamp) {
    const { world } = this;
    if (receiver?.running && receiver.linked && !this.cutFrom.has(receiver) && !receiver.cutFrom.has(this)) {
      return world.after(world.latency(), () => receiver.running && receiver.#takeShare(stamp));
    }
    const complain = () =>
      world.toCoordinator(this, () => world.control.reportUnreachable(this.number, number, stamp.epoch));
    world.after(receiver?.crashed ? world.latency() : LINK_TIMEOUT_MS, complain);
  }

  #takeShare(stamp) {
    const state = this.#state(stamp);
    state.shares++;
    if (!state.assignment) return;
    const presents = state.assignment.tasks.filter(({ kind }) => kind === 'present');
    if (presents.some(({ inputs }) => state.shares < inputs.length)) return;
    const { frames } = this.world.control;
    const pixel = Uint8Array.of(state.shares, stamp.frame, stamp.sceneVersion, stamp.epoch);
    for (const { id, rect } of presents) {
      const planes = finalTilePlanes({ runs: Uint32Array.of(rect.y, rect.x, 1), color: pixel });
      this.world.toCoordinator(this, () => frames.onPresented(this.number, stamp, id, planes));
    }
    this.world.toCoordinator(this, () => frames.onDone(this.number, stamp, []));
  }
}

export class World {
  nowMs = 0;
  processes = new Map();
  events = [];
  /** Frames and errors, in the order in which they were settled. */
  settled = [];
  launches = [];
  failure;
  /** How long a start takes; Infinity for one that never ends. */
  startMs = () => 300 * this.random();
  #agenda = [];
  #lastArrivalMs = new Map();
  #requests = 0;

  constructor(planner, random = () => 0.5) {
    this.random = random;
    this.control = new ClusterState(planner, {
      launch: (worker) => {
        this.launches.push(worker);
        this.#start(worker);
        return true;
      },
      drop: (worker) => {
        this.processes.get(worker).running = false;
        this.processes.delete(worker);
        return '';
      },
      assign: (worker, assignment) => this.#toWorker(this.processes.get(worker), (to) => to.take(assignment)),
      cancel: (epoch) => this.processes.forEach((each) => this.#toWorker(each, (to) => (to.epoch = epoch))),
      emit: (event) => this.events.push({ ...event, atMs: this.nowMs }),
      onFatalError: (error) => (this.failure ??= error),
      onReady: () => {},
      nowMs: () => this.nowMs,
    });
    this.control.setPlanner(planner);
    this.#tick();
  }

  after(delayMs, action) {
    const atMs = this.nowMs + delayMs;
    let [low, high] = [0, this.#agenda.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#agenda[middle].atMs > atMs) low = middle + 1;
      else high = middle;
    }
    this.#agenda.splice(low, 0, { atMs, action });
  }

  /** Mostly quick, and now and then late by more than a frame takes. */
  latency() {
    return this.random() < 0.02 ? 400 * this.random() : 3 * this.random();
  }

  runUntil(isDone, limitMs = 3_600_000) {
    while (!isDone() && this.nowMs < limitMs) {
      const { atMs, action } = this.#agenda.pop();
      this.nowMs = atMs;
      action();
    }
  }

  runFor(durationMs) {
    this.runUntil(() => false, this.nowMs + durationMs);
  }

  request(sceneVersion = 0) {
    const settle = (outcome) => this.settled.push(outcome);
    this.#requests++;
    this.control.frames.add({ request: {}, sceneVersion, space: () => ({}), resolve: settle, reject: settle });
  }

  finish() {
    this.runUntil(() => this.settled.length >= this.#requests);
  }

  crash(process) {
    Object.assign(process, { running: false, crashed: true });
    this.after(this.latency(), () => {
      if (this.processes.get(process.number) === process)
        this.control.membership.markLost(process.number, new Error('crash'));
    });
  }

  /** Holds back what a worker sends, as a congested link does. */
  delay(process, durationMs) {
    const key = `from ${process.number}`;
    this.#lastArrivalMs.set(key, Math.max(this.#lastArrivalMs.get(key) ?? 0, this.nowMs + durationMs));
  }

  join() {
    const number = this.control.membership.join('joiner', (worker) => this.processes.has(worker));
    this.#start(number);
    return number;
  }

  toCoordinator(process, action) {
    if (!process.running || !process.linked) return;
    this.#inOrder(`from ${process.number}`, () => {
      if (this.processes.get(process.number) !== process) return;
      this.control.membership.markAlive(process.number);
      action();
    });
  }

  #toWorker(process, action) {
    this.#inOrder(`to ${process.number}`, () => process.running && process.linked && action(process));
  }

  #inOrder(link, action) {
    const atMs = Math.max(this.nowMs + this.latency(), (this.#lastArrivalMs.get(link) ?? 0) + 0.001);
    this.#lastArrivalMs.set(link, atMs);
    this.after(atMs - this.nowMs, action);
  }

  #start(number) {
    const process = new Process(this, number);
    this.processes.set(number, process);
    this.after(this.startMs(number), () =>
      this.toCoordinator(process, () => this.control.membership.markReady(number)),
    );
  }

  #tick() {
    this.after(TICK_MS, () => {
      this.control.membership.tick(TICK_MS);
      for (const process of this.processes.values()) this.toCoordinator(process, () => {});
      this.#tick();
    });
  }
}
