// The WebSocket to the server, which is opened again whenever it closes.
import { signal } from '@preact/signals';
import { HEARTBEAT_MS } from '../../limits.ts';
import type {
  ServerEnvelope,
  ServerMessage,
  CallRequest,
  RemoteCalls,
  ClientMessage,
  CallMethod,
} from '../../protocol.ts';

const RETRY_MS = { first: 250, most: 4000 };

type Listener = (news: ServerMessage, picture?: Blob) => void;
type Answer<T extends CallMethod> = { gets: RemoteCalls[T]['gets']; picture?: Blob };

/** `expired` means that another run of the server, with another token, has taken the address. */
export const connection = signal<'connecting' | 'open' | 'lost' | 'expired'>('connecting');

const listeners: Listener[] = [];
const waiting = new Map<number, { resolve: (answer: unknown) => void; reject: (error: Error) => void }>();
let socket: WebSocket | undefined;
let retryMs = RETRY_MS.first;
let lastQuestion = 0;

export const listen = (listener: Listener): void => void listeners.push(listener);

export function send(request: ClientMessage): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

export function call<T extends CallMethod>(topic: T, asks: RemoteCalls[T]['asks']): Promise<Answer<T>> {
  if (connection.peek() !== 'open') return Promise.reject(new Error('The server cannot be reached.'));
  const id = ++lastQuestion;
  send({ type: 'question', id, topic, asks } as CallRequest);
  return new Promise<unknown>((resolve, reject) => waiting.set(id, { resolve, reject })) as Promise<Answer<T>>;
}

function deliver(news: ServerMessage, picture?: Blob): void {
  for (const listener of listeners) listener(news, picture);
  if (news.type === 'snapshot') {
    connection.value = 'open';
    retryMs = RETRY_MS.first;
  }
  if (news.type === 'answer') {
    if (news.error === undefined) waiting.get(news.id)?.resolve({ gets: news.gets, picture });
    else waiting.get(news.id)?.reject(new Error(news.error));
    waiting.delete(news.id);
  }
}

async function reconnect(): Promise<void> {
  connection.value = 'lost';
  for (const { reject } of waiting.values()) reject(new Error('The connection was lost.'));
  waiting.clear();
  // A WebSocket is never told why it was refused.
  const response = await fetch(location.href, { method: 'HEAD' }).catch(() => undefined);
  if (response?.status === 401) connection.value = 'expired';
  else setTimeout(connect, retryMs);
  retryMs = Math.min(2 * retryMs, RETRY_MS.most);
}

export function connect(): void {
  socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}${location.pathname}${location.search}`);
  socket.binaryType = 'arraybuffer';
  let last: ServerEnvelope;
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    if (typeof data !== 'string') return deliver(last, new Blob([data]));
    last = JSON.parse(data);
    if (!last.attached) deliver(last);
  };
  socket.onclose = reconnect;
}

// The server's pings can wait long behind a large picture on a slow link.
setInterval(() => send({ type: 'alive' }), HEARTBEAT_MS);
