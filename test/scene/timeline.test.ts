import { expect } from 'chai';
import { ROOT, SceneGraph } from '../../scene/graph/index.ts';
import { filmLengthOf, selectStep } from '../../library/view.ts';

/** The step of each frame of a film. */
function play(stepCount, settings) {
  const content = { kind: 'sequence', steps: Array.from({ length: stepCount }, (_, step) => [`/${step}.ply`]) };
  const empty = SceneGraph.empty();
  const edits = [
    { op: 'create', id: 'a', parent: ROOT, content, state: {} },
    { op: 'settings', settings },
  ];
  const graph = empty.apply(empty.number(edits));
  return Array.from({ length: filmLengthOf(graph) }, (_, frame) => selectStep(graph, { frame })).join('');
}

describe('framesPerStep', () => {
  it('stretches steps, or skips some and still ends on the last', () => {
    expect([1, 3, 1.5, 0.5].map((framesPerStep) => play(4, { framesPerStep }))).to.deep.equal([
      '0123',
      '000111222333',
      '001223',
      '023',
    ]);
  });

  it('makes no film of a still', () => {
    expect([play(1, { framesPerStep: 9 }), play(4, { framesPerStep: 9, step: 2 })]).to.deep.equal(['0', '2']);
  });
});
