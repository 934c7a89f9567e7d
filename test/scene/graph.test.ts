import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { DEPTH_MAX, SceneGraph } from '../../scene/graph/index.ts';
import { edited, graphOf, group, model } from './assets.ts';

const idsOf = (graph) => graph.subtree().map(({ id }) => id);

describe('the scene graph', () => {
  const graph = graphOf(group('a'), model('b', { opacity: 0.5 }, 'a'), group('c'));

  it('creates, moves and deletes nodes in scene order', () => {
    expect(idsOf(graph)).to.deep.equal(['root', 'a', 'b', 'c']);
    expect(idsOf(edited(graph, { op: 'reparent', id: 'c', parent: 'a', index: 0 }))).to.deep.equal([
      'root',
      'a',
      'c',
      'b',
    ]);
    expect([...edited(graph, { op: 'delete', id: 'a' }).nodes.keys()]).to.have.members(['root', 'c']);
  });

  it('leaves earlier versions as they were, and shares what did not change', () => {
    const next = edited(graph, { op: 'set', id: 'b', state: { opacity: null, unlit: true } });
    expect([graph.version, next.version]).to.deep.equal([3, 4]);
    expect(graph.node('b').state).to.deep.equal({ opacity: 0.5 });
    expect(next.node('b').state).to.deep.equal({ unlit: true });
    expect(next.node('a')).to.equal(graph.node('a'));
  });

  const refusals = {
    'inside itself': { op: 'reparent', id: 'a', parent: 'b' },
    'cannot be moved or deleted': { op: 'delete', id: 'root' },
    'already has a node': group('a'),
    'has no node "x"': group('d', {}, 'x'),
    'no effect on a group': { op: 'set', id: 'a', state: { shaded: true } },
  };
  for (const [words, edit] of Object.entries(refusals)) {
    it(`refuses an edit with "${words}"`, () => expect(() => edited(graph, edit)).to.throw(InputError, words));
  }

  it('refuses an operation out of order', () => {
    expect(() => graph.apply([{ ...group('d'), version: 5 }])).to.throw(InputError, '5 came where 4 was due');
  });

  it('keeps to its depth, also when a whole branch moves', () => {
    const chain = Array.from({ length: DEPTH_MAX - 1 }, (_, depth) =>
      group(`${depth}`, {}, depth ? `${depth - 1}` : 'root'),
    );
    const [deep, parent] = [edited(graph, ...chain), `${DEPTH_MAX - 2}`];
    expect(edited(deep, { op: 'reparent', id: 'c', parent }).node('c').parent).to.equal(parent);
    expect(() => edited(deep, { op: 'reparent', id: 'a', parent })).to.throw(InputError, `at most ${DEPTH_MAX} deep`);
  });

  it('stays a tree under any edits, and a replica that joins at any time ends up equal', () => {
    const id = fc.constantFrom('root', 'a', 'b', 'c', 'd', 'e');
    const edit = fc.oneof(
      fc.tuple(id, id).map(([child, parent]) => group(child, {}, parent)),
      fc.record({ op: fc.constant('reparent'), id, parent: id, index: fc.nat(3) }),
      fc.record({ op: fc.constant('delete'), id }),
      fc.record({ op: fc.constant('set'), id, state: fc.record({ visible: fc.option(fc.boolean()) }) }),
    );
    const sent = (value) => JSON.parse(JSON.stringify(value));
    const holds = (edits, joinAt) => {
      const [versions, operations] = [[SceneGraph.empty()], []];
      for (const one of edits) {
        const [operation] = versions.at(-1).number([one]);
        try {
          versions.push(versions.at(-1).apply([operation]));
          operations.push(operation);
        } catch (error) {
          expect(error).to.be.instanceOf(InputError);
        }
      }
      const [last, from] = [versions.at(-1), joinAt % versions.length];
      expect(idsOf(last)).to.have.members([...last.nodes.keys()]);
      for (const node of last.subtree().slice(1)) expect(last.node(node.parent).children).to.include(node.id);
      const replica = SceneGraph.from(sent(versions[from].snapshot())).apply(sent(operations.slice(from)));
      expect(replica.subtree()).to.deep.equal(last.subtree());
    };
    fc.assert(fc.property(fc.array(edit, { minLength: 20, maxLength: 60 }), fc.nat(), holds), { seed: 1 });
  });
});
