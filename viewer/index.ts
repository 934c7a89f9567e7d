// The viewer's server: one cluster and one scene, shared by every browser that has the address.
import type { WebSocket } from 'ws';
import { COLORMAPS, COMPOSITINGS, DEFAULT_BACKGROUND, TRANSPARENCIES } from '../library/index.ts';
import type { Cluster, SortlastEvent } from '../library/index.ts';
import type { Host } from './answers.ts';
import { openGate, type Gate } from './gate.ts';
import { Line } from './line.ts';
import type { ClusterNews, News } from './protocol.ts';
import { Room } from './room.ts';
import { Visitor } from './visitor.ts';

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

function describeCluster(cluster: Cluster): ClusterNews {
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
export async function startViewer(cluster: Cluster, options: ViewerOptions = {}): Promise<Gate> {
  const { address = '127.0.0.1', port = 0, title = 'scene', saveFolder = '.' } = options;
  const room = new Room(cluster.scene);
  const visitors = new Set<Visitor>();
  const broadcast = (news: News): void => visitors.forEach(({ line }) => line.send(news));
  const redraw = (): void => visitors.forEach((visitor) => visitor.redraw());
  const rearranged = (): void => {
    broadcast(describeCluster(cluster));
    redraw();
  };
  const host: Host = { cluster, title, saveFolder, rearranged };

  const admit = (socket: WebSocket): void => {
    const line = new Line(socket);
    line.send({ type: 'welcome', title, colormaps: COLORMAPS, background: DEFAULT_BACKGROUND });
    line.send(describeCluster(cluster));
    const visitor = new Visitor(line, host, room);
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

  const gate = await openGate(address, port, admit);
  const unsubscribe = cluster.subscribe(onEvent);
  return {
    url: gate.url,
    close() {
      unsubscribe();
      return gate.close();
    },
  };
}
