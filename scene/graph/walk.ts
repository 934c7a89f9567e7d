// Traverses the graph, passing transforms and styles down from each node to its children.
import { mat4n } from 'wgpu-matrix';
import { length, subtract, transformPoint, type Matrix } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { Camera } from '../../common/view.ts';
import { listPlanes, type PlacedPlane } from './clipping.ts';
import type { SceneGraph } from './graph.ts';
import { ROOT, type NodeId, type NodeState, type SceneNode } from './nodes.ts';
import { applyNodeTransform, faceCamera, IDENTITY } from './transforms.ts';

/** A node's own state combined with what it inherits from its ancestors. */
export interface InheritedStyle extends Pick<
  NodeState,
  'color' | 'unlit' | 'pointSize' | 'radius' | 'lightPoints' | 'colormap'
> {
  /** From the node's files to the world. */
  matrix: Matrix;
  opacity: number;
  /** The clipping planes of the node and of its ancestors, without the scene's. */
  clip?: PlacedPlane[];
}

export interface VisibleNode {
  node: SceneNode;
  style: InheritedStyle;
}

const DEFAULT_STYLE: InheritedStyle = { matrix: IDENTITY, opacity: 1 };

function inheritStyle(parent: InheritedStyle, { content, state }: SceneNode, camera?: Camera): InheritedStyle {
  const placed = applyNodeTransform(parent.matrix, state);
  const matrix = content.kind === 'billboard' && camera ? faceCamera(placed, camera, state.axis) : placed;
  return {
    matrix,
    opacity: parent.opacity * (state.opacity ?? 1),
    color: state.color ?? parent.color,
    unlit: state.unlit ?? parent.unlit,
    pointSize: state.pointSize ?? parent.pointSize,
    // An array belongs to the node's own files.
    radius: state.radius ?? (typeof parent.radius === 'number' ? parent.radius : undefined),
    lightPoints: state.lightPoints ?? parent.lightPoints,
    colormap: state.colormap ?? parent.colormap,
    clip: state.clip
      ? [...(parent.clip ?? []), ...listPlanes(state.clip).map((plane) => ({ plane, matrix }))]
      : parent.clip,
  };
}

/** A change of patient space applies to the node's own files, and not to its children. */
const inSceneSpace = (style: InheritedStyle, { resolved }: SceneNode): InheritedStyle =>
  resolved?.mirror ? { ...style, matrix: mat4n.scale(style.matrix, resolved.mirror) } : style;

/** The child that a switch shows. It is the last if the selected one has since been removed. */
export const selectedChild = ({ state, children }: SceneNode): number =>
  Math.min(state.selected ?? 0, Math.max(children.length - 1, 0));

/**
 * The opacity of an lod node's child. The next level fades in before the last fades out, so that one of the two is
 * always opaque and nothing shows through.
 */
function levelOpacity({ distances = [], fade }: NodeState, level: number, distance: number): number {
  const [start, end] = [-Infinity, ...distances, Infinity].slice(level);
  if (level > distances.length) return 0;
  if (!fade || distance < 0) return Number(start <= distance && distance < end);
  return clamp(1 + Math.min(distance - start, end - distance) / (fade / 2), 0, 1);
}

/** Each child that may show, with the factor on its opacity. */
function visibleChildren(node: SceneNode, style: InheritedStyle, camera?: Camera): [NodeId, number][] {
  const { content, state, children } = node;
  if (content.kind === 'switch') return children.length > 0 ? [[children[selectedChild(node)], 1]] : [];
  if (content.kind !== 'lod') return children.map((child) => [child, 1]);
  const distance = camera ? length(subtract(transformPoint(style.matrix, [0, 0, 0]), camera.position)) : -1;
  return children.map((child, level) => [child, levelOpacity(state, level, distance)]);
}

/** The nodes that show, in scene order. With no camera, billboards do not turn and lod nodes show their first child. */
export function visibleNodes(graph: SceneGraph, camera?: Camera): VisibleNode[] {
  const visible: VisibleNode[] = [];
  const visit = (id: NodeId, parentStyle: InheritedStyle): void => {
    const node = graph.node(id);
    const style = inheritStyle(parentStyle, node, camera);
    if (node.state.visible === false || style.opacity === 0) return;
    visible.push({ node, style: inSceneSpace(style, node) });
    for (const [child, share] of visibleChildren(node, style, camera)) {
      visit(child, share === 1 ? style : { ...style, opacity: style.opacity * share });
    }
  };
  visit(ROOT, DEFAULT_STYLE);
  return visible;
}

/** The style of one node, whether it shows or not. */
export function inheritedStyleOf(graph: SceneGraph, id: NodeId): InheritedStyle {
  const styleOf = (node: SceneNode): InheritedStyle =>
    inheritStyle(node.parent === undefined ? DEFAULT_STYLE : styleOf(graph.node(node.parent)), node);
  return inSceneSpace(styleOf(graph.node(id)), graph.node(id));
}

export const followsCamera = ({ node: { content } }: VisibleNode): boolean =>
  content.kind === 'billboard' || content.kind === 'lod';
