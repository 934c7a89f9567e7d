// A worker's fetching and serving of blobs, with messages delivered by hand.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { expect } from 'chai';
import { FETCHES_IN_FLIGHT_MAX, ProtocolError } from '../../proto/message.ts';
import { BlobExchange } from '../../worker/blob-exchange.ts';

const BYTES = Uint8Array.of(1, 2, 3);
const BLOB = { file: 'assets/a/blobs', offset: 0, bytes: 3, checksum: crc32(BYTES) };
const ROUTE = { route: 7, worker: 2, inbox: { ipc: '', tcp: 'tcp://127.0.0.1:1' } };

describe('the exchange of blobs', () => {
  let exchange, toCoordinator, toPeer;

  beforeEach(() => {
    [toCoordinator, toPeer] = [[], []];
    const peers = { setInbox() {}, senderTo: () => (message) => toPeer.push(message) };
    exchange = new BlobExchange((message) => toCoordinator.push(message), peers, { read: async () => BYTES });
  });

  async function answerLocate(hasFailed) {
    await nextTurn();
    const { locate } = toCoordinator.shift();
    expect(locate.hasFailed).to.equal(hasFailed);
    exchange.onLocated({ id: locate.id, route: ROUTE.route });
    await nextTurn();
  }

  it('asks once who holds an entry, and then only that worker, for a few blobs at a time', async () => {
    exchange.onRoute(ROUTE);
    const [first] = Array.from({ length: FETCHES_IN_FLIGHT_MAX + 1 }, () => exchange.read(BLOB));
    await answerLocate(false);
    expect([toCoordinator.length, toPeer.length]).to.deep.equal([0, FETCHES_IN_FLIGHT_MAX]);
    exchange.onPeerAnswer({ id: toPeer[0].fetch.id, route: ROUTE.route }, [BYTES]);
    expect([await first, toPeer.length]).to.deep.equal([BYTES, FETCHES_IN_FLIGHT_MAX + 1]);
  });

  it('turns to the coordinator after a broken link and then wrong bytes', async () => {
    exchange.onRoute(ROUTE);
    const reading = exchange.read(BLOB);
    await answerLocate(false);
    exchange.retryRequests(ROUTE.worker);
    await answerLocate(true);
    exchange.onPeerAnswer({ id: toPeer[1].fetch.id, route: ROUTE.route }, [Uint8Array.of(1, 2, 4)]);
    await nextTurn();
    exchange.onCoordinatorAnswer({ id: toCoordinator[0].fetch.id }, [BYTES]);
    expect(await reading).to.equal(BYTES);
  });

  it('serves another worker only once the coordinator has opened their route, and not without limit', async () => {
    const request = { id: 1, route: ROUTE.route, blob: BLOB };
    exchange.onPeerRequest(request);
    await nextTurn();
    expect(toPeer).to.deep.equal([]);
    exchange.onRoute(ROUTE);
    await nextTurn();
    expect(toPeer).to.deep.equal([{ blob: { id: 1, route: ROUTE.route } }]);
    for (let count = 0; count < FETCHES_IN_FLIGHT_MAX; count++) exchange.onPeerRequest(request);
    expect(() => exchange.onPeerRequest(request)).to.throw(ProtocolError);
  });
});
