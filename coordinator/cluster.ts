import { resolve } from 'node:path';
import { ClusterError } from '../common/errors.ts';
import type { FramePlanner, FrameRequest } from '../common/plan.ts';
import type { Asset } from '../scene/asset.ts';
import { stageOf, type Operation, type SceneGraph } from '../scene/graph/index.ts';
import { spaceOf } from '../scene/space.ts';
import type { ClusterOptions, Coordinator, DrawnFrame, PrepareOptions, WorkerInfo } from './contract.ts';
import { Crew } from './crew.ts';
import { Hub } from './hub.ts';
import { writeJoinFile } from './join-file.ts';
import { isChild } from './launch-command.ts';
import { whereToListen } from './network.ts';

class Cluster implements Coordinator {
  readonly #hub: Hub;
  readonly #crew: Crew;
  readonly #cleanUps: (() => void)[] = [];
  readonly #waitingForWorkers: { resolve(): void; reject(error: unknown): void }[] = [];
  #end?: { reason: unknown; done: Promise<void> };

  constructor(options: ClusterOptions, hub: Hub) {
    this.#hub = hub;
    this.#crew = new Crew(options, hub, {
      open: () => this.#waitingForWorkers.splice(0).forEach((waiting) => waiting.resolve()),
      // These two are put off, since they may call back into a decision that is still being made.
      halt: (error) => queueMicrotask(() => void this.#shutDown(error)),
      tell: (event) => queueMicrotask(() => options.onEvent?.(event)),
    });
  }

  start({ planner, signal, joinFile, memoryMb }: ClusterOptions): void {
    signal?.throwIfAborted();
    const abort = () => void this.#shutDown(signal?.reason);
    signal?.addEventListener('abort', abort);
    this.#cleanUps.push(() => signal?.removeEventListener('abort', abort));
    if (joinFile) this.#cleanUps.push(writeJoinFile(resolve(joinFile), this.#hub, memoryMb));
    this.setPlanner(planner);
  }

  setScene(graph: SceneGraph): void {
    this.#crew.scene.setGraph(graph);
  }

  edit(operations: readonly Operation[]): void {
    this.#crew.scene.edit(operations);
  }

  addAsset(key: string, asset: Asset): void {
    this.#crew.scene.addAsset(key, asset);
  }

  dropAsset(key: string): void {
    this.#crew.scene.dropAsset(key);
  }

  draw(request: FrameRequest): Promise<DrawnFrame> {
    return new Promise((deliver, reject) => {
      if (this.#end) throw this.#end.reason;
      const { graph, assets, version } = this.#crew.scene.seal();
      const stage = stageOf(graph, assets, request.camera, request.step);
      this.#crew.control.frames.add({
        request,
        sceneVersion: version,
        space: () => spaceOf(stage),
        resolve: (drawn) => deliver({ ...drawn, stage }),
        reject,
      });
    });
  }

  setPlanner(planner: FramePlanner): void {
    this.#crew.use(planner);
  }

  prepare(path: string, options: PrepareOptions): Promise<void> {
    return this.#crew.prepare(resolve(path), options);
  }

  async ready(): Promise<void> {
    if (this.#end) throw this.#end.reason;
    if (this.#crew.control.roster.members()) return;
    await new Promise<void>((resolve, reject) => this.#waitingForWorkers.push({ resolve, reject }));
  }

  workers(): WorkerInfo[] {
    return this.#crew.workers();
  }

  close(): Promise<void> {
    return this.#shutDown(new ClusterError('The cluster has been closed.'));
  }

  #shutDown(reason: unknown): Promise<void> {
    if (!this.#end) {
      this.#crew.control.frames.stop(reason);
      for (const waiting of this.#waitingForWorkers.splice(0)) waiting.reject(reason);
      for (const cleanUp of this.#cleanUps) cleanUp();
      this.#end = { reason, done: this.#crew.dismiss().then(() => this.#hub.close()) };
    }
    return this.#end.done;
  }
}

/** Resolves as soon as the workers are on their way, so that they start while the caller reads the scene. */
export async function startCluster(options: ClusterOptions): Promise<Coordinator> {
  const hasChildren = options.planner.slots.some((slot) => isChild(slot, options));
  const cluster = new Cluster(options, await Hub.open(await whereToListen(options), hasChildren));
  try {
    cluster.start(options);
    return cluster;
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
