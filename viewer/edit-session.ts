// Who may edit what in the shared scene. It has no socket and no clock.
import { messageOf } from '../common/errors.ts';
import type { Edit, Operation, SceneGraph } from '../library/index.ts';
import type { PeerId, SessionMessage, EditRequest } from './protocol.ts';
import { peerName, requiredLocks, type LockKey } from './locks.ts';

export interface SharedScene {
  readonly graph: SceneGraph;
  /** Its operations must reach `publish` before it returns. It throws to refuse. */
  edit(edits: Edit[]): unknown;
}

export class EditSession {
  readonly #scene: SharedScene;
  readonly #peers = new Map<PeerId, (news: SessionMessage) => void>();
  readonly #owners = new Map<LockKey, PeerId>();
  #lastPeer = 0;

  constructor(scene: SharedScene) {
    this.#scene = scene;
  }

  /** Sends a newcomer a snapshot, and from then on every operation after it. */
  join(send: (news: SessionMessage) => void): PeerId {
    const self = ++this.#lastPeer;
    this.#peers.set(self, send);
    send({ type: 'snapshot', self, snapshot: this.#scene.graph.snapshot() });
    this.#announce();
    return self;
  }

  leave(peer: PeerId): void {
    this.#peers.delete(peer);
    this.#release(peer);
  }

  /** Passes on the scene's operations, whoever made them. */
  publish(operations: readonly Operation[]): void {
    this.#broadcast({ type: 'operations', operations });
  }

  handle(peer: PeerId, request: EditRequest): void {
    if (request.type === 'release') return this.#release(peer);
    const refusal = this.#attempt(peer, request.edit);
    this.#peers.get(peer)?.({ type: 'verdict', refusal });
  }

  /** Makes an edit and leaves its author the owner of what it touched, or says why not. */
  #attempt(peer: PeerId, edit: Edit): string | undefined {
    let subjects: LockKey[];
    try {
      subjects = requiredLocks(edit, this.#scene.graph);
      const rival = subjects.map((subject) => this.#owners.get(subject)).find((owner) => owner && owner !== peer);
      if (rival) return `${peerName(rival)} is editing this.`;
      this.#scene.edit([edit]);
    } catch (error) {
      return messageOf(error);
    }
    const gained = subjects.filter((subject) => !this.#owners.has(subject));
    for (const subject of gained) this.#owners.set(subject, peer);
    if (gained.length > 0) this.#announce();
    return undefined;
  }

  #release(peer: PeerId): void {
    for (const [subject, owner] of this.#owners) if (owner === peer) this.#owners.delete(subject);
    this.#announce();
  }

  #announce(): void {
    this.#broadcast({ type: 'presence', peers: [...this.#peers.keys()], owners: [...this.#owners] });
  }

  #broadcast(news: SessionMessage): void {
    for (const send of this.#peers.values()) send(news);
  }
}
