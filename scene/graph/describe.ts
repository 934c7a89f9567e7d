// From a graph back to what a scene file says.
import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SceneGraph } from './graph.ts';
import { acceptsKey, ROOT, type NodeContent, type NodeId, type SceneNode } from './nodes.ts';
import type { NodeDescription, SceneDescription } from './schema.ts';
import { selectedChild } from './walk.ts';

export function listFiles(content: NodeContent): string[] {
  if (content.kind === 'sequence') return content.steps.flat();
  if (content.kind === 'custom') return [fileURLToPath(content.module)];
  return 'path' in content ? [content.path] : [];
}

/** The key that says what kind of node it is, with its value. */
function describeContent(node: SceneNode, formatPath: (path: string) => string): NodeDescription {
  const { content, state } = node;
  switch (content.kind) {
    case 'group':
      return {};
    case 'model':
    case 'volume':
      return { [content.kind]: formatPath(content.path) };
    case 'sequence':
      if (content.stream !== undefined) return { stream: content.stream };
      if (content.collection) return { sequence: formatPath(content.collection) };
      return {
        sequence: content.steps.map((files) => (files.length === 1 ? formatPath(files[0]) : files.map(formatPath))),
      };
    case 'switch':
      return { switch: selectedChild(node) };
    case 'lod':
      return { lod: state.distances ?? [] };
    case 'billboard':
      return { billboard: state.axis ?? true };
    case 'custom':
      return { renderer: formatPath(fileURLToPath(content.module)), options: content.options };
  }
}

/** From a folder that is reached through a symbolic link, `..` has two meanings, so paths that leave it stay absolute. */
function relativeTo(folder: string): (path: string) => string {
  const isLinked = existsSync(folder) && realpathSync(folder) !== resolve(folder);
  return (path) => {
    const fromFolder = relative(folder, path).replaceAll(sep, '/');
    return isLinked && fromFolder.startsWith('../') ? path : fromFolder;
  };
}

/** A scene file that gives the same picture. Its paths are relative to `folder`, or absolute without one. */
export function describeGraph(graph: SceneGraph, folder?: string): SceneDescription {
  const formatPath = folder === undefined ? (path: string) => path : relativeTo(folder);
  const describe = (id: NodeId): NodeDescription => {
    const node = graph.node(id);
    const { selected: _selected, distances: _distances, axis: _axis, ...state } = node.state;
    return {
      ...describeContent(node, formatPath),
      // Written out, since a volume with no transfer function is lit by default.
      shaded: acceptsKey(node.content.kind, 'shaded') ? false : undefined,
      ...state,
      children: node.children.length > 0 ? node.children.map(describe) : undefined,
    };
  };
  const { children = [], ...state } = describe(ROOT);
  return {
    ...graph.settings,
    nodes: Object.values(state).some((value) => value !== undefined) ? [{ ...state, children }] : children,
  };
}
