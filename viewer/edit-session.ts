// Shared editing of one scene, with a lock for each node and setting, and undo for each person. It has no socket or clock.
import { InputError, messageOf } from '../common/errors.ts';
import type { Edit, Operation, SceneGraph } from '../library/index.ts';
import type { PeerId, SessionMessage, EditRequest } from './protocol.ts';
import { EditHistory } from './edit-history.ts';
import { rewordRefusal } from './refusals.ts';
import { peerName, requiredLocks, type LockKey } from './locks.ts';

export interface SharedScene {
  readonly graph: SceneGraph;
  /** It must have passed the resulting operations to `publish` by the time it returns. It throws to refuse an edit. */
  edit(edits: Edit[]): unknown;
}

interface Peer {
  send: (message: SessionMessage) => void;
  history: EditHistory;
}

export class EditSession {
  readonly #scene: SharedScene;
  readonly #peers = new Map<PeerId, Peer>();
  readonly #owners = new Map<LockKey, PeerId>();
  #lastPeer = 0;

  constructor(scene: SharedScene) {
    this.#scene = scene;
  }

  /** Sends a newcomer a snapshot, and from then on every operation after it. */
  join(send: (message: SessionMessage) => void): PeerId {
    const self = ++this.#lastPeer;
    this.#peers.set(self, { send, history: new EditHistory() });
    send({ type: 'snapshot', self, snapshot: this.#scene.graph.snapshot() });
    this.#broadcastPresence();
    return self;
  }

  leave(peer: PeerId): void {
    this.#peers.delete(peer);
    for (const [lock, owner] of this.#owners) if (owner === peer) this.#owners.delete(lock);
    this.#broadcastPresence();
  }

  /** Sends the scene's operations to every browser, whoever made them. */
  publish(operations: readonly Operation[]): void {
    this.#broadcast({ type: 'operations', operations });
  }

  handle(id: PeerId, request: EditRequest): void {
    const peer = this.#peers.get(id);
    if (!peer) return;
    const { send, history } = peer;
    const before = this.#scene.graph;
    let refusal: string | undefined;
    try {
      if (request.type === 'release') return this.#setLocks(id, []);
      if (request.type === 'lock')
        return this.#setLocks(id, this.#findHolder(id, [request.lock]) ? [] : [request.lock]);
      if (request.type === 'edit') {
        this.#setLocks(id, this.#apply(id, request.edits));
        history.record(request.edits, before, this.#scene.graph, request.continues);
      } else {
        history.step(request.type, before, (edits) => {
          this.#apply(id, edits);
          return this.#scene.graph;
        });
      }
    } catch (error) {
      refusal = rewordRefusal(messageOf(error));
    }
    if (request.type === 'edit') send({ type: 'editResult', refusal });
    send({ type: 'history', ...history.state, refusal: request.type === 'edit' ? undefined : refusal });
  }

  /** Makes edits, and gives the locks that they needed. It throws if another person holds one. */
  #apply(peer: PeerId, edits: Edit[]): LockKey[] {
    const locks = edits.flatMap((edit) => requiredLocks(edit, this.#scene.graph));
    const holder = this.#findHolder(peer, locks);
    if (holder) throw new InputError(`${peerName(holder)} is editing this.`);
    this.#scene.edit(edits);
    return locks;
  }

  #findHolder(except: PeerId, locks: LockKey[]): PeerId | undefined {
    return locks.map((lock) => this.#owners.get(lock)).find((owner) => owner && owner !== except);
  }

  /** Leaves a peer with these locks and no others. */
  #setLocks(peer: PeerId, locks: LockKey[]): void {
    const wanted = new Set(locks);
    const ended = [...this.#owners].filter(([lock, owner]) => owner === peer && !wanted.has(lock));
    const isUnchanged = ended.length === 0 && locks.every((lock) => this.#owners.has(lock));
    for (const [lock] of ended) this.#owners.delete(lock);
    for (const lock of locks) this.#owners.set(lock, peer);
    if (!isUnchanged) this.#broadcastPresence();
  }

  #broadcastPresence(): void {
    this.#broadcast({ type: 'presence', peers: [...this.#peers.keys()], owners: [...this.#owners] });
  }

  #broadcast(message: SessionMessage): void {
    for (const { send } of this.#peers.values()) send(message);
  }
}
