// Keeps outputs from replacing the files that a scene is made of.
import { stat } from 'node:fs/promises';
import { InputError } from '../common/errors.ts';
import { isOwnPicture } from '../image/label.ts';
import type { SceneGraph } from '../scene/graph/index.ts';
import { shownSources, stepCountOf, type AssetSource } from '../scene/graph/sources.ts';
import type { SceneLoader } from '../scene/loading/loader.ts';

/** Stats, traces, reports, diagrams and videos. No format keeps its textures, materials or samples in such files. */
const REPORT_NAME = /\.(jsonc?|html|csv|svg|dot|gv|mp4|webm)$/i;
const PICTURE_NAME = /\.(png|jpe?g|webp|tiff?)$/i;
/** The formats whose side files may be pictures. */
const TEXTURED_NAME = /\.(obj|ply|gltf|glb)$/i;

function unreadSteps(graph: SceneGraph, loader: SceneLoader): AssetSource[] {
  const nodes = [...graph.nodes.values()];
  const steps = Array.from({ length: stepCountOf(graph) }, (_, step) => step);
  return steps
    .flatMap((step) => nodes.flatMap((node) => shownSources(node, step)))
    .filter((source) => !loader.hasRead(source));
}

/**
 * Throws if writing `path` would replace an input or a side file. A time step's side files are known only once it has
 * been read, so the unread steps are read first, unless the file is plainly the output of an earlier run.
 */
export async function checkOutput(
  graph: SceneGraph,
  loader: SceneLoader,
  path: string,
  signal?: AbortSignal,
): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (!existing?.isFile()) return;
  const refuseIfKnown = async (): Promise<void> => {
    signal?.throwIfAborted();
    if (await loader.inputFiles.includes(path))
      throw new InputError(`${path}: this run already reads that file, so it is not replaced; choose another name`);
  };
  await refuseIfKnown();
  if (stepCountOf(graph) === 1 || existing.size === 0 || REPORT_NAME.test(path) || (await isOwnPicture(path))) return;
  const mayUseIt = (source: AssetSource): boolean => !PICTURE_NAME.test(path) || TEXTURED_NAME.test(source.path);
  for (const source of unreadSteps(graph, loader).filter(mayUseIt)) {
    // A step that cannot be read is reported by the frame that shows it.
    await loader.withAssets([source], () => {}, { signal }).catch(() => {});
    await refuseIfKnown();
  }
}
