import { describeContents, type Description } from '../scene/graph/contents.ts';
import { Scene, type SceneOptions } from './scene.ts';

export type { Description, VolumeDescription } from '../scene/graph/contents.ts';

export interface DescribeOptions extends SceneOptions {
  /** The point or cell array to report the range of. */
  array?: string;
  signal?: AbortSignal;
}

/** Reads files as `launch` would, into the same cache, and says what they hold together. It needs no GPU. */
export async function describe(
  inputs: string | readonly string[],
  options: DescribeOptions = {},
): Promise<Description> {
  const scene = new Scene(options);
  try {
    await scene.open(inputs, { array: options.array }, options.signal);
    const { graph, loader } = scene;
    return await loader.withScene(graph, 0, (loaded) => describeContents(loaded, loader.store), { scan: false });
  } finally {
    await scene.close();
  }
}
