// The server's answer to each question that a browser can ask.
import type { Choice, Cluster } from '../library/index.ts';
import type { CallRequest, RemoteCalls, CallMethod } from './protocol.ts';
import { saveScene } from './save.ts';

export interface ViewerContext {
  cluster: Cluster;
  /** What the page and the saved files are named after. */
  title: string;
  saveFolder: string;
  /** Tells every browser of another strategy or layout. */
  onReconfigured(): void;
}

interface Answer {
  gets?: RemoteCalls[CallMethod]['gets'];
  picture?: Buffer;
}

export async function handleCall(
  host: ViewerContext,
  { topic, asks }: CallRequest,
  signal: AbortSignal,
): Promise<Answer> {
  const { cluster } = host;
  switch (topic) {
    case 'aim': {
      const camera = await cluster.scene.camera({ size: asks.size, view: asks.side, camera: asks.camera });
      const bounds = await cluster.scene.bounds();
      return { gets: { camera, bounds: Number.isFinite(bounds.min[0]) ? bounds : undefined } };
    }
    case 'inspect': {
      const { triangles, lines, points, color, scalar, volume } = await cluster.scene.inspect(asks.node);
      return { gets: { counts: { triangles, lines, points }, color, mapped: scalar !== undefined, volume } };
    }
    case 'pick':
      return { gets: await cluster.pick(asks.pixel, { ...asks.viewpoint, signal }) };
    case 'arrange':
      // The library checks the names.
      cluster.reconfigure(asks as Choice);
      host.onReconfigured();
      return {};
    case 'picture':
      return { picture: await (await cluster.render({ ...asks.viewpoint, samples: asks.samples, signal })).encode() };
    case 'save':
      return { gets: await saveScene(cluster.scene, asks, host.saveFolder, host.title) };
  }
}
