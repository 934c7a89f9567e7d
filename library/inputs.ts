// From the files that a user names to the edits that put them into a scene.
import { dirname, resolve } from 'node:path';
import { filesOf } from '../scene/graph/describe.ts';
import { changed } from '../scene/graph/draft.ts';
import { checked } from '../scene/graph/explain.ts';
import { hasUseFor, ROOT, type NodeState, type SceneSettings } from '../scene/graph/index.ts';
import { readSceneFile } from '../scene/graph/scene-file.ts';
import { styleSchema, type NodeStyle } from '../scene/graph/schema.ts';
import { kindOfFile, mayHoldArrays } from '../scene/readers/index.ts';
import { creationsOf, type Creation, type Origin } from './creations.ts';
import { isSeries } from './steps.ts';

export interface Opened {
  creations: Creation[];
  settings: SceneSettings;
}

const isSceneFile = (path: string): boolean => /\.jsonc?$/i.test(path);

async function openInput(path: string, origin: Origin): Promise<Opened> {
  if (!isSceneFile(path)) {
    const node = { [isSeries(path) ? 'sequence' : await kindOfFile(path)]: path };
    return { creations: await creationsOf([node], ROOT, origin), settings: {} };
  }
  const { scene, placeOf } = await readSceneFile(path);
  const { nodes, $schema: _, ...settings } = scene;
  return {
    creations: await creationsOf(nodes, ROOT, { ...origin, folder: dirname(resolve(path)), placeOf }),
    settings,
  };
}

/** A style wins over what a scene file says, but for opacity, which it multiplies. */
function styled(creation: Creation, { opacity, ...style }: NodeState): Creation {
  const { content, parent, state } = creation;
  const fitting = Object.entries(style).filter(([key]) => hasUseFor(content.kind, key));
  const faded = parent === ROOT && opacity !== undefined ? opacity * (state.opacity ?? 1) : undefined;
  return { ...creation, state: changed(state, { ...Object.fromEntries(fitting), opacity: faded }) };
}

/** Where several scene files set the same thing, the first wins. */
export async function openInputs(paths: readonly string[], style: NodeStyle, origin: Origin): Promise<Opened> {
  const state = checked(styleSchema, style);
  const opened: Opened[] = [];
  for (const path of paths) opened.push(await openInput(path, origin));
  const creations = opened.flatMap((input) => input.creations);
  // A result is often shown with geometry that has no arrays. If no file can have one, reading them says so.
  const takesArray = ({ content }: Creation) => filesOf(content).some(mayHoldArrays);
  const forOthers = creations.some(takesArray) ? { ...state, array: undefined } : state;
  return {
    creations: creations.map((creation) => styled(creation, takesArray(creation) ? state : forOthers)),
    settings: Object.assign({}, ...opened.map(({ settings }) => settings).reverse()),
  };
}
