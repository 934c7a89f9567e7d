import { stat } from 'node:fs/promises';
import { messageOf } from '../../common/errors.ts';
import { stampFile } from '../cache/identity.ts';
import { requiredSources, type LoadedScene } from '../graph/index.ts';

const describeFile = (path: string) =>
  stat(path).then((stats) => (stats.isDirectory() ? stampFile(path) : `${stats.size} ${stats.mtimeMs}`), messageOf);

/** An asset's id covers its side files. The ranges are in it because any step may change the colours of all frames. */
export async function fingerprintScene({ graph, assets }: LoadedScene, files: readonly string[]): Promise<string> {
  const ids = requiredSources(graph, 0).flatMap(({ key, transient }) => (transient ? [] : [assets.get(key)?.id]));
  const ranges = [...graph.nodes.values()].flatMap(({ state, resolved }) =>
    state.range || state.transfer ? [] : (resolved?.arrays.map(({ range }) => range) ?? []),
  );
  return [...ids, ...ranges, ...(await Promise.all(files.map(describeFile)))].join();
}
