// From the files that a user names to the edits that put them into a scene.
import { dirname, resolve } from 'node:path';
import { dropRepeatedSets, kindOfFile, mayHoldArrays } from '../../formats/index.ts';
import { listFiles } from '../graph/describe.ts';
import { applyPatch } from '../graph/draft.ts';
import { acceptsKey, ROOT, type NodeState, type SceneSettings } from '../graph/index.ts';
import { readSceneFile } from '../graph/scene-file.ts';
import { styleSchema, type NodeStyle } from '../graph/schema.ts';
import { validate } from '../graph/validate.ts';
import { buildCreateEdits, showAs, withDefaults, type CreateEdit, type LoadContext } from './create-nodes.ts';
import { isSequencePath } from './sequences.ts';

export interface OpenedInputs {
  edits: CreateEdit[];
  settings: SceneSettings;
}

const INTERIOR_KEYS = ['slice', 'isosurface', 'threshold', 'displace', 'as'] as const;

export const isSceneFile = (path: string): boolean => /\.jsonc?$/i.test(path);

async function openInput(path: string, context: LoadContext): Promise<OpenedInputs> {
  if (!isSceneFile(path)) {
    const node = { [isSequencePath(path) ? 'sequence' : await kindOfFile(path, context.readOptions)]: path };
    return { edits: await buildCreateEdits([node], ROOT, context), settings: {} };
  }
  context.inputFiles.add([path]);
  const { scene, locate } = await readSceneFile(path);
  const { nodes, $schema: _, ...settings } = scene;
  const folder = dirname(resolve(path));
  return { edits: await buildCreateEdits(nodes, ROOT, { ...context, folder, locate }), settings };
}

/** An input that shows as the other kind loses the keys which that kind has no use for. */
function convert(edit: CreateEdit, kind: NodeState['as']): CreateEdit {
  if (!('path' in edit.content)) return edit;
  const content = showAs(edit.content, kind);
  if (content === edit.content) return edit;
  const state = Object.fromEntries(Object.entries(edit.state).filter(([key]) => acceptsKey(content.kind, key)));
  return { ...edit, content, state: withDefaults(content.kind, state) };
}

/** Whether a file may have an interior. */
function mayHaveInterior({ content }: CreateEdit): boolean {
  if (content.kind === 'sequence') return true;
  return 'path' in content && Boolean(content.kind === 'volume' || content.converted || content.solid);
}

/** A style wins over what a scene file says, except for opacity, which multiplies that of the top nodes. */
function applyStyle(edit: CreateEdit, { opacity, ...style }: NodeState): CreateEdit {
  const { content, parent, state } = edit;
  const accepted = Object.fromEntries(Object.entries(style).filter(([key]) => acceptsKey(content.kind, key)));
  const product = parent === ROOT && opacity !== undefined ? opacity * (state.opacity ?? 1) : undefined;
  return { ...edit, state: applyPatch(state, { ...accepted, opacity: product }) };
}

/** Where several scene files have the same setting, the first wins. */
export async function openInputs(
  paths: readonly string[],
  style: NodeStyle,
  context: LoadContext,
): Promise<OpenedInputs> {
  const state = validate(styleSchema, style);
  const inputs: OpenedInputs[] = [];
  for (const path of dropRepeatedSets(paths)) inputs.push(await openInput(path, context));
  const edits = inputs.flatMap((input) => input.edits);
  // A result is often shown beside plain geometry, so keys pass over the files that have no arrays or no interior.
  // If no file can take a key, all of them get it, and the first reports what is missing.
  const takesArray = ({ content }: CreateEdit) => 'stream' in content || listFiles(content).some(mayHoldArrays);
  const [someTakeArray, someHaveInterior] = [edits.some(takesArray), edits.some(mayHaveInterior)];
  const styled = edits.map((edit) => {
    const own = { ...state };
    if (someTakeArray && !takesArray(edit)) own.array = own.component = undefined;
    if (someTakeArray && !takesArray(edit) && typeof own.radius === 'object') delete own.radius;
    if (someHaveInterior && !mayHaveInterior(edit)) for (const key of INTERIOR_KEYS) delete own[key];
    return applyStyle(convert(edit, own.as), own);
  });
  return {
    edits: styled,
    settings: Object.assign({}, ...inputs.map(({ settings }) => settings).reverse()),
  };
}
