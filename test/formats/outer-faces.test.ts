import { expect } from 'chai';
import fc from 'fast-check';
import { HIDDEN_CELL } from '../../formats/grid/cell-flags.ts';
import { CellType, findCellShape } from '../../formats/grid/cell-shapes.ts';
import { CellWalker } from '../../formats/grid/cell-walker.ts';
import { CornerList } from '../../formats/writers/mesh-writer.ts';

const POINT_COUNT = 8;
const POINTS = Float32Array.from({ length: 3 * POINT_COUNT }, (_, at) => Math.sin(at * at));
const TYPES = { 3: CellType.triangle, 4: CellType.tetrahedron, 5: CellType.pyramid };

const nameOf = (points) => [...new Set(points)].sort((a, b) => a - b).join();

function blockOf(cells) {
  let end = 0;
  return {
    items: Int32Array.from(cells.flat()),
    ends: Int32Array.from(cells, ({ length }) => (end += length)),
    types: Uint8Array.from(cells, ({ length }) => TYPES[length]),
  };
}

describe('the outer faces of a grid', () => {
  it('are those that an odd number of its visible cells have, in any mix of cells and blocks', () => {
    const indices = [...Array(POINT_COUNT).keys()];
    const distinct = (count) => fc.shuffledSubarray(indices, { minLength: count, maxLength: count });
    const collapsed = distinct(3).map(([a, b, c]) => [a, a, b, c]);
    const points = fc.oneof({ arbitrary: distinct(4), weight: 12 }, distinct(3), distinct(5), collapsed);
    const cell = fc.record({ points, isHidden: fc.nat(9).map((value) => value === 0) });
    const check = (cells, cut) => {
      const expected = new Set();
      for (const { points: own } of cells.filter((each) => !each.isHidden && each.points.length > 3)) {
        for (const places of findCellShape(TYPES[own.length], own.length).faces) {
          const name = nameOf(places.map((place) => own[place]));
          if (name.split(',').length >= 3 && !expected.delete(name)) expected.add(name);
        }
      }
      const lists = cells.map((each) => each.points);
      const face = new CornerList(4);
      const walker = new CellWalker('grid', [blockOf(lists.slice(0, cut)), blockOf(lists.slice(cut))], POINTS, face);
      const found = [];
      walker.walkBoundary(
        Uint8Array.from(cells, ({ isHidden }) => (isHidden ? HIDDEN_CELL : 0)),
        (kind, index) => {
          expect(lists[index]).to.include.members([...face.indices.subarray(0, face.count)]);
          if (kind === 'solid') found.push(nameOf(face.indices.subarray(0, face.count)));
        },
      );
      expect(found).to.have.members([...expected]);
    };
    // Every cell but a few comes twice, so that most points have no outer face.
    const grid = fc
      .tuple(fc.array(cell, { maxLength: 12 }), fc.array(cell, { maxLength: 3 }))
      .map(([twice, once]) => [...twice, ...once, ...twice]);
    fc.assert(fc.property(grid, fc.nat(20), check), { seed: 17, numRuns: 300 });
  });

  it('are refused with the number of the cell that is wrong, in the middle of cells that are alike', () => {
    const block = blockOf(Array(5).fill([0, 1, 2, 3]));
    const open = () => new CellWalker('grid', [blockOf([[0, 1, 2]]), block], POINTS, new CornerList(4));
    block.items[14] = POINT_COUNT;
    expect(open).to.throw('grid: cell 4: index 8 is out of range');
    block.items = block.items.subarray(0, 10);
    expect(open).to.throw('grid: cell 3: its offset 12 is out of order or out of range');
  });
});
