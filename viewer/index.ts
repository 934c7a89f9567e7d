// The viewer's server: one cluster and one scene, shared by every browser that has the address.
import type { WebSocket } from 'ws';
import { COLORMAPS, COMPOSITINGS, DEFAULT_BACKGROUND, TRANSPARENCIES } from '../library/index.ts';
import type { Cluster, SortlastEvent } from '../library/index.ts';
import type { ViewerContext } from './calls.ts';
import { startHttpServer, type ViewerServer } from './http-server.ts';
import { BrowserConnection } from './connection.ts';
import type { ClusterMessage, ServerMessage } from './protocol.ts';
import { EditSession } from './edit-session.ts';
import { ViewerClient } from './client.ts';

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

function describeCluster(cluster: Cluster): ClusterMessage {
  const { transparency, compositing, layout, layouts } = cluster.setup;
  return {
    type: 'cluster',
    workers: cluster.stats().workers.map(({ number, name, state, restarts, host, pid, adapter }) => {
      return { number, name, state, restarts, host, pid, adapter };
    }),
    choice: { transparency, compositing, layout },
    choices: { transparency: TRANSPARENCIES, compositing: COMPOSITINGS, layout: layouts },
  };
}

/** Serves a cluster until `close` is called, which leaves the cluster running. */
export async function startViewer(cluster: Cluster, options: ViewerOptions = {}): Promise<ViewerServer> {
  const { address = '127.0.0.1', port = 0, title = 'scene', saveFolder = '.' } = options;
  const session = new EditSession(cluster.scene);
  const clients = new Set<ViewerClient>();
  const broadcast = (message: ServerMessage): void => clients.forEach(({ connection }) => connection.send(message));
  const redraw = (): void => clients.forEach((client) => client.redraw());
  const onReconfigured = (): void => {
    broadcast(describeCluster(cluster));
    redraw();
  };
  const context: ViewerContext = { cluster, title, saveFolder, onReconfigured };

  const onConnection = (socket: WebSocket): void => {
    const connection = new BrowserConnection(socket);
    connection.send({ type: 'welcome', title, colormaps: COLORMAPS, background: DEFAULT_BACKGROUND });
    connection.send(describeCluster(cluster));
    const client = new ViewerClient(connection, context, session);
    clients.add(client);
    connection.listen({
      onMessage: (message) => client.handle(message),
      onClose: () => {
        clients.delete(client);
        client.leave();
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

  const server = await startHttpServer(address, port, onConnection, options.embeddable);
  const unsubscribe = cluster.subscribe(onEvent);
  return {
    url: server.url,
    close() {
      unsubscribe();
      return server.close();
    },
  };
}
