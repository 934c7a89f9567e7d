// The server's side of each remote call that a browser can make.
import { InputError } from '../common/errors.ts';
import type { Choice, Cluster, Scene } from '../library/index.ts';
import { withoutUpHint } from './navigation.ts';
import type { CallRequest, RemoteCalls, CallMethod } from './protocol.ts';
import { saveScene } from './save.ts';

export interface ViewerContext {
  cluster: Cluster;
  /** What the page and the saved files are named after. */
  title: string;
  saveFolder: string;
  /** The scene's version when it was opened or last saved. */
  savedVersion: number;
  /** Counts the changes of the strategy, the layout and the workers. */
  revision: number;
  /** Tells every browser that the strategy or the layout has changed. */
  onReconfigured(): void;
}

interface Reply {
  result?: RemoteCalls[CallMethod]['result'];
  picture?: Buffer;
}

/** Hidden and sliced volumes count, since anyone may show them again. */
async function hasVolume(scene: Scene): Promise<boolean> {
  const nodes = scene.graph.subtree();
  if (nodes.some(({ content }) => content.kind === 'volume')) return true;
  const sequences = nodes.filter(({ content }) => content.kind === 'sequence');
  return (await Promise.all(sequences.map(({ id }) => scene.inspect(id)))).some(({ volume }) => volume);
}

async function fitScene(
  cluster: Cluster,
  { size, side, camera: wanted }: RemoteCalls['fitScene']['params'],
): Promise<RemoteCalls['fitScene']['result']> {
  const camera = await cluster.camera({ size, view: side, camera: wanted, ignorePath: true });
  // A view from the top or the bottom has an `up` of its own.
  const isFramed = side ?? !cluster.scene.graph.settings.camera?.position;
  const { up } = isFramed ? await cluster.camera({ size, view: 'front', camera: wanted, ignorePath: true }) : camera;
  const bounds = await cluster.scene.bounds();
  return { camera, sceneUp: withoutUpHint(up), bounds: Number.isFinite(bounds.min[0]) ? bounds : undefined };
}

export async function handleCall(
  context: ViewerContext,
  { method, params }: CallRequest,
  signal: AbortSignal,
): Promise<Reply> {
  const { cluster } = context;
  switch (method) {
    case 'fitScene':
      return { result: await fitScene(cluster, params) };
    case 'inspect': {
      const { triangles, lines, points, scalar, ...info } = await cluster.scene.inspect(params.node);
      return { result: { ...info, counts: { triangles, lines, points }, mapped: scalar } };
    }
    case 'pick':
      return { result: await cluster.pick(params.pixel, { ...params.viewpoint, signal }) };
    case 'reconfigure':
      if (params.transparency === 'layered' && (await hasVolume(cluster.scene)))
        throw new InputError('The layered strategy draws surfaces only, and this scene has a volume.');
      // The library checks the names.
      cluster.reconfigure(params as Choice);
      context.onReconfigured();
      return {};
    case 'picture': {
      const frame = await cluster.render({
        ...params.viewpoint,
        samples: params.samples,
        fullResolution: true,
        signal,
      });
      return { picture: await frame.encode() };
    }
    case 'save': {
      const { version } = cluster.scene.graph;
      const result = await saveScene(cluster.scene, params, context.saveFolder, context.title);
      context.savedVersion = version;
      return { result };
    }
  }
}
