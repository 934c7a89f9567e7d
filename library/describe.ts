import { summarizeClouds } from '../formats/index.ts';
import { describeClouds, describeContents, type Description } from '../scene/graph/contents.ts';
import { Scene, type SceneOptions } from './scene.ts';

export type { Description, VolumeDescription } from '../scene/graph/contents.ts';

export interface DescribeOptions extends SceneOptions {
  /** The point or cell array to report the range of. */
  array?: string;
  signal?: AbortSignal;
}

/**
 * Says what files hold together. It needs no GPU. Unless their headers say it all, it reads them as `launch` would,
 * into the same cache.
 */
export async function describe(
  inputs: string | readonly string[],
  options: DescribeOptions = {},
): Promise<Description> {
  options.signal?.throwIfAborted();
  const clouds = options.array === undefined ? await summarizeClouds([inputs].flat()) : undefined;
  if (clouds?.length) return describeClouds(clouds);
  const scene = new Scene(options);
  try {
    await scene.open(inputs, { array: options.array }, options.signal);
    const { graph, loader } = scene;
    return await loader.withScene(graph, 0, (loaded) => describeContents(loaded, loader.store), { scan: false });
  } finally {
    await scene.close();
  }
}
