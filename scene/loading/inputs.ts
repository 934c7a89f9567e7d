// From the files that a user names to the edits that put them into a scene.
import { dirname, resolve } from 'node:path';
import { listFiles } from '../graph/describe.ts';
import { applyPatch } from '../graph/draft.ts';
import { validate } from '../graph/validate.ts';
import { acceptsKey, ROOT, type NodeState, type SceneSettings } from '../graph/index.ts';
import { readSceneFile } from '../graph/scene-file.ts';
import { styleSchema, type NodeStyle } from '../graph/schema.ts';
import { kindOfFile, mayHoldArrays } from '../../formats/index.ts';
import { buildCreateEdits, type CreateEdit, type LoadContext } from './create-nodes.ts';
import { isSequencePath } from './sequences.ts';

export interface OpenedInputs {
  creations: CreateEdit[];
  settings: SceneSettings;
}

export const isSceneFile = (path: string): boolean => /\.jsonc?$/i.test(path);

async function openInput(path: string, origin: LoadContext): Promise<OpenedInputs> {
  if (!isSceneFile(path)) {
    const node = { [isSequencePath(path) ? 'sequence' : await kindOfFile(path)]: path };
    return { creations: await buildCreateEdits([node], ROOT, origin), settings: {} };
  }
  origin.inputFiles.add([path]);
  const { scene, placeOf } = await readSceneFile(path);
  const { nodes, $schema: _, ...settings } = scene;
  return {
    creations: await buildCreateEdits(nodes, ROOT, { ...origin, folder: dirname(resolve(path)), placeOf }),
    settings,
  };
}

/** A style wins over what a scene file says, but for opacity, which it multiplies. */
function styled(creation: CreateEdit, { opacity, ...style }: NodeState): CreateEdit {
  const { content, parent, state } = creation;
  const fitting = Object.entries(style).filter(([key]) => acceptsKey(content.kind, key));
  const faded = parent === ROOT && opacity !== undefined ? opacity * (state.opacity ?? 1) : undefined;
  return { ...creation, state: applyPatch(state, { ...Object.fromEntries(fitting), opacity: faded }) };
}

/** Where several scene files set the same thing, the first wins. */
export async function openInputs(
  paths: readonly string[],
  style: NodeStyle,
  origin: LoadContext,
): Promise<OpenedInputs> {
  const state = validate(styleSchema, style);
  const opened: OpenedInputs[] = [];
  for (const path of paths) opened.push(await openInput(path, origin));
  const creations = opened.flatMap((input) => input.creations);
  // A result is often shown with geometry that has no arrays. If no file can have one, reading them says so.
  const takesArray = ({ content }: CreateEdit) => listFiles(content).some(mayHoldArrays);
  const forOthers = creations.some(takesArray) ? { ...state, array: undefined } : state;
  return {
    creations: creations.map((creation) => styled(creation, takesArray(creation) ? state : forOthers)),
    settings: Object.assign({}, ...opened.map(({ settings }) => settings).reverse()),
  };
}
