// A worker's side of scene sync; `coordinator/scene-publisher.ts` is the other. It lives in the GPU thread, because the
// renderer recognises unchanged items by their identity, which a copy between threads would lose.
import { LRUCache } from 'lru-cache';
import { decodeAsset } from '../scene/cache/codec.ts';
import { applyDelta, EMPTY_SCENE } from '../scene/graph/delta.ts';
import { buildRenderList, type LoadedScene } from '../scene/graph/index.ts';
import type { RenderList } from '../scene/render-list.ts';
import type { GpuDraw, SceneUpdate } from './gpu-messages.ts';

/** Enough for the draws of overlapping frames to find their own frame's render list. */
const RENDER_LISTS_MAX = 4;

export class SceneReplica {
  readonly #scenes = new Map<number, LoadedScene>([[0, EMPTY_SCENE]]);
  readonly #renderListsByFrame = new LRUCache<number, RenderList>({ max: RENDER_LISTS_MAX });
  #latest = { ...EMPTY_SCENE, assets: new Map(EMPTY_SCENE.assets) };

  update({ version, oldestVersion, key, bytes }: SceneUpdate): void {
    if (key) this.#latest.assets.set(key, decodeAsset(bytes));
    else this.#latest = applyDelta(this.#latest, JSON.parse(new TextDecoder().decode(bytes)));
    this.#scenes.set(version, this.#latest);
    for (const held of this.#scenes.keys()) if (held < oldestVersion) this.#scenes.delete(held);
  }

  renderListFor({ stamp, camera, step }: GpuDraw): RenderList {
    const scene = this.#scenes.get(stamp.sceneVersion);
    if (!scene) throw new Error(`Version ${stamp.sceneVersion} of the scene is not held.`);
    const list = this.#renderListsByFrame.get(stamp.frame) ?? buildRenderList(scene.graph, scene.assets, camera, step);
    this.#renderListsByFrame.set(stamp.frame, list);
    return list;
  }
}
