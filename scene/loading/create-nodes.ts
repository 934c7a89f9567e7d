// From nodes as a scene file describes them to the edits that create them.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import pMap from 'p-map';
import { getOrInsert } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { kindOfFile, mayHoldSolids, readFileTimes, type FileKind } from '../../formats/index.ts';
import type { ReadOptions } from '../../formats/sink.ts';
import { applyPatch } from '../graph/draft.ts';
import { acceptsKey, type Edit, type NodeContent, type NodeId, type NodeState } from '../graph/index.ts';
import type { ParsedNode } from '../graph/schema.ts';
import type { JsonPath } from '../graph/validate.ts';
import { loadRendererDeclaration } from './custom-renderer.ts';
import type { InputFiles } from './input-files.ts';
import { isSequencePath, readSequence } from './sequences.ts';

/** How many files' headers are read at once. */
const HEADER_READS_MAX = 32;

export type CreateEdit = Extract<Edit, { op: 'create' }>;
type FileContent = Extract<NodeContent, { path: string }>;

export interface LoadContext {
  /** What the nodes' paths are relative to. */
  folder: string;
  allowCode: boolean;
  /** For reading headers. */
  readOptions: ReadOptions;
  /** Is told of the files that are read here but that no node names, such as a `.pvd` file. */
  inputFiles: InputFiles;
  newId(): NodeId;
  /** For nodes from a scene file: its name with the line and column of a value, to start an error message. */
  locate?: (path: JsonPath) => string;
}

interface NumberedNode {
  id: NodeId;
  parent: NodeId;
  node: ParsedNode;
  /** Where it stands in the scene file. */
  path: JsonPath;
}

/** Gives ids to nodes and all below them, in scene order. */
function numberNodes(nodes: ParsedNode[], parent: NodeId, listPath: JsonPath, context: LoadContext): NumberedNode[] {
  return nodes.flatMap((node, index) => {
    const [id, path] = [context.newId(), [...listPath, index]];
    return [{ id, parent, node, path }, ...numberNodes(node.children ?? [], id, [...path, 'children'], context)];
  });
}

/**
 * A volume with no transfer function is lit, or a mask would show as a flat patch. This is settled when the node is
 * made, so that its lighting stays as it is when it is given a transfer function later.
 */
export const withDefaults = (kind: NodeContent['kind'], state: NodeState): NodeState =>
  acceptsKey(kind, 'shaded') && !state.transfer ? { shaded: true, ...state } : state;

/** The keys of a node that can be edited later. */
function extractState(node: ParsedNode, kind: NodeContent['kind']): NodeState {
  const { model, volume, sequence, stream, renderer, switch: selected, lod, billboard, ...rest } = node;
  const { options: _options, children: _children, as, ...state } = rest;
  const unusedKey = Object.keys(state).find((key) => state[key as keyof typeof state] && !acceptsKey(kind, key));
  if (unusedKey) throw new InputError(`"${unusedKey}" has no effect on a ${kind} node`);
  const file = model ?? volume ?? renderer ?? (typeof sequence === 'string' ? sequence : undefined);
  const name = state.name ?? stream ?? (file && basename(file));
  const axis = billboard === true ? undefined : billboard;
  return applyPatch<NodeState>(
    {},
    { ...state, as: kind === 'sequence' ? as : undefined, name, selected, distances: lod, axis },
  );
}

/** What a file's header says: whether it is a model or a volume, and the times of its steps if it has several. */
async function probeFile(path: string, options: ReadOptions): Promise<FileContent> {
  const kind = await kindOfFile(path, options);
  const times = await readFileTimes(path, options);
  const isSolid = kind === 'model' && mayHoldSolids(path);
  return { kind, path, ...(times.length > 1 && { times }), ...(isSolid && { solid: true }) };
}

/** The same file as surfaces or as a volume, whichever it is by itself. */
export function showAs(content: FileContent, kind: FileKind = content.kind): FileContent {
  const { converted, ...rest } = content;
  if (kind === content.kind) return content;
  if (converted) return { ...rest, kind };
  if (kind === 'model' || mayHoldSolids(content.path)) return { ...rest, kind, converted: true };
  throw new InputError(`${content.path} holds only surfaces, so write "model" in place of "volume"`);
}

function resolvePath(name: string, { folder, locate }: LoadContext): string {
  if (/^(https?|ftp|s3):\/\//i.test(name)) throw new InputError(`${name} is a URL, and nothing is ever fetched`);
  // Scene files travel between systems, and Windows users write their paths with backslashes.
  return resolve(folder, locate ? name.replaceAll('\\', '/') : name);
}

async function loadContent(
  node: ParsedNode,
  context: LoadContext,
  probe: (path: string) => Promise<FileContent>,
): Promise<NodeContent> {
  const absolute = (name: string): string => resolvePath(name, context);
  const { sequence, renderer, options } = node;
  const file = node.model ?? node.volume;
  if (file !== undefined) {
    return showAs(await probe(absolute(file)), node.model === undefined ? 'volume' : 'model');
  }
  // One step stands for all. If it cannot be read, loading it says so.
  const withTraits = async (content: NodeContent): Promise<NodeContent> => {
    if (content.kind !== 'sequence') return content;
    const sample = content.steps.flat().find(mayHoldSolids);
    const probed = sample === undefined ? undefined : await probe(sample).catch(() => undefined);
    return probed?.solid ? { ...content, solid: true } : content;
  };
  if (typeof sequence === 'string') {
    const path = absolute(sequence);
    context.inputFiles.add([path]);
    const holdsSteps = existsSync(path) && !isSequencePath(path);
    return holdsSteps ? showAs(await probe(path), node.as) : withTraits(await readSequence(path));
  }
  if (node.stream !== undefined) return { kind: 'sequence', steps: [[]], stream: node.stream };
  if (sequence) return withTraits({ kind: 'sequence', steps: sequence.map((step) => [step].flat().map(absolute)) });
  if (renderer !== undefined) {
    if (!context.allowCode) {
      throw new InputError(
        `${renderer} is a program, and would run with your rights; if you trust it, add --allow-code`,
      );
    }
    const module = pathToFileURL(absolute(renderer)).href;
    return { kind: 'custom', module, options, ...(await loadRendererDeclaration(module, options)) };
  }
  return { kind: (['switch', 'lod', 'billboard'] as const).find((key) => node[key] !== undefined) ?? 'group' };
}

/** The edits that put validated nodes below a parent, in scene order. Of files, only the headers are read here. */
export function buildCreateEdits(nodes: ParsedNode[], parent: NodeId, context: LoadContext): Promise<CreateEdit[]> {
  const probes = new Map<string, Promise<FileContent>>();
  const probe = (path: string) => getOrInsert(probes, path, () => probeFile(path, context.readOptions));
  const create = async ({ id, parent, node, path }: NumberedNode): Promise<CreateEdit> => {
    try {
      // Each node gets an object of its own, since flattening keeps its results by the identity of the content.
      const content = { ...(await loadContent(node, context, probe)) };
      return { op: 'create', id, parent, content, state: withDefaults(content.kind, extractState(node, content.kind)) };
    } catch (error) {
      throw error instanceof InputError && context.locate
        ? new InputError(`${context.locate(path)}: ${error.message}`)
        : error;
    }
  };
  return pMap(numberNodes(nodes, parent, ['nodes'], context), create, { concurrency: HEADER_READS_MAX });
}
