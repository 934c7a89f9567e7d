// The coordinator as the library uses it: starts the workers, takes requests for frames, and shuts down.
import { resolve } from 'node:path';
import { ClusterError } from '../common/errors.ts';
import type { FramePlanner, FrameRequest } from '../common/plan.ts';
import { Canvas } from '../compositor/canvas.ts';
import { fetchRankPiece } from '../proto/rank-link.ts';
import { endpointHost } from '../proto/sockets.ts';
import { buildRenderList, type LoadedScene } from '../scene/graph/index.ts';
import { costModelFor } from '../compounds/cost-model/index.ts';
import type { CoordinatorOptions, Coordinator, DrawnFrame, WorkerInfo } from './contract.ts';
import { WorkerManager } from './worker-manager.ts';
import { StreamListener } from './stream-listener.ts';
import { WorkerListener } from './worker-listener.ts';
import { writeJoinFile } from './join-file.ts';
import { isChildProcess } from './launch-command.ts';
import { chooseListenAddress } from './listen-address.ts';

class Cluster implements Coordinator {
  readonly #listener: WorkerListener;
  readonly #manager: WorkerManager;
  readonly #cleanUps: (() => void)[] = [];
  readonly #waitingForWorkers: { resolve(): void; reject(error: unknown): void }[] = [];
  #end?: { reason: unknown; done: Promise<void> };

  constructor(options: CoordinatorOptions, listener: WorkerListener) {
    this.#listener = listener;
    this.#manager = new WorkerManager(options, listener, {
      onReady: () => this.#waitingForWorkers.splice(0).forEach((waiting) => waiting.resolve()),
      // These two are deferred, since they may call back into ClusterState while that is still handling an event.
      onFatalError: (error) => queueMicrotask(() => void this.#shutDown(error)),
      emit: (event) => queueMicrotask(() => options.onEvent?.(event)),
    });
  }

  async start({ planner, signal, joinFile, memoryMb, jobs, stream }: CoordinatorOptions): Promise<void> {
    if (joinFile) {
      if (stream) jobs.local.fetchPiece = fetchRankPiece;
      const ranks = stream && new StreamListener(stream);
      this.#cleanUps.push(() => ranks?.close());
      const streams = await ranks?.listen(endpointHost(this.#listener.networkEndpoint!.endpoint));
      this.#cleanUps.push(await writeJoinFile(resolve(joinFile), this.#listener, { memoryMb, streams }));
    }
    signal?.throwIfAborted();
    const abort = () => void this.#shutDown(signal?.reason);
    signal?.addEventListener('abort', abort);
    this.#cleanUps.push(() => signal?.removeEventListener('abort', abort));
    this.setPlanner(planner);
  }

  draw(request: FrameRequest, scene: LoadedScene, canvas = new Canvas()): Promise<DrawnFrame> {
    return new Promise((deliver, reject) => {
      if (this.#end) throw this.#end.reason;
      const renderList = buildRenderList(scene.graph, scene.assets, request.camera, request.step);
      this.#manager.state.frames.add({
        request,
        canvas,
        sceneVersion: this.#manager.scene.publish(scene),
        costModel: () => costModelFor(renderList),
        resolve: (drawn) => deliver({ ...drawn, renderList }),
        reject,
      });
    });
  }

  setPlanner(planner: FramePlanner): void {
    this.#manager.setPlanner(planner);
  }

  async ready(): Promise<void> {
    if (this.#end) throw this.#end.reason;
    if (this.#manager.state.membership.members()) return;
    await new Promise<void>((resolve, reject) => this.#waitingForWorkers.push({ resolve, reject }));
  }

  workers(): WorkerInfo[] {
    return this.#manager.workers();
  }

  close(): Promise<void> {
    return this.#shutDown(new ClusterError('The cluster has been closed.'));
  }

  #shutDown(reason: unknown): Promise<void> {
    if (!this.#end) {
      this.#manager.state.frames.stop(reason);
      for (const waiting of this.#waitingForWorkers.splice(0)) waiting.reject(reason);
      for (const cleanUp of this.#cleanUps) cleanUp();
      this.#end = { reason, done: this.#manager.stopAll().then(() => this.#listener.close()) };
    }
    return this.#end.done;
  }
}

/** Resolves as soon as the workers are on their way, so that they start while the caller reads the scene. */
export async function startCluster(options: CoordinatorOptions): Promise<Coordinator> {
  const hasChildren = options.planner.slots.some((slot) => isChildProcess(slot, options));
  const cluster = new Cluster(options, await WorkerListener.open(await chooseListenAddress(options), hasChildren));
  try {
    await cluster.start(options);
    const hasOtherHosts = options.planner.slots.some((slot) => !slot.idle && !isChildProcess(slot, options));
    options.jobs.scheduler.expectWorkers(cluster.ready(), hasOtherHosts);
    return cluster;
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
