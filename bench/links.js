// The CPU time that a GB of tiles costs on a link between workers: both ends, and all their threads, over loopback.
// Usage: node bench/links.js [--gb 2] [--tile-kb 2048]
import { randomBytes } from 'node:crypto';
import { parseArgs } from 'node:util';
import { PeerLinks } from '#dist/worker/peer-links.js';

const TILES_IN_FLIGHT = 4;

const { values } = parseArgs({
  options: { gb: { type: 'string', default: '2' }, 'tile-kb': { type: 'string', default: '2048' } },
});
const tileBytes = Number(values['tile-kb']) * 1024;
const tileCount = Math.ceil((Number(values.gb) * 1e9) / tileBytes);
// Colour and depth that do not compress, so that every byte is sealed and sent.
const planes = [randomBytes(tileBytes / 2), randomBytes(tileBytes / 2)];

async function measure(plainTiles) {
  let onArrival;
  const listener = { onMessage: () => onArrival(), onUnreachable: () => console.error('The link broke.') };
  const ends = [new PeerLinks(listener), new PeerLinks(listener)];
  const network = { address: '127.0.0.1', password: randomBytes(24).toString('hex'), plainTiles };
  for (const [worker, end] of ends.entries()) await end.listen(undefined, { worker, network });
  ends[0].setInbox(1, ends[1].inbox);

  const transfer = (count) =>
    new Promise((resolve) => {
      let [sent, arrived] = [0, 0];
      const sendNext = () => sent++ < count && ends[0].senderTo(1)({ tiles: {} }, planes);
      onArrival = () => (++arrived === count ? resolve() : sendNext());
      for (let index = 0; index < TILES_IN_FLIGHT; index++) sendNext();
    });
  await transfer(50);
  const [startCpu, startMs] = [process.cpuUsage(), performance.now()];
  await transfer(tileCount);
  const { user, system } = process.cpuUsage(startCpu);
  const gb = (tileCount * tileBytes) / 1e9;
  const seconds = (performance.now() - startMs) / 1000;
  for (const end of ends) end.close();
  return { 'CPU s a GB': Number(((user + system) / 1e6 / gb).toFixed(2)), 'GB/s': Number((gb / seconds).toFixed(2)) };
}

console.table({ 'AES-256-GCM': await measure(false), '--plain-tiles': await measure(true) });
