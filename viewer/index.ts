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
}

function describeCluster(cluster: Cluster): ClusterMessage {
  const { transparency, compositing, layout, layouts } = cluster.setup;
  return {
    type: 'cluster',
    workers: cluster.stats().workers.map(({ number, name, state, restarts, host, pid, adapter }) => {
      return { number, name, state, restarts, host, pid, adapter };
    }),
    arrangement: { transparency, compositing, layout },
    choices: { transparency: TRANSPARENCIES, compositing: COMPOSITINGS, layout: layouts },
  };
}

/** Serves a cluster until `close` is called, which leaves the cluster running. */
export async function startViewer(cluster: Cluster, options: ViewerOptions = {}): Promise<ViewerServer> {
  const { address = '127.0.0.1', port = 0, title = 'scene', saveFolder = '.' } = options;
  const room = new EditSession(cluster.scene);
  const visitors = new Set<ViewerClient>();
  const broadcast = (news: ServerMessage): void => visitors.forEach(({ connection: line }) => line.send(news));
  const redraw = (): void => visitors.forEach((visitor) => visitor.redraw());
  const rearranged = (): void => {
    broadcast(describeCluster(cluster));
    redraw();
  };
  const host: ViewerContext = { cluster, title, saveFolder, onReconfigured: rearranged };

  const admit = (socket: WebSocket): void => {
    const line = new BrowserConnection(socket);
    line.send({ type: 'welcome', title, colormaps: COLORMAPS, background: DEFAULT_BACKGROUND });
    line.send(describeCluster(cluster));
    const visitor = new ViewerClient(line, host, room);
    visitors.add(visitor);
    line.listen({
      request: (request) => visitor.handle(request),
      closed: () => {
        visitors.delete(visitor);
        visitor.leave();
      },
    });
  };

  const onEvent = (event: SortlastEvent): void => {
    if (event.kind === 'progress') return;
    if (event.kind === 'change') {
      room.publish(event.operations);
      return redraw();
    }
    if (event.kind !== 'joined' || event.again) broadcast({ type: 'event', kind: event.kind, message: event.message });
    if (event.kind !== 'warning') rearranged();
  };

  const gate = await startHttpServer(address, port, admit);
  const unsubscribe = cluster.subscribe(onEvent);
  return {
    url: gate.url,
    close() {
      unsubscribe();
      return gate.close();
    },
  };
}
