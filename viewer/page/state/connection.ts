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

const RETRY_MS = { first: 250, max: 4000 };

type Listener = (message: ServerMessage, picture?: Blob) => void;
type Reply<T extends CallMethod> = { result: RemoteCalls[T]['result']; picture?: Blob };

/** `expired` means that another run of the server, with another token, has taken the address. */
export const connection = signal<'connecting' | 'open' | 'lost' | 'expired'>('connecting');

const listeners: Listener[] = [];
const pendingCalls = new Map<number, { resolve: (reply: unknown) => void; reject: (error: Error) => void }>();
let socket: WebSocket | undefined;
let retryMs = RETRY_MS.first;
let lastCallId = 0;

export const listen = (listener: Listener): void => void listeners.push(listener);

export function send(request: ClientMessage): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

export function call<T extends CallMethod>(method: T, params: RemoteCalls[T]['params']): Promise<Reply<T>> {
  if (connection.peek() !== 'open') return Promise.reject(new Error('The server cannot be reached.'));
  const id = ++lastCallId;
  send({ type: 'call', id, method, params } as CallRequest);
  return new Promise<unknown>((resolve, reject) => pendingCalls.set(id, { resolve, reject })) as Promise<Reply<T>>;
}

function deliver(message: ServerMessage, picture?: Blob): void {
  for (const listener of listeners) listener(message, picture);
  if (message.type === 'snapshot') {
    connection.value = 'open';
    retryMs = RETRY_MS.first;
  }
  if (message.type === 'reply') {
    if (message.error === undefined) pendingCalls.get(message.id)?.resolve({ result: message.result, picture });
    else pendingCalls.get(message.id)?.reject(new Error(message.error));
    pendingCalls.delete(message.id);
  }
}

async function reconnect(): Promise<void> {
  connection.value = 'lost';
  for (const { reject } of pendingCalls.values()) reject(new Error('The connection was lost.'));
  pendingCalls.clear();
  // A WebSocket cannot see the HTTP status that refused it, so a plain request finds that out.
  const response = await fetch(location.href, { method: 'HEAD' }).catch(() => undefined);
  if (response?.status === 401) connection.value = 'expired';
  else setTimeout(connect, retryMs);
  retryMs = Math.min(2 * retryMs, RETRY_MS.max);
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

// The page sends heartbeats of its own, since on a slow link the server's pings may queue behind a large picture.
setInterval(() => send({ type: 'alive' }), HEARTBEAT_MS);
