import { InputError } from '../../common/errors.ts';
import { DEPTH_MAX, acceptsKey, ROOT } from './nodes.ts';
import type { Change, Edit, NodeId, SceneNode, SceneSettings } from './nodes.ts';

/** A copy of `values` with the keys of `change`. Null removes a key, and undefined leaves it alone. */
export function applyPatch<T extends object>(values: T, change: Change<T>): T {
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  const entries = Object.entries({ ...values, ...Object.fromEntries(given) });
  return Object.fromEntries(entries.filter(([, value]) => value !== null)) as T;
}

/** The next version of a graph while edits are applied to it, by copy-on-write: the version before stays as it is. */
export class GraphDraft {
  settings: SceneSettings;
  nodes: ReadonlyMap<NodeId, SceneNode>;
  #copiedNodes?: Map<NodeId, SceneNode>;
  readonly #copiedChildren = new Map<NodeId, NodeId[]>();

  constructor(settings: SceneSettings, nodes: ReadonlyMap<NodeId, SceneNode>) {
    this.settings = settings;
    this.nodes = nodes;
  }

  apply(edit: Edit): void {
    switch (edit.op) {
      case 'create': {
        const { id, content, state } = edit;
        if (this.nodes.has(id)) throw new InputError(`The scene already has a node "${id}".`);
        return this.#attach({ id, children: [], content, state }, edit.parent, edit.index);
      }
      case 'set': {
        const node = this.#node(edit.id);
        const state = applyPatch(node.state, edit.state);
        const unusedKey = Object.keys(state).find((key) => !acceptsKey(node.content.kind, key));
        if (unusedKey) throw new InputError(`"${unusedKey}" has no effect on a ${node.content.kind} node.`);
        return this.#put({ ...node, state });
      }
      case 'reparent':
        return this.#attach(this.#detach(edit.id), edit.parent, edit.index);
      case 'delete':
        return this.#deleteSubtree(this.#detach(edit.id));
      case 'settings':
        this.settings = applyPatch(this.settings, edit.settings);
    }
  }

  #node(id: NodeId): SceneNode {
    const node = this.nodes.get(id);
    if (!node) throw new InputError(`The scene has no node "${id}".`);
    return node;
  }

  #writableNodes(): Map<NodeId, SceneNode> {
    this.nodes = this.#copiedNodes ??= new Map(this.nodes);
    return this.#copiedNodes;
  }

  #put(node: SceneNode): void {
    this.#writableNodes().set(node.id, node);
  }

  #writableChildren(id: NodeId): NodeId[] {
    let children = this.#copiedChildren.get(id);
    if (!children) {
      const node = this.#node(id);
      children = [...node.children];
      this.#copiedChildren.set(id, children);
      this.#put({ ...node, children });
    }
    return children;
  }

  #subtreeHeight({ children }: SceneNode): number {
    return 1 + children.reduce((height, child) => Math.max(height, this.#subtreeHeight(this.#node(child))), 0);
  }

  #attach(node: SceneNode, parent: NodeId, index = Infinity): void {
    let depth = this.#subtreeHeight(node);
    for (let above = this.#node(parent); above.parent !== undefined; above = this.#node(above.parent)) {
      if (above.id === node.id) throw new InputError(`Node "${node.id}" cannot be put inside itself.`);
      depth++;
    }
    if (depth > DEPTH_MAX) throw new InputError(`Nodes may be nested at most ${DEPTH_MAX} deep.`);
    this.#put({ ...node, parent });
    this.#writableChildren(parent).splice(index, 0, node.id);
  }

  #detach(id: NodeId): SceneNode {
    const node = this.#node(id);
    if (node.parent === undefined) throw new InputError(`Node "${ROOT}" cannot be moved or deleted.`);
    const siblings = this.#writableChildren(node.parent);
    siblings.splice(siblings.indexOf(id), 1);
    return node;
  }

  #deleteSubtree({ id, children }: SceneNode): void {
    for (const child of children) this.#deleteSubtree(this.#node(child));
    this.#writableNodes().delete(id);
    this.#copiedChildren.delete(id);
  }
}
