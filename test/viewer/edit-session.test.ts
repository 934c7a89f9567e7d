// Locks and replicas, over a network that delivers each browser's messages in order but at any time.
import { expect } from 'chai';
import fc from 'fast-check';
import { ROOT, SceneGraph } from '../../library/index.ts';
import { OptimisticScene } from '../../viewer/optimistic-scene.ts';
import { EditSession } from '../../viewer/edit-session.ts';

const group = (id, parent = ROOT) => ({ op: 'create', id, parent, content: { kind: 'group' }, state: {} });
const fade = (id, opacity) => ({ op: 'set', id, state: { opacity } });
const overWire = (message) => JSON.parse(JSON.stringify(message));

function openSession() {
  const scene = {
    graph: SceneGraph.empty(),
    edit(edits) {
      const operations = scene.graph.number(edits);
      scene.graph = scene.graph.apply(operations);
      session.publish(operations);
    },
  };
  const session = new EditSession(scene);
  scene.edit([group('a'), group('b'), group('inner', 'a')]);

  function join() {
    const [inbox, outbox, received, replica] = [[], [], [], new OptimisticScene()];
    const peer = session.join((message) => inbox.push(overWire(message)));
    const browser = {
      replica,
      received,
      edit: (edit, continues) => outbox.push(overWire(replica.propose([edit], continues))),
      release: () => outbox.push({ type: 'release' }),
      request: (request) => outbox.push(request),
      leave: () => session.leave(peer),
      sendQueued: (count = Infinity) => outbox.splice(0, count).forEach((request) => session.handle(peer, request)),
      receiveQueued(count = Infinity) {
        for (const message of inbox.splice(0, count)) {
          received.push(message);
          replica.receive(message);
        }
      },
    };
    browser.receiveQueued(1);
    return browser;
  }
  return { scene, join };
}

function settle(...browsers) {
  for (const browser of browsers) browser.sendQueued();
  for (const browser of browsers) browser.receiveQueued();
}

const opacityAt = ({ replica }, id) => replica.graph.node(id).state.opacity;
const listRefusals = ({ received }) => received.flatMap(({ refusal }) => refusal ?? []);

