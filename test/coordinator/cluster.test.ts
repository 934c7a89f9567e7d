// Real worker processes on this host.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { ClusterError, InputError } from '../../common/errors.ts';
import { createPlanner } from '../../compounds/index.ts';
import { allowedCores } from '../../coordinator/pin.ts';
import { listBlobs } from '../../scene/cache/index.ts';
import { locatePlace } from '../../scene/graph/index.ts';
import { expectSamePixels, pictureOf, isAlive, referencePictures, requestAt, slotsOf, startRig, until } from './rig.ts';

const SILENCE_MS = 4000;
const onLinux = process.platform === 'linux' ? it : it.skip;
const onPosix = process.platform === 'win32' ? it.skip : it;
const failureOf = (promise) =>
  promise.then(
    () => expect.fail('It should have failed.'),
    (error) => error,
  );

describe('a cluster of three local workers', () => {
  let rig;
  let expected;
  const allReady = () => rig.cluster.workers().every(({ state }) => state === 'ready');
  const pids = () => rig.cluster.workers().map(({ pid }) => pid);

  before(async () => {
    expected = await referencePictures();
    rig = await startRig({ slots: slotsOf(3), silenceMs: SILENCE_MS });
  });
  after(() => rig.close());

  it("draws one worker's pictures, and delivers them in order", async () => {
    const order = [];
    const draw = (frame) => rig.picture(frame).finally(() => order.push(frame));
    const pictures = await Promise.all([0, 1, 2, 3].map(draw));
    expect(order).to.deep.equal([0, 1, 2, 3]);
    pictures.forEach((picture, frame) => expectSamePixels(picture, expected[frame], `frame ${frame}`));
  });

  it("times every task on the coordinator's clock, and reports on its workers", async () => {
    const { plan, spans, startMs, endMs } = await rig.draw(requestAt(0));
    expect(new Set(spans.map(({ task }) => task)).size).to.equal(plan.tasks.length);
    for (const span of spans)
      expect([span.startMs >= startMs - 1, span.endMs <= endMs + 1]).to.deep.equal([true, true]);
    expect(new Set([process.pid, ...pids()]).size).to.equal(4);
    for (const { adapter, peakRssMb } of rig.cluster.workers())
      expect([adapter !== '', peakRssMb > 20]).to.eql([true, true]);
  });

  it('draws each frame with the scene as it was when the frame was asked for', async () => {
    const frames = [rig.picture(1)];
    rig.edit({ op: 'set', id: 'glass', state: { visible: false } });
    frames.push(rig.picture(1));
    rig.edit({ op: 'set', id: 'glass', state: { visible: true } });
    const [before, hidden, after] = await Promise.all([...frames, rig.picture(1)]);
    expectSamePixels(before, expected[1]);
    expectSamePixels(after, expected[1]);
    expect(() => expectSamePixels(hidden, expected[1])).to.throw('wrong pixels');
  });

  it('keeps tiles, tints shares and picks', async () => {
    const kept = await rig.draw(requestAt(0, { keepTiles: true, tint: true }));
    expect([...kept.tiles.keys()]).to.have.members(
      kept.plan.tasks.filter(({ kind }) => kind === 'draw').map(({ id }) => id),
    );
    expect(() => expectSamePixels(pictureOf(kept), expected[0])).to.throw('wrong pixels');
    const pixel = expected[0].findIndex((level, index) => index % 4 === 0 && level > 80) / 4;
    const { hit, renderList } = await rig.draw(requestAt(0, { pick: [pixel % 96, Math.floor(pixel / 96)] }));
    expect(locatePlace(renderList, hit.place).node).to.be.oneOf(['solid', 'glass']);
    expect(Math.hypot(...hit.point)).to.be.within(0.5, 1.2);
  });

  it('switches planners without starting a process', async () => {
    const before = pids();
    rig.cluster.setPlanner(createPlanner({ slots: slotsOf(2), transparency: 'tiled' }));
    const drawn = await rig.draw(requestAt(2));
    rig.cluster.setPlanner(createPlanner({ slots: slotsOf(3) }));
    expect(new Set(drawn.plan.tasks.map(({ worker }) => worker))).to.deep.equal(new Set([0, 1]));
    expectSamePixels(pictureOf(drawn), expected[2]);
    expect(pids()).to.deep.equal(before);
  });

  it("fails a frame whose content is at fault with that error's class, and loses no worker", async () => {
    const module = pathToFileURL(join(rig.folder, 'absent.js')).href;
    const content = { kind: 'custom', module, bounds: { min: [-1, -1, -1], max: [1, 1, 1] }, transparent: false };
    rig.edit({ op: 'create', id: 'custom', parent: 'root', content, state: {} });
    const failing = failureOf(rig.picture(0));
    rig.edit({ op: 'delete', id: 'custom' });
    expectSamePixels(await rig.picture(3), expected[3]);
    expect(await failing).to.be.instanceOf(InputError);
    expect(rig.losses()).to.deep.equal([]);
  });

  /** Draws a frame with a renderer of nothing, whose first draw in the whole cluster runs some code. */
  async function pictureAfter(name, code) {
    const [module, marker] = ['mjs', 'ran'].map((ending) => join(rig.folder, `${name}.${ending}`));
    const source = `import { mkdirSync } from 'node:fs';
      export const create = ({ device, compositor }) => ({
        draw({ rect }) {
          if (mkdirSync(${JSON.stringify(marker)}, { recursive: true })) { ${code} }
          return compositor.emptyTile('opaque', rect);
        },
      });`;
    writeFileSync(module, source);
    const bounds = { min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] };
    const content = { kind: 'custom', module: pathToFileURL(module).href, bounds, transparent: false };
    rig.edit({ op: 'create', id: name, parent: 'root', content, state: {} });
    const picture = rig.picture(5);
    rig.edit({ op: 'delete', id: name });
    return picture.finally(() => expect(existsSync(marker)).to.equal(true));
  }

  it('keeps a worker whose draw takes longer than a frozen one is given', async () => {
    const block = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${SILENCE_MS + 2000});`;
    expectSamePixels(await pictureAfter('slow', block), expected[5]);
    expect(rig.losses()).to.deep.equal([]);
  });

  it('draws the frame again when a worker loses its GPU', async () => {
    expectSamePixels(await pictureAfter('unplugged', 'device.destroy();'), expected[5]);
    await until(() => rig.losses().length > 0 && allReady(), 'the worker is back');
    expect(rig.losses().map(({ restarting }) => restarting)).to.deep.equal([true]);
    rig.events.length = 0;
  });

  onLinux('has no network socket in any worker', () => {
    const tables = ['tcp', 'tcp6', 'udp'].filter((name) => existsSync(`/proc/net/${name}`));
    const rows = tables.flatMap((name) => readFileSync(`/proc/net/${name}`, 'utf8').trim().split('\n'));
    const network = rows.map((row) => `socket:[${row.trim().split(/\s+/)[9]}]`);
    const open = pids().flatMap((pid) =>
      readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    );
    expect(open.some((target) => target.startsWith('socket:'))).to.equal(true);
    expect(open.filter((target) => network.includes(target))).to.deep.equal([]);
  });

  onPosix('gives the undisturbed film when each worker in turn is killed, and one is frozen', async () => {
    // A worker that starts again must get its pages, so they had better be damaged too.
    writeFileSync(join(rig.store.folder, listBlobs(rig.asset)[0].file), 'damage', { flag: 'r+' });
    for (const [turn, signal] of ['SIGKILL', 'SIGKILL', 'SIGKILL', 'SIGSTOP'].entries()) {
      await until(allReady, 'the worker is back');
      const victim = pids()[turn % 3];
      const frames = [0, 1, 2].map((offset) => turn * 3 + offset);
      const pictures = frames.map((frame) => rig.picture(frame));
      process.kill(victim, signal);
      rig.edit({ op: 'set', id: 'solid', state: { name: `after turn ${turn}` } });
      for (const [index, frame] of frames.entries())
        expectSamePixels(await pictures[index], expected[frame], `frame ${frame}`);
      await until(() => !isAlive(victim) && rig.losses().length > turn, 'the worker is gone');
    }
    expect(rig.losses().map(({ worker }) => worker)).to.deep.equal([0, 1, 2, 0]);
    expect(rig.losses()[0].message).to.include('killed by SIGKILL');
    expect(rig.losses()[3].message).to.include('has not answered');
    expectSamePixels(await rig.picture(0), expected[0]);
  });
});

describe('the end of a run', () => {
  const savedTemporary = tmpdir();
  let temporary;
  const socketFolders = () => readdirSync(temporary).filter((name) => name.startsWith('sortlast-'));

  beforeEach(() => (temporary = process.env.TMPDIR = mkdtempSync(join(savedTemporary, 'end-'))));
  afterEach(() => {
    process.env.TMPDIR = savedTemporary;
    rmSync(temporary, { recursive: true, force: true });
  });

  onLinux('leaves no process and no socket when cancelled, having pinned each worker to its share', async () => {
    const controller = new AbortController();
    const rig = await startRig({ slots: slotsOf(2), pin: true, signal: controller.signal });
    await rig.cluster.ready();
    const pids = rig.cluster.workers().map(({ pid }) => pid);
    const masks = pids.map((pid) => /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
    const modes = socketFolders().map((name) => statSync(join(temporary, name)).mode & 0o777);
    const frame = failureOf(rig.picture(0));
    controller.abort(new Error('enough'));
    await rig.close();
    expect(new Set(masks).size).to.equal(Math.min(2, allowedCores().length));
    expect(modes).to.deep.equal([0o700]);
    expect((await frame).message).to.equal('enough');
    expect([pids.filter(isAlive), socketFolders()]).to.deep.equal([[], []]);
  });

  onLinux('has workers exit and tidy up when their coordinator is killed', async () => {
    const program = `const rig = await (await import(${JSON.stringify(import.meta.resolve('./rig.ts'))})).startRig();
      await rig.cluster.ready();
      console.log(rig.cluster.workers()[0].pid + '');`;
    const coordinator = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', program]);
    const pid = Number((await once(coordinator.stdout, 'data'))[0]);
    coordinator.kill('SIGKILL');
    // In a container, an orphan that has exited may never be reaped.
    await until(() => !isAlive(pid) || readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z'), 'it exits', 10_000);
    expect(socketFolders()).to.deep.equal([]);
  });

  onPosix(
    'works below a temporary folder whose path is too long for a socket, and stops if robustness is off',
    async () => {
      process.env.TMPDIR = join(temporary, 'x'.repeat(120));
      mkdirSync(process.env.TMPDIR);
      const rig = await startRig({
        planner: Object.assign(Object.create(createPlanner({ slots: slotsOf(1) })), { robust: false }),
      });
      await rig.cluster.ready();
      process.kill(rig.cluster.workers()[0].pid, 'SIGKILL');
      await until(() => rig.cluster.workers()[0].state === 'lost', 'the loss is seen');
      const error = await failureOf(rig.picture(0));
      await rig.close();
      expect(error).to.be.instanceOf(ClusterError);
      expect(error.message).to.match(/killed by SIGKILL[^]*robustness OFF/);
    },
  );
});
