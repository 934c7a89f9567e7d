// Edits of the tree that keep the picture as it is, or change only what was asked. They run in the page.
import { mat4n, quatn } from 'wgpu-matrix';
import { InputError } from '../common/errors.ts';
import { AXES, cross, dot, length, unit, vec3Of, type Matrix, type Vec3 } from '../common/geometry.ts';
import { inheritedStyleOf, ROOT, selectedChild } from '../library/replica.ts';
import type { Change, Edit, NodeId, NodeState, SceneGraph, SceneNode } from '../library/replica.ts';

const TOLERANCE = 1e-9;

/** Drops the last digits, which are rounding noise. */
const tidy = (value: number): number => Number(value.toPrecision(14));

/** The node itself, its parent, and so on up to the root. */
export function listAncestry(graph: SceneGraph, id: NodeId): SceneNode[] {
  const node = graph.node(id);
  return node.parent === undefined ? [node] : [node, ...listAncestry(graph, node.parent)];
}

/** Splits a matrix into scale, rotation and translation. Those that do nothing are null. */
function decompose(matrix: Matrix): Change<NodeState> {
  const columns = AXES.map((axis) => matrix.slice(4 * axis, 4 * axis + 3) as Vec3);
  const sign = Math.sign(dot(cross(columns[0], columns[1]), columns[2]));
  const size = vec3Of((axis) => tidy(sign * length(columns[axis])));
  const axes = columns.map((column) => unit(column).map((value) => sign * value) as Vec3);
  if (AXES.some((axis) => Math.abs(dot(axes[axis], axes[(axis + 1) % 3])) > TOLERANCE))
    throw new InputError('The node cannot keep its shape there, since one of the two parents is stretched unevenly.');
  const [x, y, z, w] = quatn.fromMat(axes.flatMap((axis) => [...axis, 0]));
  const sine = length([x, y, z]);
  const degrees = (Math.atan2(sine, w) * 360) / Math.PI;
  const translate = vec3Of((axis) => tidy(matrix[12 + axis]));
  return {
    scale: size.every((value) => value === size[0]) ? (size[0] === 1 ? null : size[0]) : size,
    rotate: sine > TOLERANCE ? [...vec3Of((axis) => tidy([x, y, z][axis] / sine)), tidy(degrees)] : null,
    translate: length(translate) > 0 ? translate : null,
  };
}

/** Adds the edits that keep each switch on the child that it shows, unless that child leaves. */
function keepingSwitches(graph: SceneGraph, leaving: NodeId[], edits: Edit[]): Edit[] {
  const parents = new Set(leaving.map((id) => graph.node(graph.node(id).parent ?? ROOT)));
  const corrections = [...parents].flatMap((parent): Edit[] => {
    if (parent.content.kind !== 'switch') return [];
    const shown = selectedChild(parent);
    const selected = parent.children.slice(0, shown).filter((child) => !leaving.includes(child)).length;
    return [{ op: 'set', id: parent.id, state: { selected } }];
  });
  return [...corrections, ...edits];
}

/** Gives a node another parent, and leaves it where it is in the world. */
export function reparentInPlace(graph: SceneGraph, id: NodeId, parent: NodeId): Edit[] {
  const worldMatrix = (node: NodeId): Matrix => inheritedStyleOf(graph, node).matrix;
  const [from, to] = [worldMatrix(graph.node(id).parent ?? ROOT), worldMatrix(parent)];
  const edits: Edit[] = [{ op: 'reparent', id, parent }];
  if (!mat4n.equals(from, to))
    edits.push({ op: 'set', id, state: decompose(mat4n.multiply(mat4n.inverse(to), worldMatrix(id))) });
  return keepingSwitches(graph, [id], edits);
}

export function deleteNodes(graph: SceneGraph, ids: NodeId[]): Edit[] {
  const tops = ids.filter((id) => listAncestry(graph, id).every((node) => node.id === id || !ids.includes(node.id)));
  return keepingSwitches(
    graph,
    tops,
    tops.map((id) => ({ op: 'delete', id })),
  );
}

/** Shows these nodes and the way down to them, and hides all that branches off it. */
export function showAlone(graph: SceneGraph, ids: NodeId[]): Edit[] {
  const kept = new Set(ids.flatMap((id) => listAncestry(graph, id)).map(({ id }) => id));
  const visit = (id: NodeId): Edit[] => {
    const { state, content, children } = graph.node(id);
    const set = (change: Change<NodeState>): Edit[] => [{ op: 'set', id, state: change }];
    if (!kept.has(id)) return state.visible === false ? [] : set({ visible: false });
    const own = state.visible === false ? set({ visible: null }) : [];
    if (ids.includes(id)) return own;
    if (content.kind !== 'switch') return [...own, ...children.flatMap(visit)];
    const selected = children.findIndex((child) => kept.has(child));
    return [...own, ...set({ selected }), ...visit(children[selected])];
  };
  return visit(ROOT);
}

export const showAll = (graph: SceneGraph): Edit[] =>
  graph
    .subtree()
    .flatMap(({ id, state }) => (state.visible === false ? [{ op: 'set', id, state: { visible: null } }] : []));
