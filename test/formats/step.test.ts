// Each reading starts the tessellator anew, which takes a while, so STEP is not among the samples that are fuzzed.
import { expect } from 'chai';
import { restoreTree } from '../../formats/step/assembly.ts';
import { expectNear, expectRefusal, read } from './files.ts';
import { step } from './step-writer.ts';

const BOLT = { name: 'bolt', color: [1, 0.5, 0] };
const FIXING = {
  name: 'Gr\\X2\\00F6\\X0\\sse',
  components: [
    [BOLT, 2],
    [{ name: 'nut' }, 4],
  ],
};
const ENGINE = step({
  name: 'engine',
  components: [
    [
      {
        name: 'head',
        components: [
          [FIXING, 10],
          [FIXING, 20],
        ],
      },
      100,
    ],
    [BOLT, 0],
  ],
});

describe('a STEP file', () => {
  it('gives its solids in millimetres, with their colours and the whole tree, however its text is saved', async () => {
    const lowerCase = ENGINE.replaceAll(/'[^']*'|[A-Z]+/g, (token) => (token[0] === "'" ? token : token.toLowerCase()));
    const saved = `\ufeff${lowerCase.replaceAll(';\n', " ; /* it's a comment */\r\n")}\x1a`;
    const { placements, namedParts, zUpFront } = await read({ 'a.STP': saved });
    const pathOf = (index) =>
      index === undefined ? '' : `${pathOf(namedParts[index].parent)}/${namedParts[index].name}`;
    const fixing = ['/engine/head/Grösse/bolt', '/engine/head/Grösse/nut'];
    expect(placements.map(({ namedPart }) => pathOf(namedPart))).to.deep.equal([...fixing, ...fixing, '/engine/bolt']);
    const farthest = placements.map(({ part }) => Math.max(...part.at('positions').map(([x]) => x)));
    expectNear(farthest, [1130, 1150, 1230, 1250, 10]);
    expect(placements.map(({ part }) => part.count)).to.deep.equal([4, 4, 4, 4, 4]);
    expectNear(placements[0].part.material.color, [1, 0.5, 0, 1], 1e-3);
    expect([placements[1].part.material.color, zUpFront]).to.deep.equal([undefined, [0, -1, 0]]);
  });

  it('keeps a subassembly flat if its solids could be matched in several ways', () => {
    const leaf = (name) => ({ name, components: [] });
    const products = [leaf('a'), leaf('b')];
    const pair = { name: 'pair', components: products };
    const root = (names) => ({ name: 'pair', meshes: [...names.keys()], children: [] });
    const restore = (...names) =>
      restoreTree(root(names), [pair, ...products], names).children.map(({ meshes }) => meshes);
    expect(restore('', '')).to.deep.equal([[0], [1]]);
    expect([restore('', '', 'b'), restore('', '', '')]).to.deep.equal([[[0, 1], [2]], []]);
  });

  it('is refused if it is cut, or keeps its parts in other files', async () => {
    for (const length of [5, 100, ENGINE.length - 9])
      await expectRefusal({ 'a.step': ENGINE.slice(0, length) }, /cut off|not a STEP file/);
    const external = ENGINE.replace('DATA;', "DATA;#900=DOCUMENT_FILE('nut.stp','',$,#1,'',$);");
    await expectRefusal({ 'a.step': external }, /other files, such as "nut.stp"/);
  });

  it('is refused if it is corrupted', async () => {
    const unresolved = ENGINE.replace(/#\d+ = POLY_LOOP.*/, '');
    await Promise.all([
      expectRefusal({ 'a.step': unresolved }, /damaged \(unresolved reference\)/),
      expectRefusal({ 'a.step': ENGINE.replace('= CLOSED', '( CLOSED') }, /damaged \(incorrect syntax/),
    ]);
  });
});
