// Ownership and replicas, over a network that delivers each browser's messages in order but at any time.
import { expect } from 'chai';
import fc from 'fast-check';
import { ROOT, SceneGraph } from '../../library/index.ts';
import { OptimisticScene } from '../../viewer/optimistic-scene.ts';
import { EditSession } from '../../viewer/edit-session.ts';

const group = (id, parent = ROOT) => ({ op: 'create', id, parent, content: { kind: 'group' }, state: {} });
const fade = (id, opacity) => ({ op: 'set', id, state: { opacity } });
const overWire = (message) => JSON.parse(JSON.stringify(message));

function openRoom() {
  const scene = {
    graph: SceneGraph.empty(),
    edit(edits) {
      const operations = scene.graph.number(edits);
      scene.graph = scene.graph.apply(operations);
      room.publish(operations);
    },
  };
  const room = new EditSession(scene);
  scene.edit([group('a'), group('b'), group('inner', 'a')]);

  function join() {
    const [inbox, outbox, heard, replica] = [[], [], [], new OptimisticScene()];
    const peer = room.join((news) => inbox.push(overWire(news)));
    const browser = {
      replica,
      heard,
      edit: (edit) => outbox.push(overWire(replica.propose(edit))),
      release: () => outbox.push({ type: 'release' }),
      leave: () => room.leave(peer),
      speak: (count = Infinity) => outbox.splice(0, count).forEach((request) => room.handle(peer, request)),
      hear(count = Infinity) {
        for (const news of inbox.splice(0, count)) {
          heard.push(news);
          replica.receive(news);
        }
      },
    };
    browser.hear(1);
    return browser;
  }
  return { scene, join };
}

function settle(...browsers) {
  for (const browser of browsers) browser.speak();
  for (const browser of browsers) browser.hear();
}

const opacityAt = ({ replica }, id) => replica.graph.node(id).state.opacity;
const refusalsOf = ({ heard }) => heard.flatMap(({ refusal }) => refusal ?? []);

describe('a shared scene', () => {
  it('shows an edit at once, and rolls it back for the second of two who grab a node', () => {
    const { join } = openRoom();
    const [first, second] = [join(), join()];
    first.edit(fade('a', 0.25));
    second.edit(fade('a', 0.75));
    expect([opacityAt(first, 'a'), opacityAt(second, 'a')]).to.deep.equal([0.25, 0.75]);
    settle(first, second);
    expect([opacityAt(first, 'a'), opacityAt(second, 'a')]).to.deep.equal([0.25, 0.25]);
    expect([refusalsOf(first), refusalsOf(second)]).to.deep.equal([[], ['Viewer 1 is editing this.']]);
    expect(second.replica.owners.get('node:a')).to.equal(first.replica.self);
  });

  it('lets two people edit different nodes and settings at once', () => {
    const { scene, join } = openRoom();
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
      const { join } = openRoom();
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
    const { join } = openRoom();
    const [first, second] = [join(), join()];
    first.edit(fade('inner', 0.5));
    second.edit({ op: 'delete', id: 'a' });
    expect(second.replica.graph.nodes.has('inner')).to.equal(false);
    settle(first, second);
    expect(opacityAt(second, 'inner')).to.equal(0.5);
  });

  it('sends a late joiner one snapshot, and then only operations', () => {
    const { scene, join } = openRoom();
    scene.edit([fade('a', 0.5)]);
    const late = join();
    scene.edit([fade('b', 0.25)]);
    late.hear();
    expect(late.heard.map(({ type }) => type)).to.deep.equal(['snapshot', 'presence', 'operations']);
    expect(late.heard[2].operations).to.deep.equal([{ ...fade('b', 0.25), version: 5 }]);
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
      speak: (browser, _id, _other, number) => browser.speak(number % 4),
      hear: (browser, _id, _other, number) => browser.hear(number % 6),
    };
    const kinds = [...Object.keys(actions), 'set', 'create', 'speak', 'speak', 'hear', 'hear', 'join', 'leave'];
    const step = fc.tuple(fc.constantFrom(...kinds), ...Array(4).fill(fc.nat(100)));
    const seen = { operations: 0, refusals: 0 };

    const converges = (steps) => {
      const { scene, join } = openRoom();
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
        seen.refusals += refusalsOf(browser).length;
      }
      seen.operations += scene.graph.version;
    };

    fc.assert(fc.property(fc.array(step, { minLength: 150, maxLength: 250 }), converges), { seed: 9, numRuns: 100 });
    expect(Math.min(seen.operations, seen.refusals), 'both outcomes are common').to.be.above(500);
  });
});
