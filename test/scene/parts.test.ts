import { expect } from 'chai';
import { buildRenderList, locatePlace } from '../../scene/graph/index.ts';
import { findUnmatchedPartKeys } from '../../scene/loading/part-warnings.ts';
import { assetsFor, CAMERA, graphOf, model, modelAsset } from './assets.ts';

const [RED, BLUE] = [
  [1, 0, 0],
  [0, 0, 1],
];

/** Engine holds Housing and Gearbox, and each of those a bolt. Every part has ten triangles of its own. */
const ENGINE = modelAsset({ counts: [10, 10, 10, 10, 10] });
ENGINE.namedParts = [
  { name: 'Engine' },
  { name: 'Housing', parent: 0 },
  { name: 'Bolt 1', parent: 1 },
  { name: 'Gearbox', parent: 0 },
  { name: 'Bolt 2', parent: 3 },
];
ENGINE.placements.forEach((placement, index) => (placement.namedPart = index));

function sceneWith(parts, state = {}, asset = ENGINE) {
  const graph = graphOf(model('m', { parts, ...state }));
  return { graph, assets: assetsFor(graph, () => asset) };
}
const listOf = ({ graph, assets }) => buildRenderList(graph, assets, CAMERA, 0);
const shownNames = (parts) =>
  listOf(sceneWith(parts)).surfaces.map(({ placement }) => ENGINE.namedParts[placement].name);

describe('the styles of named parts', () => {
  it('hold below a part until another key sets the same thing', () => {
    const { surfaces } = listOf(
      sceneWith({ 'Bolt*': { color: RED }, Engine: { color: BLUE }, Housing: { opacity: 0.5 } }),
    );
    const colors = surfaces.map(({ color }) => color.join(''));
    expect(colors).to.deep.equal(['0011', '0010.5', '1000.5', '0011', '1001']);
    expect(surfaces.map(({ transparent }) => transparent)).to.deep.equal([false, true, true, false, false]);
  });

  it("multiply the node's opacity once, however deep a wildcard matches", () => {
    const { surfaces } = listOf(sceneWith({ '*': { opacity: 0.5 } }, { opacity: 0.5 }));
    expect(surfaces.map(({ color }) => color[3])).to.deep.equal(Array(5).fill(0.25));
  });

  it('can show one assembly alone', () => {
    expect(shownNames({ Gearbox: { visible: true }, '*': { visible: false } })).to.deep.equal(['Gearbox', 'Bolt 2']);
  });

  it('take paths, and treat all but a star as plain text', () => {
    const hidden = { visible: false };
    expect(shownNames({ '*/Gearbox/*': hidden, 'Engine/Housing': hidden })).to.deep.equal(['Engine', 'Gearbox']);
    expect(shownNames({ 'Bolt .': hidden, '(*': hidden, 'Bolt*t 1': hidden })).to.have.length(5);
  });

  it('give a message for a key that matches nothing, with the choices', () => {
    const messages = findUnmatchedPartKeys(sceneWith({ Housng: {}, 'Bolt*': {} }));
    expect(messages).to.have.length(1);
    expect(messages[0]).to.match(/"Housng"; it has "Engine", "Housing"/);
  });
});

describe('a pick', () => {
  it('names the part, and counts primitives through the file even if earlier ones are hidden', () => {
    const list = listOf(sceneWith({ Housing: { visible: false } }));
    const expected = { node: 'm', primitive: 43, part: 'Bolt 2', partPath: 'Engine/Gearbox/Bolt 2' };
    expect(locatePlace(list, 23)).to.deep.equal(expected);
  });

  it('counts through the instances of a group', () => {
    const asset = modelAsset({ counts: [10, 3] });
    asset.placements[0].instances = { count: 100 };
    const list = listOf(sceneWith(undefined, {}, asset));
    expect([995, 1001].map((place) => locatePlace(list, place).primitive)).to.deep.equal([995, 1001]);
    expect(list.surfaces[1].place).to.equal(1000);
  });
});
