// A browser's replica of the shared scene, with optimistic updates: its own edits show at once, and are rolled back if
// the server refuses them. It runs in the page, so it uses nothing of Node.
import { InputError } from '../common/errors.ts';
import { SceneGraph, type Edit } from '../library/replica.ts';
import type { PeerId, SessionMessage, EditRequest } from './protocol.ts';
import type { LockKey } from './locks.ts';

/** An edit that others have made impossible, as by deleting its node, is skipped. The server is about to refuse it. */
function tryEdit(graph: SceneGraph, edits: Edit[]): SceneGraph {
  try {
    return graph.apply(graph.number(edits));
  } catch (error) {
    if (error instanceof InputError) return graph;
    throw error;
  }
}

export class OptimisticScene {
  self: PeerId = 0;
  peers: readonly PeerId[] = [];
  owners: ReadonlyMap<LockKey, PeerId> = new Map();
  /** The scene as the server has it, with this browser's pending edits on top. */
  graph = SceneGraph.empty();
  #confirmed = this.graph;
  /** The server handles edits in order, so a result is always for the first of these. */
  #pending: Edit[][] = [];

  /** Whether some edits still wait for the server's answer. */
  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  /** Shows edits at once, and gives the request to send for them. */
  propose(edits: Edit[], continues?: boolean): EditRequest {
    this.#pending.push(edits);
    this.graph = tryEdit(this.graph, edits);
    return { type: 'edit', edits, continues };
  }

  receive(message: SessionMessage): void {
    switch (message.type) {
      case 'presence':
        this.peers = message.peers;
        this.owners = new Map(message.owners);
        return;
      case 'history':
        return;
      case 'snapshot':
        this.self = message.self;
        this.#confirmed = SceneGraph.from(message.snapshot);
        this.#pending = [];
        break;
      case 'operations':
        this.#confirmed = this.#confirmed.apply(message.operations);
        break;
      case 'editResult':
        // An accepted edit has come as an operation by now. A refused one is rolled back by leaving it out.
        this.#pending.shift();
    }
    this.graph = this.#pending.reduce(tryEdit, this.#confirmed);
  }
}
