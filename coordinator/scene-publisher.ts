// The coordinator's side of scene sync; `worker/scene-replica.ts` is the other. Every frame names an immutable scene.
// If that differs from the last one, it gets the next version number and the workers are sent the difference.
import type { SendMessage } from '../proto/message.ts';
import type { Asset, BlobRef } from '../scene/asset.ts';
import { encodeAsset, listBlobs } from '../scene/cache/codec.ts';
import { diffScenes, EMPTY_SCENE } from '../scene/graph/delta.ts';
import type { LoadedScene } from '../scene/graph/index.ts';

const blobName = ({ file, offset, bytes, checksum }: BlobRef): string => `${offset} ${bytes} ${checksum} ${file}`;

export class ScenePublisher {
  /** The versions that a frame may still be drawn at, oldest first. */
  readonly #scenes = new Map<number, LoadedScene>([[0, EMPTY_SCENE]]);
  readonly #broadcast: SendMessage;
  readonly #oldestInUse: () => number | undefined;
  readonly #blobNames = new WeakMap<Asset, Set<string>>();
  #latest = { version: 0, scene: EMPTY_SCENE };

  /** `oldestInUse` gives the version of the earliest unfinished frame, if there is one. */
  constructor(broadcast: SendMessage, oldestInUse: () => number | undefined) {
    this.#broadcast = broadcast;
    this.#oldestInUse = oldestInUse;
  }

  /** Makes sure that the workers hold a scene, and returns the version by which a frame names it. */
  publish(scene: LoadedScene): number {
    const difference = diffScenes(this.#latest.scene, scene);
    const version = this.#latest.version + (difference.isEmpty ? 0 : 1);
    this.#latest = { version, scene };
    this.#scenes.set(version, scene);
    if (!difference.isEmpty) this.#send(this.#broadcast, version, difference);
    return version;
  }

  /** Sends a new worker every version that is held, since an unfinished frame may be planned again with it. */
  catchUp(send: SendMessage): void {
    this.#dropUnused();
    let previous = EMPTY_SCENE;
    for (const [version, scene] of this.#scenes) {
      this.#send(send, version, diffScenes(previous, scene));
      previous = scene;
    }
  }

  /** Whether a blob belongs to a version of the scene that may still be drawn. No other may be fetched. */
  holds(blob: BlobRef): boolean {
    const name = blobName(blob);
    return [...this.#scenes.values()].some(({ assets }) =>
      [...assets.values()].some((asset) => this.#blobNamesIn(asset).has(name)),
    );
  }

  #blobNamesIn(asset: Asset): Set<string> {
    const names = this.#blobNames.get(asset) ?? new Set(listBlobs(asset).map(blobName));
    this.#blobNames.set(asset, names);
    return names;
  }

  /** Returns the oldest version that is left. */
  #dropUnused(): number {
    const oldest = this.#oldestInUse() ?? this.#latest.version;
    for (const version of this.#scenes.keys()) if (version < oldest) this.#scenes.delete(version);
    return oldest;
  }

  #send(send: SendMessage, version: number, { delta, newAssets }: ReturnType<typeof diffScenes>): void {
    const oldestVersion = this.#dropUnused();
    send({ scene: { version, oldestVersion } }, [Buffer.from(JSON.stringify(delta))]);
    for (const [key, asset] of newAssets) send({ scene: { version, oldestVersion, key } }, [encodeAsset(asset)]);
  }
}