describe('a shared scene', () => {
  it('shows an edit at once, and rolls it back for the second of two who grab a node', () => {
    const { join } = openSession();
    const [first, second] = [join(), join()];
    first.edit(fade('a', 0.25));
    second.edit(fade('a', 0.75));
    expect([opacityAt(first, 'a'), opacityAt(second, 'a')]).to.deep.equal([0.25, 0.75]);
    settle(first, second);
    expect([opacityAt(first, 'a'), opacityAt(second, 'a')]).to.deep.equal([0.25, 0.25]);
    expect([listRefusals(first), listRefusals(second)]).to.deep.equal([[], ['Viewer 1 is editing this.']]);
    expect(second.replica.owners.get('node:a')).to.equal(first.replica.self);
  });

  it('lets two people edit different nodes and settings at once', () => {
    const { scene, join } = openSession();
    const [first, second] = [join(), join()];
    first.edit(fade('a', 0.25));
    first.edit({ op: 'settings', settings: { legend: false } });
    second.edit(fade('b', 0.75));
    second.edit({ op: 'settings', settings: { haze: { start: 1, end: 2 } } });
    settle(first, second);
    expect([opacityAt(second, 'a'), opacityAt(first, 'b')]).to.deep.equal([0.25, 0.75]);
    expect(scene.graph.settings).to.have.keys('legend', 'haze');
  });

  for (const ending of ['release', 'leave']) {
    it(`ends a lock at its holder's ${ending}`, () => {
      const { join } = openSession();
      const [first, second] = [join(), join()];
      first.edit(fade('a', 0.25));
      settle(first);
      first[ending]();
      second.edit(fade('a', 0.75));
      settle(first, second);
      expect(opacityAt(second, 'a')).to.equal(0.75);
    });
  }

  it('keeps a node that someone is editing from being deleted with its parent', () => {
    const { join } = openSession();
    const [first, second] = [join(), join()];
    first.edit(fade('inner', 0.5));
    second.edit({ op: 'delete', id: 'a' });
    expect(second.replica.graph.nodes.has('inner')).to.equal(false);
    settle(first, second);
    expect(opacityAt(second, 'inner')).to.equal(0.5);
  });

  it('locks what is being typed, and ends the locks of an earlier edit at the next', () => {
    const { join } = openSession();
    const [first, second] = [join(), join()];
    first.request({ type: 'lock', lock: 'node:a' });
    second.edit(fade('a', 0.75));
    settle(first, second);
    expect(listRefusals(second)).to.deep.equal(['Viewer 1 is editing this.']);
    first.edit(fade('b', 0.5));
    settle(first, second);
    expect([...second.replica.owners.keys()]).to.deep.equal(['node:b']);
  });

  it("undoes and redoes a person's own edits, a drag as one and a deletion whole", () => {
    const { scene, join } = openSession();
    const [first, second] = [join(), join()];
    const act = (type) => (first.request({ type }), settle(first, second));
    second.edit(fade('b', 0.1));
    settle(second);
    const start = scene.graph.subtree();
    first.edit(fade('inner', 0.5));
    first.edit(fade('inner', 0.25), true);
    first.edit({ op: 'delete', id: 'a' }, true);
    act('undo');
    expect(opacityAt(second, 'inner')).to.equal(0.25);
    act('undo');
    expect(scene.graph.subtree()).to.deep.equal(start);
    expect(first.received.at(-1)).to.include({ canUndo: false, canRedo: true });
    act('redo');
    expect(opacityAt(second, 'inner')).to.equal(0.25);
    act('redo');
    expect(scene.graph.nodes.has('a')).to.equal(false);
  });

  it('undoes nothing that another person has built on', () => {
    const { scene, join } = openSession();
    const [first, second] = [join(), join()];
    first.edit(group('new'));
    first.edit(fade('a', 0.5));
    first.release();
    second.edit(fade('a', 0.75));
    second.edit({ op: 'reparent', id: 'b', parent: 'new' });
    second.release();
    settle(first, second);
    const { version } = scene.graph;
    for (let count = 0; count < 2; count++) first.request({ type: 'undo' });
    settle(first);
    expect([scene.graph.version, listRefusals(first).length]).to.deep.equal([version, 2]);
  });

  it('sends a late joiner one snapshot, and then only operations', () => {
    const { scene, join } = openSession();
    scene.edit([fade('a', 0.5)]);
    const late = join();
    scene.edit([fade('b', 0.25)]);
    late.receiveQueued();
    expect(late.received.map(({ type }) => type)).to.deep.equal(['snapshot', 'presence', 'operations']);
    expect(late.received[2].operations).to.deep.equal([{ ...fade('b', 0.25), version: 5 }]);
    expect(opacityAt(late, 'a')).to.equal(0.5);
  });

  it('ends with all replicas equal after random edits, joins and departures', () => {
    const actions = {
      set: (browser, id, _other, number) => browser.edit(fade(id, number / 100)),
      create: (browser, id, _other, number) => browser.edit(group(`new${number % 12}`, id)),
      reparent: (browser, id, parent) => browser.edit({ op: 'reparent', id, parent }),
      delete: (browser, id) => browser.edit({ op: 'delete', id }),
      settings: (browser, _id, _other, end) => browser.edit({ op: 'settings', settings: { haze: { start: 0, end } } }),
      release: (browser) => browser.release(),
      undo: (browser, _id, _other, number) => browser.request({ type: number % 3 ? 'undo' : 'redo' }),
      sendQueued: (browser, _id, _other, number) => browser.sendQueued(number % 4),
      receiveQueued: (browser, _id, _other, number) => browser.receiveQueued(number % 6),
    };
    const kinds = [
      ...Object.keys(actions),
      'set',
      'create',
      'sendQueued',
      'sendQueued',
      'receiveQueued',
      'receiveQueued',
      'join',
      'leave',
    ];
    const step = fc.tuple(fc.constantFrom(...kinds), ...Array(4).fill(fc.nat(100)));
    const seen = { operations: 0, refusals: 0 };

    const converges = (steps) => {
      const { scene, join } = openSession();
      const browsers = [join(), join(), join()];
      for (const [kind, who, first, second, number] of steps) {
        const browser = browsers[who % browsers.length];
        const ids = [...browser.replica.graph.nodes.keys()];
        if (kind === 'join') browsers.push(join());
        else if (kind !== 'leave') actions[kind](browser, ids[first % ids.length], ids[second % ids.length], number);
        else if (browsers.length > 1) browsers.splice(browsers.indexOf(browser), 1)[0].leave();
      }
      settle(...browsers);
      const present = browsers.map(({ replica }) => replica.self);
      for (const browser of browsers) {
        const { graph, peers, owners } = browser.replica;
        expect(graph.snapshot()).to.deep.equal(scene.graph.snapshot());
        expect(peers).to.deep.equal(present);
        expect(owners).to.deep.equal(browsers[0].replica.owners);
        expect(present).to.include.members([...owners.values()]);
        seen.refusals += listRefusals(browser).length;
      }
      seen.operations += scene.graph.version;
    };

    fc.assert(fc.property(fc.array(step, { minLength: 150, maxLength: 250 }), converges), { seed: 9, numRuns: 100 });
    expect(Math.min(seen.operations, seen.refusals), 'both outcomes are common').to.be.above(500);
  });
});
