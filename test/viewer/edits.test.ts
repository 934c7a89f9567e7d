// The edits that the page works out by itself.
import { expect } from 'chai';
import fc from 'fast-check';
import { inheritedStyleOf, ROOT, SceneGraph, selectedChild } from '../../library/index.ts';
import { showAllParts, showPartsAlone, styleParts, takeParts } from '../../viewer/part-edits.ts';
import { evaluate, simplify } from '../../viewer/transfer-points.ts';
import { deleteNodes, reparentInPlace, showAlone } from '../../viewer/tree-edits.ts';

const node = (id, parent = ROOT, state = {}, kind = 'group') => ({
  op: 'create',
  id,
  parent,
  content: { kind },
  state,
});
const edited = (graph, edits) => graph.apply(graph.number(edits));
const graphOf = (...edits) => edited(SceneGraph.empty(), edits);

describe("the page's edits", () => {
  it('leave a node where it is under another parent', () => {
    const whole = fc.integer({ min: -9, max: 9 });
    const nonzero = whole.filter(Boolean);
    const placing = (scale) =>
      fc.record({
        scale,
        translate: fc.tuple(whole, whole, whole),
        rotate: fc.tuple(
          nonzero,
          whole,
          whole,
          whole.map((n) => 20 * n),
        ),
      });
    const staysInPlace = (from, to, own) => {
      const graph = graphOf(node('from', ROOT, from), node('to', ROOT, to), node('moved', 'from', own));
      const { matrix } = inheritedStyleOf(edited(graph, reparentInPlace(graph, 'moved', 'to')), 'moved');
      inheritedStyleOf(graph, 'moved').matrix.forEach((value, index) =>
        expect(matrix[index]).to.be.closeTo(value, 1e-8),
      );
    };
    fc.assert(
      fc.property(placing(nonzero), placing(nonzero), placing(fc.tuple(nonzero, nonzero, nonzero)), staysInPlace),
      { seed: 1 },
    );
  });

  it('refuse a parent under which the node would be sheared', () => {
    const graph = graphOf(
      node('stretched', ROOT, { scale: [1, 3, 1] }),
      node('turned', ROOT, { rotate: [0, 0, 1, 30] }),
    );
    expect(() => reparentInPlace(graph, 'turned', 'stretched')).to.throw('cannot keep its shape');
  });

  it('keep a switch on its child when another leaves', () => {
    const graph = graphOf(
      node('switch', ROOT, { selected: 1 }, 'switch'),
      ...['a', 'b', 'c'].map((id) => node(id, 'switch')),
    );
    for (const edits of [reparentInPlace(graph, 'a', ROOT), deleteNodes(graph, ['a']), deleteNodes(graph, ['c'])]) {
      const after = edited(graph, edits).node('switch');
      expect(after.children[selectedChild(after)]).to.equal('b');
    }
  });

  it('show a node alone, with the groups above it', () => {
    const graph = graphOf(
      node('a', ROOT, { visible: false }),
      node('b'),
      node('a1', 'a'),
      node('a2', 'a'),
      node('leaf', 'a2'),
    );
    const hidden = edited(graph, showAlone(graph, ['a2']))
      .subtree()
      .filter(({ state }) => state.visible === false);
    expect(hidden.map(({ id }) => id)).to.deep.equal(['a1', 'b']);
  });

  it('show a part alone and all parts again, and keep their colours', () => {
    const part = (name, ...children) => ({ name, children });
    const keys = { lid: { color: [1, 0, 0] } };
    const alone = showPartsAlone(keys, ['body/bolt']);
    const [body, lid] = styleParts([part('body', part('bolt'), part('nut')), part('lid')], alone);
    expect([...body.children, lid].map(({ style }) => style.visible)).to.deep.equal([true, false, false]);
    expect(showAllParts(alone)).to.deep.equal(keys);
  });

  it('list the first parts of a large tree, each under its parent', () => {
    const part = (name, ...children) => ({ name, children });
    const tree = [part('lid'), part('body', part('bolt'), part('nut')), part('base')];
    expect(takeParts(tree, 3)).to.deep.equal([part('lid'), part('body', part('bolt'))]);
    expect(takeParts(tree, 5)).to.deep.equal(tree);
  });

  it('start a transfer function from a few points that give nearly the same', () => {
    const points = Array.from({ length: 33 }, (_, value) => ({
      value,
      color: [value / 32, 0, 0],
      opacity: (Math.max(value - 3, 0) / 29) ** 3,
    }));
    const few = simplify(points);
    expect(few.length).to.be.within(3, 7);
    for (const { value, opacity } of points)
      expect(evaluate(few, value).point.opacity).to.be.closeTo(opacity, opacity && 0.05);
  });
});
