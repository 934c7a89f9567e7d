import type { Coordinator } from '../coordinator/contract.ts';
import {
  requiredSources,
  type Assets,
  type Operation,
  type SceneGraph,
  type AssetSource,
} from '../scene/graph/index.ts';
import { abortable } from '../common/abort.ts';
import type { Scene } from './scene.ts';
import type { SceneSnapshot } from './view.ts';

/** The scene as it was when a frame was asked for. Draws that are made before `passOn` is called show just this. */
export interface HeldSnapshot extends SceneSnapshot {
  passOn: () => void;
}

/** Keeps a coordinator's copy of a scene up to date. Frames take turns, so each gets the version that it asked for. */
export class Feed {
  readonly #scene: Scene;
  readonly #coordinator: Coordinator;
  #unsent: Operation[] = [];
  #sentAssets: Assets = new Map();
  #lastTurn: Promise<unknown> = Promise.resolve();
  readonly close: () => void;

  constructor(scene: Scene, coordinator: Coordinator) {
    this.#scene = scene;
    this.#coordinator = coordinator;
    coordinator.setScene(scene.graph);
    this.close = scene.subscribe((event) => {
      if (event.kind === 'change') this.#unsent = this.#unsent.concat(event.operations);
    });
  }

  /** Calls `use` in its turn, once the coordinator has the scene as it is now and the assets of a step. */
  at<Value>(step: number, use: (moment: HeldSnapshot) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    const { graph, loader: storage } = this.#scene;
    const turn = this.#lastTurn;
    let passOn = (): void => {};
    this.#lastTurn = Promise.all([turn, new Promise<void>((resolve) => (passOn = resolve))]).then(() => {});
    const useInTurn = async (assets: Assets): Promise<Value> => {
      await turn;
      signal?.throwIfAborted();
      this.#send(graph, assets);
      return use({ graph, assets, blobs: storage.store, passOn });
    };
    return abortable(storage.withAssets(requiredSources(graph, step), useInTurn).finally(passOn), signal);
  }

  /** Has workers read a later step, and holds it until `needed` settles. Its faults are left for its frame to report. */
  prefetch(step: number, needed: Promise<unknown>): void {
    const { graph, loader: storage } = this.#scene;
    const options = { detail: storage.detail, token: storage.store.token };
    const prepare = ({ path, array, transient }: AssetSource) =>
      this.#coordinator.prepare(path, { ...options, array, transient });
    storage.withAssets(requiredSources(graph, step), () => needed, { prepare }).catch(() => {});
  }

  #send({ version }: SceneGraph, assets: Assets): void {
    if (this.#unsent.length > 0) {
      // A listener that edits the scene makes later listeners hear of its edit first.
      const due = this.#unsent
        .filter((operation) => operation.version <= version)
        .sort((a, b) => a.version - b.version);
      this.#unsent = this.#unsent.filter((operation) => operation.version > version);
      this.#coordinator.edit(due);
    }
    for (const key of this.#sentAssets.keys()) if (!assets.has(key)) this.#coordinator.dropAsset(key);
    for (const [key, asset] of assets) this.#coordinator.addAsset(key, asset);
    this.#sentAssets = assets;
  }
}
