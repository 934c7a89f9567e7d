// The server's side of each remote call that a browser can make.
import type { Choice, Cluster } from '../library/index.ts';
import type { CallRequest, RemoteCalls, CallMethod } from './protocol.ts';
import { saveScene } from './save.ts';

export interface ViewerContext {
  cluster: Cluster;
  /** What the page and the saved files are named after. */
  title: string;
  saveFolder: string;
  /** Tells every browser that the strategy or the layout has changed. */
  onReconfigured(): void;
}

interface Reply {
  result?: RemoteCalls[CallMethod]['result'];
  picture?: Buffer;
}

export async function handleCall(
  context: ViewerContext,
  { method, params }: CallRequest,
  signal: AbortSignal,
): Promise<Reply> {
  const { cluster } = context;
  switch (method) {
    case 'frameScene': {
      const camera = await cluster.camera({ size: params.size, view: params.side, camera: params.camera });
      const bounds = await cluster.scene.bounds();
      return { result: { camera, bounds: Number.isFinite(bounds.min[0]) ? bounds : undefined } };
    }
    case 'inspect': {
      const { triangles, lines, points, color, scalar, volume, arrays, grid } = await cluster.scene.inspect(
        params.node,
      );
      return {
        result: { counts: { triangles, lines, points }, color, mapped: scalar !== undefined, volume, arrays, grid },
      };
    }
    case 'pick':
      return { result: await cluster.pick(params.pixel, { ...params.viewpoint, signal }) };
    case 'reconfigure':
      // The library checks the names.
      cluster.reconfigure(params as Choice);
      context.onReconfigured();
      return {};
    case 'picture':
      return {
        picture: await (await cluster.render({ ...params.viewpoint, samples: params.samples, signal })).encode(),
      };
    case 'save':
      return { result: await saveScene(cluster.scene, params, context.saveFolder, context.title) };
  }
}
