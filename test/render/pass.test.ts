import { expect } from 'chai';
import { openGpu } from '../../render/gpu/open.ts';
import { PassGraph } from '../../render/graph/pass-graph.ts';
import { declarationsOf, sourceOf } from '../../render/graph/pass.ts';

describe('a pass', () => {
  it('keeps its declarations however its functions are laid out', () => {
    const code = `fn a() -> u32 { return 1u; }
      var<uniform> one: u32; // A brace: {
      @compute @workgroup_size(1) fn main() { if (true) { a(); } }
      struct Two { x: u32 }`;
    expect(declarationsOf(code).replace(/\s+/g, ' ').trim()).to.equal('var<uniform> one: u32; struct Two { x: u32 }');
  });

  it('refuses a constant that is no 32-bit integer', () => {
    expect(sourceOf({ shaders: [], constants: { TOP: 1 << 31 } })).to.include('const TOP = 2147483648u;');
    expect(() => sourceOf({ shaders: [], constants: { GAIN: 0.5 } })).to.throw('GAIN is 0.5');
  });

  it('names the file and line at which its shader does not compile', async () => {
    const graph = new PassGraph(await openGpu());
    // The second file needs functions of a third, which is left out.
    graph.compile({ shaders: ['region', 'clip'], constants: { SCENE_PLANES: 0 } }, {});
    const error = await graph.finish().catch((error) => error);
    expect(error.message).to.match(/^A shader does not compile.*render\/clip\.wgsl:\d+:\d+ error: unresolved/s);
  });
});
