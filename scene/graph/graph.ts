// Browsers hold replicas too, so this file and its imports use nothing of Node.
import { InputError } from '../../common/errors.ts';
import { GraphDraft } from './draft.ts';
import { ROOT } from './nodes.ts';
import type { Edit, NodeId, Operation, SceneNode, SceneSettings, Snapshot } from './nodes.ts';

/** One version of the scene. It never changes; the next version shares every node that was not edited. */
export class SceneGraph {
  readonly version: number;
  readonly settings: Readonly<SceneSettings>;
  readonly nodes: ReadonlyMap<NodeId, SceneNode>;

  /** @internal */
  constructor(version: number, settings: SceneSettings, nodes: ReadonlyMap<NodeId, SceneNode>) {
    this.version = version;
    this.settings = settings;
    this.nodes = nodes;
  }

  static empty(): SceneGraph {
    const root: SceneNode = { id: ROOT, children: [], content: { kind: 'group' }, state: {} };
    return SceneGraph.from({ version: 0, settings: {}, nodes: [root] });
  }

  static from({ version, settings, nodes }: Snapshot): SceneGraph {
    return new SceneGraph(version, settings, new Map(nodes.map((node) => [node.id, node])));
  }

  snapshot(): Snapshot {
    return { version: this.version, settings: this.settings, nodes: [...this.nodes.values()] };
  }

  node(id: NodeId): SceneNode {
    const node = this.nodes.get(id);
    if (!node) throw new InputError(`The scene has no node "${id}".`);
    return node;
  }

  /** A node and everything below it, in scene order. */
  subtree(id: NodeId = ROOT): SceneNode[] {
    const node = this.node(id);
    return [node, ...node.children.flatMap((child) => this.subtree(child))];
  }

  /** Turns edits into operations, numbered from the next version on. */
  number(edits: readonly Edit[]): Operation[] {
    return edits.map((edit, index) => ({ ...edit, version: this.version + index + 1 }));
  }

  /** The version after some operations. It throws an InputError if one is out of order or would break the tree. */
  apply(operations: readonly Operation[]): SceneGraph {
    if (operations.length === 0) return this;
    const draft = new GraphDraft(this.settings, this.nodes);
    for (const [index, operation] of operations.entries()) {
      const expected = this.version + index + 1;
      if (operation.version !== expected) {
        throw new InputError(`Scene operation ${operation.version} came where ${expected} was due.`);
      }
      draft.apply(operation);
    }
    return new SceneGraph(this.version + operations.length, draft.settings, draft.nodes);
  }
}
