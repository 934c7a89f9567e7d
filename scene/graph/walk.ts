import { length, subtract, transformPoint } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { SceneGraph } from './graph.ts';
import type { Look } from './items.ts';
import { ROOT, type NodeId, type SceneNode } from './nodes.ts';
import { facing, IDENTITY, placed } from './transforms.ts';

export interface Shown {
  node: SceneNode;
  look: Look;
}

const PLAIN: Look = { matrix: IDENTITY, opacity: 1 };

function inherited(above: Look, { content, state }: SceneNode, camera?: Camera): Look {
  const matrix = placed(above.matrix, state);
  return {
    matrix: content.kind === 'billboard' && camera ? facing(matrix, camera, state.axis) : matrix,
    opacity: above.opacity * (state.opacity ?? 1),
    color: state.color ?? above.color,
    unlit: state.unlit ?? above.unlit,
    pointSize: state.pointSize ?? above.pointSize,
    colormap: state.colormap ?? above.colormap,
  };
}

/** Children may have been taken away since one was selected. */
export const selectedChild = ({ state, children }: SceneNode): number =>
  Math.max(Math.min(state.selected ?? 0, children.length - 1), 0);

function shownChildren(node: SceneNode, look: Look, camera?: Camera): readonly NodeId[] {
  const { content, state, children } = node;
  const only = (index: number) => children.slice(index, index + 1);
  if (content.kind === 'switch') return only(selectedChild(node));
  if (content.kind !== 'lod') return children;
  const distance = camera ? length(subtract(transformPoint(look.matrix, [0, 0, 0]), camera.position)) : -1;
  return only((state.distances ?? []).filter((limit) => limit <= distance).length);
}

/** The nodes that show, in scene order. With no camera, billboards stay as they are and lod nodes show their first child. */
export function shownNodes(graph: SceneGraph, camera?: Camera): Shown[] {
  const shown: Shown[] = [];
  const visit = (id: NodeId, above: Look): void => {
    const node = graph.node(id);
    const look = inherited(above, node, camera);
    if (node.state.visible === false || look.opacity === 0) return;
    shown.push({ node, look });
    for (const child of shownChildren(node, look, camera)) visit(child, look);
  };
  visit(ROOT, PLAIN);
  return shown;
}

/** The look of one node, whether it shows or not. */
export function lookOf(graph: SceneGraph, id: NodeId): Look {
  const node = graph.node(id);
  return inherited(node.parent === undefined ? PLAIN : lookOf(graph, node.parent), node);
}

export const followsCamera = ({ node: { content } }: Shown): boolean =>
  content.kind === 'billboard' || content.kind === 'lod';
