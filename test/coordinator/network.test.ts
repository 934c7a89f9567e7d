// Workers that are not the coordinator's children, over TCP on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { curveKeyPair, Dealer } from 'zeromq';
import { ClusterError, InputError } from '../../common/errors.ts';
import { createPlanner } from '../../compounds/index.ts';
import { startCluster } from '../../coordinator/index.ts';
import { decodeJoinInfo, wireVersion } from '../../proto/join-info.ts';
import { decodeMessage, encodeMessage } from '../../proto/message.ts';
import { LinkOpener, LinkSealer } from '../../proto/sealing.ts';
import { curveClientOptions, passwordClientOptions } from '../../proto/sockets.ts';
import { listBlobs } from '../../scene/cache/index.ts';
import { COMMAND } from '../support/command.ts';
import { expectSamePixels, referencePictures, requestAt, slotsOf, startRig, until } from './rig.ts';

const onPosix = process.platform === 'win32' ? describe.skip : describe;

/** Speaks to the coordinator as a worker would, with whatever keys it is given. */
function client(endpoint, options) {
  const socket = new Dealer({ linger: 0, sendTimeout: 0, ...options });
  const received = [];
  socket.connect(endpoint);
  void (async () => {
    for await (const parts of socket) received.push(decodeMessage(parts));
  })();
  const sendParts = (parts) => socket.send(parts).catch(() => {});
  const reply = async (kind, count = 1) => {
    const ofKind = () => received.filter((message) => message.kind === kind);
    await until(() => ofKind().length >= count, `a ${kind} comes`);
    return ofKind()[count - 1];
  };
  return {
    received,
    reply,
    sendParts,
    send: (message) => sendParts(encodeMessage(message)),
    close: () => socket.close(),
  };
}

