// From nodes as a scene file describes them to the edits that create them.
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import pMap from 'p-map';
import { InputError } from '../../common/errors.ts';
import { applyPatch } from '../graph/draft.ts';
import { acceptsKey, type Edit, type NodeContent, type NodeId, type NodeState } from '../graph/index.ts';
import type { ParsedNode } from '../graph/schema.ts';
import { kindOfFile, type FileKind } from '../../formats/index.ts';
import { loadRendererDeclaration } from './custom-renderer.ts';
import type { InputFiles } from './input-files.ts';
import { listSteps } from './sequences.ts';

const PROBES_MAX = 32;

export type CreateEdit = Extract<Edit, { op: 'create' }>;
type Path = (string | number)[];

export interface LoadContext {
  /** What the nodes' paths are relative to. */
  folder: string;
  allowCode: boolean;
  /** Is told of the files that are read here but that no node names, such as a `.pvd` file. */
  inputFiles: InputFiles;
  newId(): NodeId;
  /** Opens the message about a value that turns out to be wrong. */
  placeOf?(path: Path): string;
}

interface Pending {
  id: NodeId;
  parent: NodeId;
  node: ParsedNode;
  path: Path;
}

function pendingOf(nodes: ParsedNode[], parent: NodeId, above: Path, origin: LoadContext): Pending[] {
  return nodes.flatMap((node, index) => {
    const [id, path] = [origin.newId(), [...above, index]];
    return [{ id, parent, node, path }, ...pendingOf(node.children ?? [], id, [...path, 'children'], origin)];
  });
}

/**
 * A volume with no transfer function is lit, or a mask would show as a flat patch. This is settled when the node is
 * made, so that its lighting stays as it is when it is given a transfer function later.
 */
export const withDefaults = (kind: NodeContent['kind'], state: NodeState): NodeState =>
  acceptsKey(kind, 'shaded') && !state.transfer ? { shaded: true, ...state } : state;

function stateOf(node: ParsedNode): NodeState {
  const {
    model,
    volume,
    sequence,
    renderer,
    switch: selected,
    lod,
    billboard,
    options: _,
    children: __,
    ...state
  } = node;
  const file = model ?? volume ?? renderer ?? (typeof sequence === 'string' ? sequence : undefined);
  const axis = billboard === true ? undefined : billboard;
  return applyPatch<NodeState>(
    {},
    { ...state, name: state.name ?? (file && basename(file)), selected, distances: lod, axis },
  );
}

async function contentOf(
  node: ParsedNode,
  origin: LoadContext,
  kinds: Map<string, Promise<FileKind>>,
): Promise<NodeContent> {
  const found = (name: string): string => {
    if (/^(https?|ftp|s3):\/\//i.test(name)) throw new InputError(`${name} is a URL, and nothing is ever fetched`);
    // Scene files travel between systems, and Windows users write their paths with backslashes.
    return resolve(origin.folder, origin.placeOf ? name.replaceAll('\\', '/') : name);
  };
  const { sequence, renderer, options } = node;
  const file = node.model ?? node.volume;
  if (file !== undefined) {
    const path = found(file);
    if (!kinds.has(path)) kinds.set(path, kindOfFile(path));
    const kind = node.model === undefined ? 'volume' : 'model';
    const actual = await kinds.get(path);
    if (actual !== kind) throw new InputError(`${file} holds a ${actual}, so write "${actual}" in place of "${kind}"`);
    return { kind, path };
  }
  if (typeof sequence === 'string') {
    origin.inputFiles.add([found(sequence)]);
    return { kind: 'sequence', steps: await listSteps(found(sequence)) };
  }
  if (sequence) return { kind: 'sequence', steps: sequence.map((step) => [step].flat().map(found)) };
  if (renderer !== undefined) {
    if (!origin.allowCode) {
      throw new InputError(
        `${renderer} is a program, and would run with your rights; if you trust it, add --allow-code`,
      );
    }
    const module = pathToFileURL(found(renderer)).href;
    return { kind: 'custom', module, options, ...(await loadRendererDeclaration(module, options)) };
  }
  return { kind: (['switch', 'lod', 'billboard'] as const).find((key) => node[key] !== undefined) ?? 'group' };
}

/** The edits that put checked nodes below a parent, in scene order. Files are looked at, but not read yet. */
export function buildCreateEdits(nodes: ParsedNode[], parent: NodeId, origin: LoadContext): Promise<CreateEdit[]> {
  const kinds = new Map<string, Promise<FileKind>>();
  const create = async ({ id, parent, node, path }: Pending): Promise<CreateEdit> => {
    try {
      const content = await contentOf(node, origin, kinds);
      return { op: 'create', id, parent, content, state: withDefaults(content.kind, stateOf(node)) };
    } catch (error) {
      throw error instanceof InputError && origin.placeOf
        ? new InputError(`${origin.placeOf(path)}: ${error.message}`)
        : error;
    }
  };
  return pMap(pendingOf(nodes, parent, ['nodes'], origin), create, { concurrency: PROBES_MAX });
}
