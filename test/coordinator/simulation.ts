// A network, a clock and GPUs made of plain objects, around the real coordinator, planner and executors.
import { Canvas } from '../../compositor/canvas.ts';
import { PLAIN_REQUEST } from '../../compounds/check/dry-run.ts';
import { createPlanner } from '../../compounds/index.ts';
import { checkPlan } from '../../compounds/plan/check-plan.ts';
import { ClusterState } from '../../coordinator/cluster-state.ts';
import { Executor } from '../../worker/executor.ts';
import { CAMERA, COST_MODEL, drawSymbolically, SIZE } from './symbolic-tiles.ts';

const TICK_MS = 1000;
const LINK_TIMEOUT_MS = 10_000;

/** The planner of a generated config. It checks its plans, and lists those whose costs it was told. */
export function plannerFor(workerCount, { framesInFlight = 2, robust = true, ...options } = {}) {
  const slots = Array.from({ length: workerCount }, (_, index) => ({ name: `w${index}` }));
  const planner = createPlanner({ slots, ...options });
  return {
    slots,
    framesInFlight,
    robust,
    observed: [],
    plan(frame, request, costModel, members) {
      const plan = planner.plan(frame, request, costModel, members);
      checkPlan(plan, request, members);
      return plan;
    },
    observe(plan, spans) {
      this.observed.push(plan);
      planner.observe(plan, spans);
    },
  };
}

/** One life of a worker. */
class Process {
  running = true;
  linked = true;
  /** Lives of other workers that its tiles cannot pass to or from. */
  cutFrom = new Set();
  drawMs = 20;
  /** The process behind each worker's number, as the inboxes of its assignments name it. */
  #peers = new Map();

  constructor(world, number) {
    this.world = world;
    this.number = number;
    const { frames } = world.state;
    const report = (action) => (world.toCoordinator(this, action), 0);
    const device = { draw: (order, occluder) => this.#draw(order, occluder), collect() {}, cancel() {}, recycle() {} };
    const output = {
      sendTiles: (stamp, send, tiles) => (this.#send(stamp, send, tiles), 0),
      sendPresented: (stamp, task, tile) => report(() => frames.onPresented(number, stamp, task, () => [tile])),
      // The other spans are on the real clock, and a seed must always give the same run.
      done: (stamp, spans) =>
        report(() =>
          frames.onDone(
            number,
            stamp,
            spans.filter(({ phase }) => phase === 'draw'),
          ),
        ),
      failed: (stamp, error) => report(() => frames.onFailure(number, stamp, error)),
    };
    this.executor = new Executor(device, output, (run) => world.after(0, () => this.running && run()));
  }

  take(assignment, peers) {
    for (const [number, process] of peers) this.#peers.set(number, process);
    this.executor.start(assignment);
  }

  /** Like a promise, but it settles on the simulated clock. */
  #draw(order, occluder) {
    const endMs = this.drawMs * this.world.random();
    const spans = [{ task: order.task.id, phase: 'draw', startMs: 0, endMs, bytes: 0 }];
    const finish = (resolve) => this.running && resolve({ tile: drawSymbolically(order, occluder), spans });
    // oxlint-disable-next-line unicorn/no-thenable
    return { then: (resolve) => this.world.after(endMs, () => finish(resolve)) };
  }

  #send(stamp, { id, to, task }, tiles) {
    const { world } = this;
    const receiver = this.#peers.get(to);
    if (receiver?.running && receiver.linked && !this.cutFrom.has(receiver) && !receiver.cutFrom.has(this)) {
      const sent = { stamp, send: id, firstTask: task, tiles };
      return world.after(world.latency(), () => receiver.running && receiver.executor.receive(sent));
    }
    const report = () => world.toCoordinator(this, () => world.state.reportUnreachable(this.number, to, stamp.epoch));
    world.after(receiver?.crashed ? world.latency() : LINK_TIMEOUT_MS, report);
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
    this.state = new ClusterState(planner, {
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
      assign: (worker, assignment) => {
        const peers = new Map(assignment.sends.map(({ to }) => [to, this.processes.get(to)]));
        this.#toWorker(this.processes.get(worker), (process) => process.take(assignment, peers));
      },
      cancel: (epoch) =>
        this.processes.forEach((each) => this.#toWorker(each, ({ executor }) => executor.enter(epoch))),
      emit: (event) => this.events.push({ ...event, atMs: this.nowMs }),
      onFatalError: (error) => (this.failure ??= error),
      onReady: () => {},
      nowMs: () => this.nowMs,
    });
    this.state.setPlanner(planner);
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

  request(sceneVersion = 0, samples = 1) {
    const request = { ...PLAIN_REQUEST, camera: CAMERA, size: SIZE, samples };
    const settle = (outcome) => this.settled.push(outcome);
    this.#requests++;
    this.state.frames.add({
      request,
      canvas: new Canvas(),
      sceneVersion,
      costModel: () => COST_MODEL,
      resolve: settle,
      reject: settle,
    });
  }

  finish() {
    this.runUntil(() => this.settled.length >= this.#requests);
  }

  crash(process) {
    Object.assign(process, { running: false, crashed: true });
    this.after(this.latency(), () => {
      if (this.processes.get(process.number) === process)
        this.state.membership.markLost(process.number, new Error('crash'));
    });
  }

  /** Holds back what a worker sends, as a congested link does. */
  delay(process, durationMs) {
    const key = `from ${process.number}`;
    this.#lastArrivalMs.set(key, Math.max(this.#lastArrivalMs.get(key) ?? 0, this.nowMs + durationMs));
  }

  join() {
    const number = this.state.membership.join('joiner', (worker) => this.processes.has(worker));
    this.#start(number);
    return number;
  }

  toCoordinator(process, action) {
    if (!process.running || !process.linked) return;
    this.#inOrder(`from ${process.number}`, () => {
      if (this.processes.get(process.number) !== process) return;
      this.state.membership.markAlive(process.number);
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
    this.after(this.startMs(number), () => this.toCoordinator(process, () => this.state.membership.markReady(number)));
  }

  #tick() {
    this.after(TICK_MS, () => {
      this.state.membership.tick(TICK_MS);
      for (const process of this.processes.values()) this.toCoordinator(process, () => {});
      this.#tick();
    });
  }
}
