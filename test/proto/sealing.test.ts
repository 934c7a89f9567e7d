import { expect } from 'chai';
import { claimedSender, LinkOpener, LinkSealer, makeLinkSecret } from '../../proto/sealing.ts';

const message = (text) => [Buffer.from(text), Buffer.alloc(0), Buffer.alloc(1000, text)];
const seal = (sealer, parts) =>
  new Promise((resolve) => sealer.seal(parts, (sealed) => resolve(sealed.map((part) => Buffer.from(part)))));
const open = (opener, sealed) =>
  new Promise((resolve) => opener.open(sealed, (parts) => resolve(parts?.map((part) => Buffer.from(part)))));

describe('a sealed link', () => {
  let [secret, opener, first, second] = [];

  beforeEach(async () => {
    secret = makeLinkSecret();
    opener = new LinkOpener(secret);
    const sealer = new LinkSealer(secret, 7);
    [first, second] = await Promise.all(['first', 'second'].map((text) => seal(sealer, message(text))));
  });

  it('carries messages in order, and shows only who sent them', async () => {
    expect(claimedSender(first)).to.equal(7);
    expect(Buffer.concat(first).includes('first')).to.equal(false);
    expect(await Promise.all([open(opener, first), open(opener, second)])).to.eql(['first', 'second'].map(message));
  });

  it('has a key of its own, and a new nonce for each message', async () => {
    const [one, other] = [new LinkSealer(secret, 7), new LinkSealer(secret, 7)];
    const sealed = await Promise.all([one, one, other].map((sealer) => seal(sealer, message('same'))));
    expect(new Set(sealed.map((parts) => parts[3].toString('hex'))).size).to.equal(3);
  });

  it('refuses a message with any byte changed, and then still takes the real one', async () => {
    const places = [...[...first[0].keys()].map((at) => [0, at]), [1, 0], [3, 999]];
    for (const [part, at] of places) {
      const forged = first.map((bytes) => Buffer.from(bytes));
      forged[part][at] ^= 1;
      expect(await open(opener, forged), `byte ${at} of part ${part}`).to.equal(undefined);
    }
    expect(await open(opener, first)).to.deep.equal(message('first'));
  });

  it('refuses a message whose parts were cut, dropped or divided differently', async () => {
    const [header, a, b, c] = first;
    const forgeries = [[header], [header, a, c], [header, b, a, c], [header, a, b, c.subarray(1)], [a, b, c]];
    for (const forged of forgeries) expect(await open(opener, forged)).to.equal(undefined);
  });

  it('refuses a message that was sealed for another receiver', async () => {
    expect(await open(new LinkOpener(makeLinkSecret()), first)).to.equal(undefined);
  });

  it('refuses a replayed message', async () => {
    const opened = await Promise.all([first, first, second, first, second].map((sealed) => open(opener, sealed)));
    expect(opened.map(Boolean)).to.deep.equal([true, false, true, false, false]);
  });

  it('refuses a message that overtook another', async () => {
    expect(await open(opener, second)).to.equal(undefined);
  });
});
