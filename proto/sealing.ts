// Seals tiles and pages between hosts with AES-256-GCM, which costs a fraction of what CURVE does.
//
// A receiver has a random secret, which its senders learn over the CURVE control links. A sender picks a random id for
// each link that it opens, and HKDF derives the link's key from the secret and that id. So each direction of each link
// has a fresh key. The nonce counts the link's messages from 0, and the receiver accepts only the next one.
//
// A sealed message is a header, and then the ciphertext of each part. The header has these bytes:
//    0  a zero, with which no encoded `Message` begins
//    1  the sender's number, 4 bytes
//    5  the link's id, 16 bytes
//   21  the nonce, 12 bytes, of which the last 6 are the count
//   33  the tag, 16 bytes, which also covers the fields above and the length of each part
import { hkdfSync, randomBytes } from 'node:crypto';
import { runCipher } from './cipher.ts';
import { PARTS_MAX } from './message.ts';

const [SENDER_AT, ID_AT, NONCE_AT, COUNT_AT, TAG_AT, HEADER_BYTES] = [1, 5, 21, 27, 33, 49];
const COUNT_BYTES = TAG_AT - COUNT_AT;

export const makeLinkSecret = (): string => randomBytes(32).toString('base64');

const deriveKey = (secret: string, linkId: Uint8Array): Uint8Array =>
  new Uint8Array(hkdfSync('sha256', secret, linkId, 'sortlast link', 32));

/** The fields are copied, since a small Buffer is a view of a shared pool, and all of that would cross to the thread. */
function cipherFields(header: Buffer, parts: readonly Uint8Array[]) {
  const associatedData = new Uint8Array(TAG_AT + 4 * parts.length);
  associatedData.set(header.subarray(0, TAG_AT));
  const lengths = new DataView(associatedData.buffer, TAG_AT);
  parts.forEach(({ length }, index) => lengths.setUint32(4 * index, length));
  return { nonce: associatedData.subarray(NONCE_AT, TAG_AT), associatedData, inputs: parts };
}

/** Who a sealed message claims to be from, which only opening it confirms. Returns nothing for any other message. */
export function claimedSender([header]: readonly Buffer[]): number | undefined {
  return header?.length === HEADER_BYTES && header[0] === 0 ? header.readUInt32BE(SENDER_AT) : undefined;
}

/** The sending end of one link. */
export class LinkSealer {
  readonly #header = Buffer.alloc(HEADER_BYTES);
  readonly #key: Uint8Array;
  #count = 0;

  constructor(secret: string, sender: number) {
    const linkId = randomBytes(NONCE_AT - ID_AT);
    this.#header.writeUInt32BE(sender, SENDER_AT);
    this.#header.set(linkId, ID_AT);
    this.#key = deriveKey(secret, linkId);
  }

  /** Calls back later, in the order of the calls. */
  seal(parts: readonly Uint8Array[], onSealed: (sealed: Uint8Array[]) => void): void {
    const header = Buffer.from(this.#header);
    header.writeUIntBE(this.#count++, COUNT_AT, COUNT_BYTES);
    runCipher({ key: this.#key, ...cipherFields(header, parts) }, ({ outputs = [], tag }) => {
      header.set(tag, TAG_AT);
      onSealed([header, ...outputs]);
    });
  }
}

/** The receiving end of all links that were given one secret. */
export class LinkOpener {
  readonly #secret: string;
  /** By id. A link is never forgotten, or all of it could be replayed. */
  readonly #links = new Map<string, { key: Uint8Array; nextCount: number }>();

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** Calls back with the parts, in the order of the calls; with nothing for a forged, replayed or reordered message. */
  open(sealed: readonly Buffer[], onOpened: (parts?: Uint8Array[]) => void): void {
    const [header, ...parts] = sealed;
    if (claimedSender(sealed) === undefined || parts.length === 0 || parts.length > PARTS_MAX + 1) return onOpened();
    const id = header.toString('hex', ID_AT, NONCE_AT);
    const key = this.#links.get(id)?.key ?? deriveKey(this.#secret, header.subarray(ID_AT, NONCE_AT));
    const tag = Uint8Array.from(header.subarray(TAG_AT));
    runCipher({ key, tag, ...cipherFields(header, parts) }, ({ outputs }) => {
      const count = header.readUIntBE(COUNT_AT, COUNT_BYTES);
      if (!outputs || count !== (this.#links.get(id)?.nextCount ?? 0)) return onOpened();
      this.#links.set(id, { key, nextCount: count + 1 });
      onOpened(outputs);
    });
  }
}
