// From the files that a user names to the edits that put them into a scene.
import { dirname, resolve } from 'node:path';
import { dropRepeatedSets, kindOfFile, mayHoldArrays } from '../../formats/index.ts';
import { listFiles } from '../graph/describe.ts';
import { applyPatch } from '../graph/draft.ts';
import { acceptsKey, ROOT, type NodeState, type SceneSettings } from '../graph/index.ts';
import { readSceneFile } from '../graph/scene-file.ts';
import { styleSchema, type NodeStyle } from '../graph/schema.ts';
import { validate } from '../graph/validate.ts';
import { buildCreateEdits, type CreateEdit, type LoadContext } from './create-nodes.ts';
import { isSequencePath } from './sequences.ts';

export interface OpenedInputs {
  edits: CreateEdit[];
  settings: SceneSettings;
}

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
  // A result is often shown beside geometry whose format has no arrays, so `array` passes over such files.
  // If no file can have arrays, all of them get it, and the first reports that the array is missing.
  const takesArray = ({ content }: CreateEdit) => listFiles(content).some(mayHoldArrays);
  const stateOfOthers = edits.some(takesArray) ? { ...state, array: undefined } : state;
  return {
    edits: edits.map((edit) => applyStyle(edit, takesArray(edit) ? state : stateOfOthers)),
    settings: Object.assign({}, ...inputs.map(({ settings }) => settings).reverse()),
  };
}
