// Shared editing of one scene, with a lock for each node and setting. It has no socket and no clock, so tests can drive it.
import { messageOf } from '../common/errors.ts';
import type { Edit, Operation, SceneGraph } from '../library/index.ts';
import type { PeerId, SessionMessage, EditRequest } from './protocol.ts';
import { peerName, requiredLocks, type LockKey } from './locks.ts';

export interface SharedScene {
  readonly graph: SceneGraph;
  /** It must have passed the resulting operations to `publish` by the time it returns. It throws to refuse an edit. */
  edit(edits: Edit[]): unknown;
}

export class EditSession {
  readonly #scene: SharedScene;
  readonly #peers = new Map<PeerId, (message: SessionMessage) => void>();
  readonly #owners = new Map<LockKey, PeerId>();
  #lastPeer = 0;

  constructor(scene: SharedScene) {
    this.#scene = scene;
  }

  /** Sends a newcomer a snapshot, and from then on every operation after it. */
  join(send: (message: SessionMessage) => void): PeerId {
    const self = ++this.#lastPeer;
    this.#peers.set(self, send);
    send({ type: 'snapshot', self, snapshot: this.#scene.graph.snapshot() });
    this.#broadcastPresence();
    return self;
  }

  leave(peer: PeerId): void {
    this.#peers.delete(peer);
    this.#release(peer);
  }

  /** Sends the scene's operations to every browser, whoever made them. */
  publish(operations: readonly Operation[]): void {
    this.#broadcast({ type: 'operations', operations });
  }

  handle(peer: PeerId, request: EditRequest): void {
    if (request.type === 'release') return this.#release(peer);
    const refusal = this.#tryEdit(peer, request.edit);
    this.#peers.get(peer)?.({ type: 'editResult', refusal });
  }

  /** Applies an edit and gives its author the locks that it needs. If it is refused, this gives the reason. */
  #tryEdit(peer: PeerId, edit: Edit): string | undefined {
    let locks: LockKey[];
    try {
      locks = requiredLocks(edit, this.#scene.graph);
      const holder = locks.map((lock) => this.#owners.get(lock)).find((owner) => owner && owner !== peer);
      if (holder) return `${peerName(holder)} is editing this.`;
      this.#scene.edit([edit]);
    } catch (error) {
      return messageOf(error);
    }
    const acquired = locks.filter((lock) => !this.#owners.has(lock));
    for (const lock of acquired) this.#owners.set(lock, peer);
    if (acquired.length > 0) this.#broadcastPresence();
    return undefined;
  }

  #release(peer: PeerId): void {
    for (const [lock, owner] of this.#owners) if (owner === peer) this.#owners.delete(lock);
    this.#broadcastPresence();
  }

  #broadcastPresence(): void {
    this.#broadcast({ type: 'presence', peers: [...this.#peers.keys()], owners: [...this.#owners] });
  }

  #broadcast(message: SessionMessage): void {
    for (const send of this.#peers.values()) send(message);
  }
}
