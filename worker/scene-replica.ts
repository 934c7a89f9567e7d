// A worker's copy of the scene. It lives in the GPU thread, where the renderer knows items by their identity.
import { SceneVersions } from '../proto/scene-versions.ts';
import { decodeAsset } from '../scene/cache/codec.ts';
import { SceneGraph, buildRenderList } from '../scene/graph/index.ts';
import type { RenderList } from '../scene/render-list.ts';
import type { DrawOrder, SceneUpdate } from './gpu-messages.ts';

/** Enough for the draws of overlapping frames to find the stage of their own. */
const STAGES_KEPT = 4;

export class SceneReplica {
  readonly #versions = new SceneVersions();
  readonly #stagesByFrame = new Map<number, RenderList>();

  update({ version, oldestVersion, change, key, bytes }: SceneUpdate): void {
    const scene = this.#versions.open(version);
    const json = () => JSON.parse(new TextDecoder().decode(bytes));
    if (change === 'snapshot') scene.graph = SceneGraph.from(json());
    else if (change === 'operations') scene.graph = scene.graph.apply(json());
    else if (change === 'addAsset') scene.assets.set(key, decodeAsset(bytes));
    else scene.assets.delete(key);
    this.#versions.forgetBefore(oldestVersion);
  }

  stageFor({ stamp, camera, step }: DrawOrder): RenderList {
    const { graph, assets } = this.#versions.at(stamp.sceneVersion);
    const stage = this.#stagesByFrame.get(stamp.frame) ?? buildRenderList(graph, assets, camera, step);
    this.#stagesByFrame.set(stamp.frame, stage);
    for (const frame of [...this.#stagesByFrame.keys()].slice(0, -STAGES_KEPT)) this.#stagesByFrame.delete(frame);
    return stage;
  }
}
