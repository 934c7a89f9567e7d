import { expect } from 'chai';
import { expectRefusal, read, upTo } from './files.ts';
import { partPaths, shownValues, totalArea } from './grid-checks.ts';
import { GRID_SAMPLES } from './grid-samples.ts';
import { composite, CUBE_POINTS, CUBES } from './grid-writers.ts';
import { countOuterTriangles } from './recording-sink.ts';
import { vti, vtu } from './writers.ts';

const cubes = Object.fromEntries(CUBES.map((cube, index) => [`${index}.vtu`, vtu(CUBE_POINTS, [[12, ...cube]])]));
const multiBlock = (body, files = cubes) => ({ 'a.vtm': composite('vtkMultiBlockDataSet', body), ...files });
const leaves = (...names) => names.map((name, index) => `<DataSet name="${name}" file="${index}.vtu"/>`).join('');

describe('VTK multi-block files', () => {
  it('keeps the tree of blocks, and the wall between two of them', async () => {
    const result = await read(multiBlock(`<Block index="3"><DataSet name="empty"/>${leaves('left', 'right')}</Block>`));
    expect(partPaths(result)).to.deep.equal(['Block 3/left', 'Block 3/right']);
    expect([countOuterTriangles(result), result.solidCells]).to.deep.equal([24, 2]);
  });

  it('joins the pieces and ranks of one block', async () => {
    for (const body of [
      `<Piece name="a">${leaves('x', 'y')}</Piece>`,
      `<Block name="a">${leaves('rank_0', '')}</Block>`,
    ]) {
      const result = await read(multiBlock(body));
      expect([partPaths(result), countOuterTriangles(result)]).to.deep.equal([['a', 'a'], 20]);
    }
  });

  it('draws an image block by its boundary, and a block that lacks the array plain', async () => {
    const values = (array) => `<CellData>${array('v', 'Float32', upTo(27))}</CellData>`;
    const files = { ...cubes, 'a.vti': vti('0 3 0 3 0 3', values, 'Spacing="1 1 2"') };
    const result = await read(multiBlock(`${leaves('cube')}<DataSet file="a.vti"/>`, files), { array: 'v' });
    expect(shownValues(result)).to.deep.equal([[], upTo(27).filter((cell) => cell !== 13)]);
    expect(totalArea(result)).to.equal(6 + 90);
  });

  it('passes over a table among its blocks, with a warning', async () => {
    const result = await read(multiBlock(`${leaves('cube')}<DataSet name="totals" file="a.vtt"/>`));
    expect(partPaths(result)).to.deep.equal(['cube']);
    expect(result.warnings.join()).to.include('"a.vtt" is a table');
  });

  it('refuses a block that is missing, or is itself composite', async () => {
    await expectRefusal(multiBlock(leaves('a'), {}), /block "0.vtu" is missing/);
    await expectRefusal(multiBlock('<DataSet file="a.vtm"/>'), /holds "vtkMultiBlockDataSet"/);
  });
});

describe('VTK AMR files', () => {
  const older = composite(
    'vtkHierarchicalBoxDataSet',
    `<RefinementRatio level="0" refinement="2"/><DataSet group="0" amr_box="0 1 0 0 0 0" file="0.vti"/>
     <DataSet group="1" amr_box="2 3 0 1 0 1" file="1.vti"/>`,
  );
  for (const [version, changed] of Object.entries({ spacings: {}, 'refinement ratios': { 'a.vthb': older } })) {
    it(`leaves out covered cells and the faces between levels, given ${version}`, async () => {
      const result = await read({ ...GRID_SAMPLES.VTHB, ...changed }, { array: 'v' });
      expect([totalArea(result), result.solidCells]).to.deep.equal([40, 9]);
      expect(shownValues(result)).to.deep.equal([[0], upTo(8)]);
    });
  }

  it('refuses a grid that does not fit its box', async () => {
    const { VTHB } = GRID_SAMPLES;
    await expectRefusal(
      { ...VTHB, 'a.vthb': VTHB['a.vthb'].replace('2 3 0 1', '2 5 0 1') },
      /its AMR box has 4 x 2 x 2/,
    );
  });
});
