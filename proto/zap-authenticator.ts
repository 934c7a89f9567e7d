// CURVE alone admits anyone who knows the server's public key. This handler of ZAP, ZeroMQ's authentication protocol,
// admits only the listed keys and passwords.
import { timingSafeEqual } from 'node:crypto';
import { Context, Router } from 'zeromq';
import { SOCKET_OPTIONS } from './sockets.ts';

/** A launched worker's key comes by its standard output, and may arrive after the worker has connected. */
const UNKNOWN_CLIENT_WAIT_MS = 10_000;
const WAITING_MAX = 4096;
const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

interface ZapRequest {
  mechanism: string;
  credential: Buffer;
  answer(status: '200' | '400'): void;
}

/** ZeroMQ makes keys as Z85 text, and shows them to a ZAP handler as bytes. */
function decodeZ85Key(key: string): Buffer {
  const bytes = Buffer.alloc(32);
  for (let word = 0; word < 8; word++) {
    const digits = key.slice(word * 5, word * 5 + 5).split('');
    bytes.writeUInt32BE(digits.reduce((sum, digit) => sum * 85 + Z85.indexOf(digit), 0) >>> 0, word * 4);
  }
  return bytes;
}

export class ZapAuthenticator {
  /** A context has one ZAP handler, and a program may run several clusters. */
  readonly #context = new Context({ blocky: false });
  readonly #socket = new Router({ ...SOCKET_OPTIONS, context: this.#context });
  readonly #allowed: Pick<ZapRequest, 'mechanism' | 'credential'>[] = [];
  readonly #waiting = new Set<ZapRequest>();

  static async open(): Promise<ZapAuthenticator> {
    const authenticator = new ZapAuthenticator();
    await authenticator.#socket.bind('inproc://zeromq.zap.01');
    void authenticator.#serve();
    return authenticator;
  }

  /** The options of a socket that this guards. With a key it uses CURVE, and otherwise it asks for a password. */
  serverOptions(secretKey?: string) {
    const mechanism = secretKey ? { curveServer: true, curveSecretKey: secretKey } : { plainServer: true };
    return { context: this.#context, zapDomain: 'sortlast', zapEnforceDomain: true, ...mechanism };
  }

  allowKey(publicKey: string): void {
    this.#allowed.push({ mechanism: 'CURVE', credential: decodeZ85Key(publicKey) });
    for (const request of this.#waiting) if (this.#isAllowed(request)) request.answer('200');
  }

  allowPassword(password: string): void {
    this.#allowed.push({ mechanism: 'PLAIN', credential: Buffer.from(password) });
  }

  close(): void {
    for (const request of this.#waiting) request.answer('400');
    this.#socket.close();
  }

  #isAllowed(request: ZapRequest): boolean {
    return this.#allowed.some(
      ({ mechanism, credential }) =>
        mechanism === request.mechanism &&
        credential.length === request.credential.length &&
        timingSafeEqual(credential, request.credential),
    );
  }

  async #serve(): Promise<void> {
    for await (const [routingId, , version, requestId, , , , mechanism, ...credentials] of this.#socket) {
      const timer = setTimeout(() => request.answer('400'), UNKNOWN_CLIENT_WAIT_MS).unref();
      const request: ZapRequest = {
        mechanism: mechanism.toString(),
        credential: credentials.at(-1) ?? Buffer.alloc(0),
        answer: (status) => {
          clearTimeout(timer);
          this.#waiting.delete(request);
          if (!this.#socket.closed) void this.#socket.send([routingId, '', version, requestId, status, '', '', '']);
        },
      };
      if (this.#isAllowed(request)) request.answer('200');
      else if (this.#waiting.size >= WAITING_MAX) request.answer('400');
      else this.#waiting.add(request);
    }
  }
}
