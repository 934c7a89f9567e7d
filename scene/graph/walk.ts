import { length, subtract, transformPoint } from '../../common/geometry.ts';
import type { Camera } from '../../common/view.ts';
import type { SceneGraph } from './graph.ts';
import type { InheritedStyle } from './items.ts';
import { ROOT, type NodeId, type SceneNode } from './nodes.ts';
import { faceCamera, IDENTITY, applyNodeTransform } from './transforms.ts';

export interface VisibleNode {
  node: SceneNode;
  style: InheritedStyle;
}

const PLAIN: InheritedStyle = { matrix: IDENTITY, opacity: 1 };

function inherited(above: InheritedStyle, { content, state }: SceneNode, camera?: Camera): InheritedStyle {
  const matrix = applyNodeTransform(above.matrix, state);
  return {
    matrix: content.kind === 'billboard' && camera ? faceCamera(matrix, camera, state.axis) : matrix,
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

function shownChildren(node: SceneNode, look: InheritedStyle, camera?: Camera): readonly NodeId[] {
  const { content, state, children } = node;
  const only = (index: number) => children.slice(index, index + 1);
  if (content.kind === 'switch') return only(selectedChild(node));
  if (content.kind !== 'lod') return children;
  const distance = camera ? length(subtract(transformPoint(look.matrix, [0, 0, 0]), camera.position)) : -1;
  return only((state.distances ?? []).filter((limit) => limit <= distance).length);
}

/** The nodes that show, in scene order. With no camera, billboards stay as they are and lod nodes show their first child. */
export function visibleNodes(graph: SceneGraph, camera?: Camera): VisibleNode[] {
  const shown: VisibleNode[] = [];
  const visit = (id: NodeId, above: InheritedStyle): void => {
    const node = graph.node(id);
    const look = inherited(above, node, camera);
    if (node.state.visible === false || look.opacity === 0) return;
    shown.push({ node, style: look });
    for (const child of shownChildren(node, look, camera)) visit(child, look);
  };
  visit(ROOT, PLAIN);
  return shown;
}

/** The look of one node, whether it shows or not. */
export function inheritedStyleOf(graph: SceneGraph, id: NodeId): InheritedStyle {
  const node = graph.node(id);
  return inherited(node.parent === undefined ? PLAIN : inheritedStyleOf(graph, node.parent), node);
}

export const followsCamera = ({ node: { content } }: VisibleNode): boolean =>
  content.kind === 'billboard' || content.kind === 'lod';
