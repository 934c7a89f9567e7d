// The versions of the scene that frames are still drawn at. The coordinator and every worker keep the same ones.
import type { Asset } from '../scene/asset.ts';
import { SceneGraph } from '../scene/graph/graph.ts';

export interface SceneVersion {
  graph: SceneGraph;
  assets: Map<string, Asset>;
}

export class SceneVersions {
  /** Oldest first. */
  readonly #scenes = new Map<number, SceneVersion>();
  #latest: SceneVersion = { graph: SceneGraph.empty(), assets: new Map() };

  /** A version to be changed in place. A new one starts as a copy of the one before. */
  open(version: number): SceneVersion {
    if (!this.#scenes.has(version)) {
      this.#latest = { graph: this.#latest.graph, assets: new Map(this.#latest.assets) };
      this.#scenes.set(version, this.#latest);
    }
    return this.at(version);
  }

  at(version: number): SceneVersion {
    const scene = this.#scenes.get(version);
    if (!scene) throw new Error(`Version ${version} of the scene is not held.`);
    return scene;
  }

  all(): SceneVersion[] {
    return [...this.#scenes.values()];
  }

  forgetBefore(oldest: number): void {
    for (const version of this.#scenes.keys()) if (version < oldest) this.#scenes.delete(version);
  }
}