onPosix('a cluster with launched and joining workers', () => {
  const HELLO = { hello: { version: wireVersion(), host: 'test', pid: 1 } };
  const clients = [];
  let [rig, expected, folder, joinFile, joinInfo, joiner] = [];

  function visit(keys) {
    clients.push(client(joinInfo.endpoint, keys && curveClientOptions(joinInfo.coordinatorKey, keys)));
    return clients.at(-1);
  }

  async function expectUndisturbed(lossCount = 0) {
    expectSamePixels(await rig.picture(4), expected[4]);
    expect(rig.losses().filter(({ worker }) => worker < 2)).to.have.length(lossCount);
  }

  function startJoiner() {
    const env = { ...process.env, XDG_CACHE_HOME: join(folder, 'joiner'), TMPDIR: folder };
    return spawn(process.execPath, [COMMAND, 'worker', '--join', joinFile], { env, stdio: 'ignore' });
  }

  before(async () => {
    expected = await referencePictures();
    folder = mkdtempSync(join(tmpdir(), 'network-'));
    joinFile = join(folder, 'run.join');
    const launchCommand = `env XDG_CACHE_HOME=${folder}/far %c`;
    const slots = [{ name: 'near' }, { name: 'far', host: '127.0.0.1', launchCommand }];
    rig = await startRig({ slots, joinFile, listen: '127.0.0.1' });
    joinInfo = decodeJoinInfo(readFileSync(joinFile, 'utf8'), joinFile);
  });
  afterEach(() => clients.splice(0).forEach((each) => each.close()));
  after(async () => {
    await rig.close();
    joiner?.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });

  it('draws the exact picture with a worker that has only its link to get pages by', async () => {
    await expectUndisturbed();
    expect(rig.cluster.workers()[1].usage.pagesRead).to.be.above(0);
    expect(statSync(joinFile).mode & 0o777).to.equal(0o600);
  });

  it("does not put a join file in the place of a user's file", async () => {
    const path = join(folder, 'notes.txt');
    writeFileSync(path, 'precious');
    const options = { planner: createPlanner({ slots: slotsOf(1) }), joinFile: path, listen: '127.0.0.1' };
    expect(await startCluster(options).catch((error) => error)).to.be.instanceOf(InputError);
    expect(readFileSync(path, 'utf8')).to.equal('precious');
  });

  it('puts no secret on a command line', function () {
    if (process.platform !== 'linux') this.skip();
    const words = readFileSync(`/proc/${rig.cluster.workers()[1].pid}/cmdline`, 'utf8').split('\0');
    const given = decodeJoinInfo(words[words.indexOf('--join-info') + 1], 'the command line');
    expect(given).to.have.all.keys('endpoint', 'coordinatorKey', 'launch', 'localRank', 'localCount');
  });

  it('gives nothing to a client with no key or a wrong key, and is not disturbed by them or by garbage', async () => {
    const strangers = [visit(), visit(curveKeyPair())];
    for (const stranger of strangers) await stranger.send(HELLO);
    const { hostname, port } = new URL(joinInfo.endpoint);
    const greeting = Buffer.concat([
      Buffer.of(255, 0, 0, 0, 0, 0, 0, 0, 0, 127, 3, 0),
      Buffer.from('CURVE'),
      Buffer.alloc(47),
    ]);
    const hugePart = Buffer.concat([greeting, Buffer.of(6, 0, 0, 1, 0, 0, 0, 0, 0)]);
    for (const bytes of [Buffer.alloc(100_000, 'garbage'), hugePart]) {
      const socket = connect(Number(port), hostname).on('error', () => {});
      socket.resume().end(bytes);
      await new Promise((resolve) => socket.on('close', resolve));
    }
    // One who has the key and comes later is answered, so the strangers have had their time.
    const guest = visit(joinInfo.keys);
    await guest.send({ ping: {} });
    await guest.reply('stop');
    await expectUndisturbed();
    expect(strangers.flatMap(({ received }) => received)).to.deep.equal([]);
    expect(rig.cluster.workers()).to.have.length(2);
  });

  it('tells a worker of another version so', async () => {
    const old = visit(joinInfo.keys);
    await old.send({ hello: { version: '0.0.1 (protocol 0)' } });
    expect((await old.reply('stop')).body.reason)
      .to.include('0.0.1 (protocol 0)')
      .and.include(wireVersion());
  });

  it('serves a worker only the blobs of the scene, and sends it away when it talks nonsense', async () => {
    const worker = visit(joinInfo.keys);
    const [blob] = listBlobs(rig.asset);
    await worker.send(HELLO);
    for (const fetch of [{ ...blob, file: '../../run.join' }, { ...blob, offset: blob.offset + 8 }, blob])
      await worker.send({ fetch: { blob: fetch } });
    const answers = await Promise.all([1, 2, 3].map((count) => worker.reply('blob', count)));
    expect(answers.map(({ parts }) => parts.length)).to.deep.equal([0, 0, 1]);
    await worker.sendParts([Buffer.alloc(2 ** 24 + 1)]);
    await worker.reply('stop');
    expect(rig.losses().at(-1).message).to.include('it sent an oversized message');
    await expectUndisturbed();
  });

  it('serves pages over the sealed connection, and sends away a worker whose message is replayed there', async () => {
    const worker = visit(joinInfo.keys);
    await worker.send(HELLO);
    const { port, password, sender, toCoordinator, toWorker } = (await worker.reply('welcome')).body.bulk;
    const socket = new Dealer({ linger: 0, ...passwordClientOptions(password) });
    clients.push(socket);
    socket.connect(`tcp://127.0.0.1:${port}`);
    const request = encodeMessage({ fetch: { blob: listBlobs(rig.asset)[0] } });
    const sealed = await new Promise((resolve) => new LinkSealer(toCoordinator, sender).seal(request, resolve));
    await socket.send(sealed);
    const answer = await socket.receive();
    const { kind, parts } = decodeMessage(
      await new Promise((resolve) => new LinkOpener(toWorker).open(answer, resolve)),
    );
    expect([kind, parts.length]).to.deep.equal(['blob', 1]);
    await socket.send(sealed);
    await worker.reply('stop');
    expect(rig.losses().at(-1).message).to.include('was changed on its way');
  });

  it('shares the work with a worker that joins by hand, and goes on when that is killed', async () => {
    joiner = startJoiner();
    const joined = () => rig.cluster.workers().find(({ pid, state }) => pid === joiner.pid && state === 'ready');
    await until(joined, 'it has joined');
    const { number } = joined();
    const { plan } = await rig.draw(requestAt(0));
    expect(plan.tasks.map(({ worker }) => worker)).to.include(number);
    await expectUndisturbed();
    joiner.kill('SIGKILL');
    await expectUndisturbed();
    expect(rig.losses().at(-1)).to.include({ worker: number, restarting: false });
    expect(rig.losses().at(-1).message).to.include('its connection was closed');
  });

  it('sees a joined worker out at the end, and removes the join file', async () => {
    const leftByKilled = readdirSync(folder).filter((name) => name.startsWith('sortlast-'));
    joiner = startJoiner();
    await until(
      () => rig.cluster.workers().some(({ pid, state }) => pid === joiner.pid && state === 'ready'),
      'it is in',
    );
    const [[status]] = await Promise.all([once(joiner, 'exit'), rig.cluster.close()]);
    expect([status, existsSync(joinFile)]).to.deep.equal([0, false]);
    expect(readdirSync(folder).filter((name) => name.startsWith('sortlast-'))).to.deep.equal(leftByKilled);
  });
});

onPosix('a worker that does not start', () => {
  async function failureWith(script, more) {
    const folder = mkdtempSync(join(tmpdir(), 'launch-'));
    writeFileSync(join(folder, 'launch'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const rig = await startRig({
      slots: slotsOf(1, { host: '127.0.0.1', launchCommand: `${folder}/launch %h %c`, ...more }),
    });
    const error = await rig.picture(0).catch((reason) => reason);
    await rig.close();
    rmSync(folder, { recursive: true });
    expect(error).to.be.instanceOf(ClusterError);
    return error.message;
  }

  it('is reported with its host, its command and its last words', async () => {
    const message = await failureWith('echo "node: not found" >&2; exit 127');
    expect(message).to.match(
      /status 127\.\n {2}host: 127.0.0.1\n {2}command: .*launch 127.0.0.1 .*\n.*\n +node: not found$/,
    );
  });

  it('is given up at its deadline', async () => {
    const message = await failureWith('echo waiting for a node; sleep 600', { launchTimeoutMs: 1000 });
    expect(message).to.match(/not ready in time[^]*waiting for a node/);
  });
});
