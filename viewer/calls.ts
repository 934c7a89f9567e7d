// The server's side of each remote call that a browser can make.
import { InputError } from '../common/errors.ts';
import { isEmptyBox, scale, type Box, type Vec3 } from '../common/geometry.ts';
import type { Camera, Choice, Cluster, Scene } from '../library/index.ts';
import { LISTED_PARTS_MAX } from './limits.ts';
import { facesSameWay, forwardAxis, withoutUpHint, withUpHint } from './navigation.ts';
import { takeParts } from './part-edits.ts';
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

type FitParams = RemoteCalls['fitScene']['params'];

/** The up axis of the scene's files, if a camera sees them just as the view from the top does. */
async function findUpBelow(cluster: Cluster, camera: Camera): Promise<Vec3 | undefined> {
  const top = await cluster.camera({ view: 'top', ignore: ['camera', 'keyframes'] });
  return facesSameWay(camera, top) ? scale(forwardAxis(top), -1) : undefined;
}

/** A view from the top or the bottom has an `up` of its own, and a scene file may hold such a view as its camera. */
async function findSceneUp(cluster: Cluster, camera: Camera, { size, side, camera: wanted }: FitParams): Promise<Vec3> {
  const isFramed = side ?? !cluster.scene.graph.settings.camera?.position;
  if (isFramed) return (await cluster.camera({ size, view: 'front', camera: wanted, ignore: ['keyframes'] })).up;
  return (await findUpBelow(cluster, camera)) ?? camera.up;
}

async function measureScene({ scene }: Cluster): Promise<Box | undefined> {
  const bounds = await scene.bounds();
  return isEmptyBox(bounds) ? undefined : bounds;
}

async function fitScene(cluster: Cluster, params: FitParams): Promise<RemoteCalls['fitScene']['result']> {
  const { size, side, camera: wanted } = params;
  const camera = await cluster.camera({ size, view: side, camera: wanted, ignore: ['keyframes'] });
  const sceneUp = withoutUpHint(await findSceneUp(cluster, camera, params));
  return { camera, sceneUp, bounds: await measureScene(cluster) };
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
    case 'bounds':
      return { result: await measureScene(cluster) };
    case 'inspect': {
      const { triangles, lines, points, scalar, ...info } = await cluster.scene.inspect(params.node, params.change);
      const partTree = takeParts(info.partTree, LISTED_PARTS_MAX);
      return { result: { ...info, partTree, counts: { triangles, lines, points }, mapped: scalar } };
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
      // With another up axis than that of the files, a side view can be the same camera as their view from the top.
      const mistaken = await findUpBelow(cluster, params.camera);
      const camera = mistaken ? withUpHint(params.camera, params.camera.up, mistaken) : params.camera;
      const result = await saveScene(cluster.scene, { ...params, camera }, context.saveFolder, context.title);
      context.savedVersion = version;
      return { result };
    }
  }
}
