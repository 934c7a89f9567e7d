// `sortlast/viewer`, the viewer's server: one cluster and one scene, shared by every browser that has the address.
import type { WebSocket } from 'ws';
import { COLORMAPS, COMPOSITINGS, DEFAULT_BACKGROUND, TRANSPARENCIES } from '../library/index.ts';
import type { Cluster, SortlastEvent } from '../library/index.ts';
import type { ViewerContext } from './calls.ts';
import { startHttpServer } from './http-server.ts';
import { BrowserConnection } from './connection.ts';
import type { ClientMessage, ClusterMessage, ServerMessage } from './protocol.ts';
import { EditSession } from './edit-session.ts';
import { ViewerClient } from './client.ts';
import { rescueScene } from './save.ts';
import { Wall, type WallView } from './wall.ts';

export type { WallView };

export interface ViewerOptions {
  /** Default: loopback. */
  address?: string;
  /** Default: any free one. */
  port?: number;
  /** What the page and the saved files are named after. */
  title?: string;
  /** Where saved scenes go. Default: the current folder. */
  saveFolder?: string;
  /** Lets another page, such as a notebook, show it in a frame. That page must still know the token. */
  embeddable?: boolean;
}

export interface ViewerServer {
  /** The address for a browser, with the token. */
  url: string;
  /** With a config, the address for each display of its wall. */
  readonly displays: { name: string; url: string }[];
  /** Changes what the wall shows. Keys that are left out keep their values. */
  steer(view: WallView): void;
  /** Saves the scene as a new file if it has been edited since it was last saved, and gives the path. */
  saveEdits(): Promise<string | undefined>;
  /** Browsers show the message. The cluster keeps running. */
  close(message?: string): Promise<void>;
}

function describeCluster({ cluster, revision }: ViewerContext): ClusterMessage {
  const { transparency, compositing, layout, layouts, hasConfig, size, pictures } = cluster.setup;
  return {
    type: 'cluster',
    revision,
    wall: hasConfig ? { size, displays: pictures } : undefined,
    workers: cluster.stats().workers.map(({ number, name, state, restarts, host, pid, adapter }) => {
      return { number, name, state, restarts, host, pid, adapter };
    }),
    choice: { transparency, compositing, layout },
    choices: { transparency: TRANSPARENCIES, compositing: COMPOSITINGS, layout: layouts },
  };
}

/** Serves a cluster until `close` is called. */
export async function startViewer(cluster: Cluster, options: ViewerOptions = {}): Promise<ViewerServer> {
  const { address = '127.0.0.1', port = 0, title = 'scene', saveFolder = '.' } = options;
  const { scene } = cluster;
  const session = new EditSession(scene);
  const clients = new Set<ViewerClient>();
  const broadcast = (message: ServerMessage): void => clients.forEach(({ connection }) => connection.send(message));
  const wall = new Wall(cluster, (message) => broadcast({ type: 'event', kind: 'warning', message }));
  /** The browser whose camera the wall follows. */
  let steering: ViewerClient | undefined;

  const redraw = (): void => [...clients, wall].forEach((viewer) => viewer.redraw());
  const onReconfigured = (): void => {
    context.revision++;
    broadcast(describeCluster(context));
    redraw();
  };
  const context: ViewerContext = {
    cluster,
    title,
    saveFolder,
    savedVersion: scene.graph.version,
    revision: 0,
    onReconfigured,
  };

  const setSteering = (client?: ViewerClient): void => {
    steering = client;
    broadcast({ type: 'steering', peer: client?.peer });
  };

  const onMessage = (client: ViewerClient, message: ClientMessage): void => {
    client.handle(message);
    if (message.type === 'view') [...clients, wall].forEach((viewer) => viewer.giveWay());
    else if (message.type !== 'steer') return;
    else if (message.steers || steering === client) setSteering(message.steers ? client : undefined);
    const { camera, step } = client.view?.viewpoint ?? {};
    if (steering === client) wall.steer({ camera, step });
  };

  const onConnection = (socket: WebSocket, display?: string): void => {
    const connection = new BrowserConnection(socket);
    if (display !== undefined) return wall.connect(connection, display);
    connection.send({ type: 'welcome', title, colormaps: COLORMAPS, background: DEFAULT_BACKGROUND });
    connection.send(describeCluster(context));
    connection.send({ type: 'steering', peer: steering?.peer });
    const client = new ViewerClient(connection, context, session);
    clients.add(client);
    connection.listen({
      onMessage: (message) => onMessage(client, message),
      onClose: () => {
        clients.delete(client);
        client.leave();
        if (steering === client) setSteering(undefined);
      },
    });
  };

  const onEvent = (event: SortlastEvent): void => {
    if (event.kind === 'progress') return;
    if (event.kind === 'change') {
      session.publish(event.operations);
      return redraw();
    }
    if (event.kind !== 'joined' || event.again) broadcast({ type: 'event', kind: event.kind, message: event.message });
    if (event.kind !== 'warning') onReconfigured();
  };

  const server = await startHttpServer(
    address,
    port,
    { onConnection, countDisplays: () => wall.displays.length },
    options.embeddable,
  );
  const following = new AbortController();
  try {
    cluster.followStream(following.signal);
  } catch (error) {
    await server.close();
    throw error;
  }
  const unsubscribe = cluster.subscribe(onEvent);
  return {
    url: server.url,
    get displays() {
      return wall.displays.map((name) => ({ name, url: `${server.url}&display=${encodeURIComponent(name)}` }));
    },
    steer: (view) => wall.steer(view),
    saveEdits: async () =>
      scene.graph.version === context.savedVersion ? undefined : rescueScene(scene, saveFolder, title),
    close(message = 'The server was stopped.') {
      following.abort();
      unsubscribe();
      wall.close();
      broadcast({ type: 'ended', message });
      return server.close();
    },
  };
}
