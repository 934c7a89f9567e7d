// Replicates the scene: each change goes to the workers once, and a joiner gets a snapshot and the changes after it.
import { SceneChange } from '../proto/generated/wire.js';
import type { SendMessage } from '../proto/message.ts';
import { SceneVersions, type SceneVersion } from '../proto/scene-versions.ts';
import type { Asset, BlobRef } from '../scene/asset.ts';
import { listBlobs, encodeAsset } from '../scene/cache/codec.ts';
import type { Operation, SceneGraph } from '../scene/graph/index.ts';

const { Kind } = SceneChange;

interface Change {
  version: number;
  kind: SceneChange.Kind;
  key?: string;
  bytes: Uint8Array;
}

const jsonOf = (value: unknown): Uint8Array => Buffer.from(JSON.stringify(value));
const nameOf = ({ file, offset, bytes, checksum }: BlobRef): string => `${offset} ${bytes} ${checksum} ${file}`;

export class ScenePublisher {
  readonly #versions = new SceneVersions();
  readonly #broadcast: SendMessage;
  readonly #oldestInUse: () => number | undefined;
  readonly #blobNames = new WeakMap<Asset, Set<string>>();
  /** Those after the oldest version. */
  #changes: Change[] = [];
  #oldest = 0;
  #latest = 0;
  /** A frame has been asked for at the latest version, so the next change makes a new one. */
  #sealed = false;

  constructor(broadcast: SendMessage, oldestInUse: () => number | undefined) {
    this.#broadcast = broadcast;
    this.#oldestInUse = oldestInUse;
    this.#versions.open(0);
  }

  /** The scene as it is now, which will never change again. */
  seal(): SceneVersion & { version: number } {
    this.#sealed = true;
    return { ...this.#current, version: this.#latest };
  }

  setGraph(graph: SceneGraph): void {
    this.#change({ kind: Kind.SNAPSHOT, bytes: jsonOf(graph.snapshot()) }).graph = graph;
  }

  edit(operations: readonly Operation[]): void {
    const graph = this.#current.graph.apply(operations);
    if (operations.length > 0) this.#change({ kind: Kind.OPERATIONS, bytes: jsonOf(operations) }).graph = graph;
  }

  addAsset(key: string, asset: Asset): void {
    if (this.#current.assets.get(key) === asset) return;
    this.#change({ kind: Kind.ADD_ASSET, key, bytes: encodeAsset(asset) }).assets.set(key, asset);
  }

  dropAsset(key: string): void {
    if (!this.#current.assets.has(key)) return;
    this.#change({ kind: Kind.DROP_ASSET, key, bytes: new Uint8Array() }).assets.delete(key);
  }

  /** Gives a new worker every version that a frame in flight may be drawn again at. */
  catchUp(send: SendMessage): void {
    this.#forget();
    const version = this.#oldest;
    const { graph, assets } = this.#versions.at(version);
    this.#send(send, { version, kind: Kind.SNAPSHOT, bytes: jsonOf(graph.snapshot()) });
    for (const [key, asset] of assets)
      this.#send(send, { version, kind: Kind.ADD_ASSET, key, bytes: encodeAsset(asset) });
    for (const change of this.#changes) this.#send(send, change);
  }

  /** Whether a blob belongs to a version of the scene that may still be drawn. No other may be fetched. */
  holds(blob: BlobRef): boolean {
    const name = nameOf(blob);
    return this.#versions
      .all()
      .some(({ assets }) => [...assets.values()].some((asset) => this.#namesIn(asset).has(name)));
  }

  get #current(): SceneVersion {
    return this.#versions.at(this.#latest);
  }

  #namesIn(asset: Asset): Set<string> {
    const names = this.#blobNames.get(asset) ?? new Set(listBlobs(asset).map(nameOf));
    this.#blobNames.set(asset, names);
    return names;
  }

  #change(content: Omit<Change, 'version'>): SceneVersion {
    if (this.#sealed) this.#latest++;
    this.#sealed = false;
    const scene = this.#versions.open(this.#latest);
    const change = { ...content, version: this.#latest };
    this.#changes.push(change);
    this.#forget();
    this.#send(this.#broadcast, change);
    return scene;
  }

  #forget(): void {
    this.#oldest = this.#oldestInUse() ?? this.#latest;
    this.#versions.forgetBefore(this.#oldest);
    this.#changes = this.#changes.filter(({ version }) => version > this.#oldest);
  }

  #send(send: SendMessage, { version, kind, key, bytes }: Change): void {
    send({ scene: { version, oldestVersion: this.#oldest, kind, key } }, [bytes]);
  }
}
