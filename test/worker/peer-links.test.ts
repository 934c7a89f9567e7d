// Links between workers, over TCP on loopback.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect } from 'chai';
import { Push } from 'zeromq';
import { decodeMessage, encodeMessage } from '../../proto/message.ts';
import { LinkSealer, makeLinkSecret } from '../../proto/sealing.ts';
import { passwordClientOptions } from '../../proto/sockets.ts';
import { PeerLinks } from '../../worker/peer-links.ts';
import { until } from '../coordinator/rig.ts';

const PASSWORD = 'right';
const [PIXELS, PAGE] = ['some pixels', 'a page of the model'].map((text) => Buffer.from(text));

describe('links between workers', () => {
  const closables = [];
  afterEach(() => closables.splice(0).forEach((each) => each.close()));

  async function startWorker(worker, plainTiles = false) {
    const [received, unreachable] = [[], []];
    const links = new PeerLinks({
      onMessage: (parts) => received.push(decodeMessage(parts)),
      onUnreachable: (...report) => unreachable.push(report),
    });
    closables.push(links);
    await links.listen(undefined, { worker, network: { address: '127.0.0.1', password: PASSWORD, plainTiles } });
    return { links, received, unreachable };
  }

  /** Stands between a sender and an inbox, and records the connections and all that they carry. */
  async function relayTo(inbox) {
    const relay = { connections: 0, bytes: '' };
    const server = createServer((socket) => {
      relay.connections++;
      const onward = connect(Number(new URL(inbox.tcp).port), '127.0.0.1');
      for (const end of [socket, onward]) end.on('error', () => {});
      socket.on('data', (data) => (relay.bytes += data.toString('latin1')));
      socket.pipe(onward).pipe(socket);
    });
    closables.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return Object.assign(relay, { inbox: { ...inbox, tcp: `tcp://127.0.0.1:${server.address().port}` } });
  }

  function connectStranger({ tcp }, options) {
    const socket = new Push({ linger: 0, sendTimeout: 0, ...options });
    closables.push(socket);
    socket.connect(tcp);
    return socket;
  }

  for (const plainTiles of [false, true]) {
    it(`carry tiles in order, ${plainTiles ? 'and seal only pages if so asked' : 'sealed like pages'}`, async () => {
      const [sender, receiver] = [await startWorker(0, plainTiles), await startWorker(1, plainTiles)];
      const relay = await relayTo(receiver.links.inbox);
      sender.links.setInbox(1, relay.inbox);
      for (let send = 0; send < 1000; send++) sender.links.senderTo(1)({ tiles: { send } }, [PIXELS]);
      sender.links.senderTo(1)({ blob: {} }, [PAGE]);
      await until(() => receiver.received.length > 1000, 'all have arrived');
      expect(receiver.received.slice(0, -1).map(({ body }) => body.send)).to.deep.equal([...Array(1000).keys()]);
      expect(Buffer.from(receiver.received.at(-1).parts[0])).to.deep.equal(PAGE);
      expect([PIXELS, PAGE].map((bytes) => relay.bytes.includes(bytes))).to.deep.equal([plainTiles, false]);
    });

    it(`take nothing from a stranger${plainTiles ? ' when tiles are plain' : ''}, and report a forged message`, async () => {
      const receiver = await startWorker(1, plainTiles);
      const { inbox } = receiver.links;
      const tiles = encodeMessage({ tiles: {} }, [PIXELS]);
      for (const options of [{}, passwordClientOptions('wrong')]) await connectStranger(inbox, options).send(tiles);
      const eavesdropper = connectStranger(inbox, passwordClientOptions(PASSWORD));
      await eavesdropper.send(plainTiles ? encodeMessage({ blob: {} }, [PAGE]) : tiles);
      await eavesdropper.send(await new Promise((resolve) => new LinkSealer(makeLinkSecret(), 5).seal(tiles, resolve)));
      await until(() => receiver.unreachable.length > 0, 'the forgery is reported');
      expect([receiver.received, receiver.unreachable]).to.deep.equal([[], [[5, 0]]]);
    });
  }

  it('report a worker that has gone, and keep the links to the others', async () => {
    const [sender, leaving, staying] = [await startWorker(0), await startWorker(1), await startWorker(2)];
    const relay = await relayTo(staying.links.inbox);
    sender.links.enterEpoch(
      3,
      new Map([
        [1, leaving.links.inbox],
        [2, relay.inbox],
      ]),
    );
    for (const worker of [1, 2]) sender.links.senderTo(worker)({ tiles: {} });
    await until(() => leaving.received.length > 0, 'the link is up');
    leaving.links.close();
    await until(() => sender.unreachable.length > 0, 'the sender notices');
    sender.links.enterEpoch(4, new Map([[2, { ...relay.inbox }]]));
    sender.links.senderTo(2)({ tiles: {} });
    await until(() => staying.received.length === 2, 'both have arrived');
    expect([sender.unreachable, relay.connections]).to.deep.equal([[[1, 3]], 1]);
  });
});
