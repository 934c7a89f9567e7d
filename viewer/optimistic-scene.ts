// A browser's copy of the shared scene. It runs in the page, so it uses nothing of Node.
import { InputError } from '../common/errors.ts';
import { SceneGraph, type Edit } from '../library/replica.ts';
import type { PeerId, SessionMessage, EditRequest } from './protocol.ts';
import type { LockKey } from './locks.ts';

/** An edit that others have made impossible shows nothing, and is about to be refused. */
function tryEdit(graph: SceneGraph, edit: Edit): SceneGraph {
  try {
    return graph.apply(graph.number([edit]));
  } catch (error) {
    if (error instanceof InputError) return graph;
    throw error;
  }
}

export class OptimisticScene {
  self: PeerId = 0;
  peers: readonly PeerId[] = [];
  owners: ReadonlyMap<LockKey, PeerId> = new Map();
  /** The scene as the server has it, with this browser's unanswered edits on top. */
  graph = SceneGraph.empty();
  #confirmed = this.graph;
  /** The server answers edits in order, so a verdict is always on the first. */
  #unanswered: Edit[] = [];

  /** Shows an edit at once, and gives the request to send for it. */
  propose(edit: Edit): EditRequest {
    this.#unanswered.push(edit);
    this.graph = tryEdit(this.graph, edit);
    return { type: 'edit', edit };
  }

  receive(news: SessionMessage): void {
    switch (news.type) {
      case 'presence':
        this.peers = news.peers;
        this.owners = new Map(news.owners);
        return;
      case 'snapshot':
        this.self = news.self;
        this.#confirmed = SceneGraph.from(news.snapshot);
        this.#unanswered = [];
        break;
      case 'operations':
        this.#confirmed = this.#confirmed.apply(news.operations);
        break;
      case 'verdict':
        // An accepted edit has come as an operation by now. A refused one is rolled back by leaving it out.
        this.#unanswered.shift();
    }
    this.graph = this.#unanswered.reduce(tryEdit, this.#confirmed);
  }
}
