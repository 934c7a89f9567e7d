// The HTTP server. It serves the page and accepts WebSockets, both only to requests that carry the token.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import { WebSocketServer, type WebSocket } from 'ws';
import { InputError, messageOf } from '../common/errors.ts';
import { loadPage, type HtmlPage } from './html.ts';
import { BROWSERS_MAX, MESSAGE_BYTES_MAX } from './limits.ts';

export interface HttpServer {
  /** The address for a browser, with the token. */
  url: string;
  close(): Promise<void>;
}

export interface HttpHandlers {
  /** Called with each WebSocket that is accepted, and the name of the wall's display if it is one's. */
  onConnection: (socket: WebSocket, display?: string) => void;
  countDisplays: () => number;
}

/** How long browsers get to take their last messages. */
const CLOSE_MS = 1000;
const GOING_AWAY = 1001;

const REFUSALS = {
  401: 'Open the whole address that "sortlast serve" printed, token included.',
  403: 'Only the viewer’s own page may connect.',
  404: 'There is nothing here.',
  503: `The viewer serves at most ${BROWSERS_MAX} browsers.`,
};
type Refusal = keyof typeof REFUSALS;

// The token stays in the address and out of cookies, which a browser would also send to every other port of the host.
const PRIVATE_HEADERS = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();

function checkTokenAndPath(request: IncomingMessage, token: string): Refusal | undefined {
  const url = URL.parse(request.url ?? '', 'http://viewer');
  if (!timingSafeEqual(sha256(url?.searchParams.get('token') ?? ''), sha256(token))) return 401;
  return url?.pathname === '/' ? undefined : 404;
}

const findDisplay = ({ url = '' }: IncomingMessage): string | undefined =>
  URL.parse(url, 'http://viewer')?.searchParams.get('display') ?? undefined;

/** The origin is compared with the Host header, since a tunnel changes the port. Browsers always send an origin. */
function checkOrigin({ headers }: IncomingMessage): Refusal | undefined {
  return headers.origin === undefined || URL.parse(headers.origin)?.host === headers.host ? undefined : 403;
}

function respond(response: ServerResponse, page: HtmlPage, refusal: Refusal | undefined): void {
  response.writeHead(refusal ?? 200, {
    ...PRIVATE_HEADERS,
    'Content-Type': `text/${refusal ? 'plain' : 'html'}; charset=utf-8`,
    'Content-Security-Policy': page.securityPolicy,
  });
  response.end(refusal ? `${REFUSALS[refusal]}\n` : page.html);
}

function hostForUrl({ address }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return hostname();
  return isIPv6(address) ? `[${address}]` : address;
}

/** Port 0 is any free one. */
export async function startHttpServer(
  host: string,
  port: number,
  { onConnection, countDisplays }: HttpHandlers,
  embeddable = false,
): Promise<HttpServer> {
  const token = randomBytes(24).toString('base64url');
  const [mainPage, wallPage] = await Promise.all([loadPage('main', embeddable), loadPage('wall')]);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MESSAGE_BYTES_MAX });
  const server = createServer((request, response) =>
    respond(response, findDisplay(request) === undefined ? mainPage : wallPage, checkTokenAndPath(request, token)),
  );

  server.on('upgrade', (request, stream, head) => {
    const full = sockets.clients.size >= BROWSERS_MAX + countDisplays();
    const refusal = checkTokenAndPath(request, token) ?? checkOrigin(request) ?? (full ? 503 : undefined);
    if (!refusal)
      return sockets.handleUpgrade(request, stream, head, (socket) => onConnection(socket, findDisplay(request)));
    stream.on('error', () => stream.destroy());
    stream.end(`HTTP/1.1 ${refusal} ${STATUS_CODES[refusal]}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
  });

  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(`cannot listen on port ${port} of ${host}: ${messageOf(error)}`);
  }
  const address = server.address() as AddressInfo;
  return {
    url: `http://${hostForUrl(address)}:${address.port}/?token=${token}`,
    async close() {
      for (const socket of sockets.clients) socket.close(GOING_AWAY);
      const timer = setTimeout(() => sockets.clients.forEach((socket) => socket.terminate()), CLOSE_MS);
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
      clearTimeout(timer);
    },
  };
}
