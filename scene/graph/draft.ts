import { InputError } from '../../common/errors.ts';
import { DEPTH_MAX, acceptsKey, ROOT } from './nodes.ts';
import type { Change, Edit, NodeId, SceneNode, SceneSettings } from './nodes.ts';

export function applyPatch<T extends object>(values: T, change: Change<T>): T {
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  const entries = Object.entries({ ...values, ...Object.fromEntries(given) });
  return Object.fromEntries(entries.filter(([, value]) => value !== null)) as T;
}

/** The next version of a graph while it is being made. It copies what it changes, and each thing only once. */
export class GraphDraft {
  settings: SceneSettings;
  nodes: ReadonlyMap<NodeId, SceneNode>;
  #ownNodes?: Map<NodeId, SceneNode>;
  readonly #ownChildren = new Map<NodeId, NodeId[]>();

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
        const idle = Object.keys(state).find((key) => !acceptsKey(node.content.kind, key));
        if (idle) throw new InputError(`"${idle}" has no effect on a ${node.content.kind} node.`);
        return this.#put({ ...node, state });
      }
      case 'reparent':
        return this.#attach(this.#detach(edit.id), edit.parent, edit.index);
      case 'delete':
        return this.#drop(this.#detach(edit.id));
      case 'settings':
        this.settings = applyPatch(this.settings, edit.settings);
    }
  }

  #node(id: NodeId): SceneNode {
    const node = this.nodes.get(id);
    if (!node) throw new InputError(`The scene has no node "${id}".`);
    return node;
  }

  #writable(): Map<NodeId, SceneNode> {
    this.nodes = this.#ownNodes ??= new Map(this.nodes);
    return this.#ownNodes;
  }

  #put(node: SceneNode): void {
    this.#writable().set(node.id, node);
  }

  #childrenOf(id: NodeId): NodeId[] {
    let children = this.#ownChildren.get(id);
    if (!children) {
      const node = this.#node(id);
      children = [...node.children];
      this.#ownChildren.set(id, children);
      this.#put({ ...node, children });
    }
    return children;
  }

  #heightOf({ children }: SceneNode): number {
    return 1 + children.reduce((height, child) => Math.max(height, this.#heightOf(this.#node(child))), 0);
  }

  #attach(node: SceneNode, parent: NodeId, index = Infinity): void {
    let depth = this.#heightOf(node);
    for (let above = this.#node(parent); above.parent !== undefined; above = this.#node(above.parent)) {
      if (above.id === node.id) throw new InputError(`Node "${node.id}" cannot be put inside itself.`);
      depth++;
    }
    if (depth > DEPTH_MAX) throw new InputError(`Nodes may be nested at most ${DEPTH_MAX} deep.`);
    this.#put({ ...node, parent });
    this.#childrenOf(parent).splice(index, 0, node.id);
  }

  #detach(id: NodeId): SceneNode {
    const node = this.#node(id);
    if (node.parent === undefined) throw new InputError(`Node "${ROOT}" cannot be moved or deleted.`);
    const siblings = this.#childrenOf(node.parent);
    siblings.splice(siblings.indexOf(id), 1);
    return node;
  }

  #drop({ id, children }: SceneNode): void {
    for (const child of children) this.#drop(this.#node(child));
    this.#writable().delete(id);
    this.#ownChildren.delete(id);
  }
}
