// CURVE alone admits anyone who knows the server's public key. A gate answers ZeroMQ's question, "may this one in?".
import { timingSafeEqual } from 'node:crypto';
import { Context, Router } from 'zeromq';
import { SOCKET_OPTIONS } from './sockets.ts';

/** A launched worker's key comes by its standard output, and may arrive after the worker has knocked. */
const PATIENCE_MS = 10_000;
const WAITING_MAX = 4096;
const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';

interface Knock {
  mechanism: string;
  credential: Buffer;
  answer(status: '200' | '400'): void;
}

/** ZeroMQ makes keys as Z85 text, and shows them to a gate as bytes. */
function bytesOfKey(key: string): Buffer {
  const bytes = Buffer.alloc(32);
  for (let word = 0; word < 8; word++) {
    const digits = key.slice(word * 5, word * 5 + 5).split('');
    bytes.writeUInt32BE(digits.reduce((sum, digit) => sum * 85 + Z85.indexOf(digit), 0) >>> 0, word * 4);
  }
  return bytes;
}

export class ZapAuthenticator {
  /** A context has one gate, and a program may run several clusters. */
  readonly #context = new Context({ blocky: false });
  readonly #socket = new Router({ ...SOCKET_OPTIONS, context: this.#context });
  readonly #admitted: Pick<Knock, 'mechanism' | 'credential'>[] = [];
  readonly #waiting = new Set<Knock>();

  static async open(): Promise<ZapAuthenticator> {
    const gate = new ZapAuthenticator();
    await gate.#socket.bind('inproc://zeromq.zap.01');
    void gate.#serve();
    return gate;
  }

  /** The options of a socket behind this gate: encrypted if it has a key, and otherwise asking for a password. */
  serverOptions(secretKey?: string) {
    const mechanism = secretKey ? { curveServer: true, curveSecretKey: secretKey } : { plainServer: true };
    return { context: this.#context, zapDomain: 'sortlast', zapEnforceDomain: true, ...mechanism };
  }

  allowKey(publicKey: string): void {
    this.#admitted.push({ mechanism: 'CURVE', credential: bytesOfKey(publicKey) });
    for (const knock of this.#waiting) if (this.#knows(knock)) knock.answer('200');
  }

  allowPassword(password: string): void {
    this.#admitted.push({ mechanism: 'PLAIN', credential: Buffer.from(password) });
  }

  close(): void {
    for (const knock of this.#waiting) knock.answer('400');
    this.#socket.close();
  }

  #knows(knock: Knock): boolean {
    return this.#admitted.some(
      ({ mechanism, credential }) =>
        mechanism === knock.mechanism &&
        credential.length === knock.credential.length &&
        timingSafeEqual(credential, knock.credential),
    );
  }

  async #serve(): Promise<void> {
    for await (const [asker, , version, requestId, , , , mechanism, ...credentials] of this.#socket) {
      const timer = setTimeout(() => knock.answer('400'), PATIENCE_MS).unref();
      const knock: Knock = {
        mechanism: mechanism.toString(),
        credential: credentials.at(-1) ?? Buffer.alloc(0),
        answer: (status) => {
          clearTimeout(timer);
          this.#waiting.delete(knock);
          if (!this.#socket.closed) void this.#socket.send([asker, '', version, requestId, status, '', '', '']);
        },
      };
      if (this.#knows(knock)) knock.answer('200');
      else if (this.#waiting.size >= WAITING_MAX) knock.answer('400');
      else this.#waiting.add(knock);
    }
  }
}
