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
const SILENT_AFTER_MS = 2.5 * HEARTBEAT_MS;
/** A silent link is kept this long, since it may only be slow, and busy with one large picture. */
const GIVE_UP_AFTER_MS = 120_000;

type Listener = (message: ServerMessage, picture?: Blob) => unknown;
type Reply<T extends CallMethod> = { result: RemoteCalls[T]['result']; picture?: Blob };

/** `expired` means that another run of the server, with another token, has taken the address. */
export const connection = signal<'connecting' | 'open' | 'silent' | 'lost' | 'ended' | 'expired'>('connecting');
/** What the server said when it ended. */
export const lastWords = signal('');

const listeners: Listener[] = [];
const pendingCalls = new Map<number, { resolve: (reply: unknown) => void; reject: (error: Error) => void }>();
let socket: WebSocket | undefined;
let retryMs = RETRY_MS.first;
let lastCallId = 0;
let silenceTimer: ReturnType<typeof setTimeout> | undefined;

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

function watchForSilence(): void {
  clearTimeout(silenceTimer);
  silenceTimer = setTimeout(() => {
    if (connection.peek() !== 'lost') connection.value = 'silent';
    silenceTimer = setTimeout(() => socket?.close(), GIVE_UP_AFTER_MS);
  }, SILENT_AFTER_MS);
}

function deliver(message: ServerMessage, picture?: Blob): void {
  for (const listener of listeners) listener(message, picture);
  if (message.type === 'ended') {
    lastWords.value = message.message;
    connection.value = 'ended';
  } else if (connection.peek() === 'silent' || message.type === 'snapshot' || message.type === 'wallFrame') {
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
  clearTimeout(silenceTimer);
  for (const { reject } of pendingCalls.values()) reject(new Error('The connection was lost.'));
  pendingCalls.clear();
  if (connection.peek() === 'ended') return;
  connection.value = 'lost';
  // A WebSocket cannot see the HTTP status that refused it, so a plain request finds that out.
  const response = await fetch(location.href, { method: 'HEAD', signal: AbortSignal.timeout(SILENT_AFTER_MS) }).catch(
    () => undefined,
  );
  if (response?.status === 401) connection.value = 'expired';
  else setTimeout(connect, retryMs);
  retryMs = Math.min(2 * retryMs, RETRY_MS.max);
}

export function connect(): void {
  socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}${location.pathname}${location.search}`);
  socket.binaryType = 'arraybuffer';
  watchForSilence();
  let last: ServerEnvelope;
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
    watchForSilence();
    if (typeof data !== 'string') return deliver(last, new Blob([data]));
    last = JSON.parse(data);
    if (!last.attached) deliver(last);
  };
  socket.onclose = reconnect;
}

// The page sends heartbeats of its own, since on a slow link the server's pings may queue behind a large picture.
setInterval(() => send({ type: 'alive' }), HEARTBEAT_MS);
