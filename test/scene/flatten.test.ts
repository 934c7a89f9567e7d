import { expect } from 'chai';
import { transformPoint } from '../../common/geometry.ts';
import { locatePlace, buildRenderList } from '../../scene/graph/index.ts';
import { resolveGraph } from '../../scene/graph/resolve.ts';
import { assetsFor, CAMERA, create, edited, graphOf, group, model, modelAsset, volumeAsset } from './assets.ts';

const plain = modelAsset();
const listOf = (graph, asset = plain, camera = CAMERA) =>
  buildRenderList(
    graph,
    assetsFor(graph, () => asset),
    camera,
    0,
  );
const nodesOf = ({ surfaces }) => surfaces.map(({ node }) => node);
const expectNear = (actual, expected) => actual.forEach((value, at) => expect(value).to.be.closeTo(expected[at], 1e-9));

describe('flattening a scene', () => {
  it('scales, then rotates, then translates, from the inside out and in double precision', () => {
    const inner = { scale: [2, 1, 1], rotate: [0, 0, 1, 90], translate: [0, 0, 0.001] };
    const [{ matrix }] = listOf(graphOf(group('g', { translate: [1e6, 0, 0] }), model('m', inner, 'g'))).surfaces;
    expectNear(transformPoint(matrix, [1, 0, 0]), [1e6, 2, 0.001]);
  });

  it('multiplies opacities, and takes the nearest colour above', () => {
    const above = group('g', { opacity: 0.5, color: [1, 0, 0] });
    const { surfaces } = listOf(
      graphOf(above, model('a', { opacity: 0.5 }, 'g'), model('b', { color: [0, 1, 0] }, 'g'), model('c')),
    );
    expect(surfaces.slice(0, 2).map(({ color }) => color)).to.deep.equal([
      [1, 0, 0, 0.25],
      [0, 1, 0, 0.5],
    ]);
    expect(surfaces.map(({ transparent }) => transparent)).to.deep.equal([true, true, false]);
    expect(surfaces.map(({ recolored }) => recolored)).to.deep.equal([true, true, false]);
  });

  it("counts a material's alpha only if it blends", () => {
    const itemOf = (alpha) =>
      listOf(graphOf(model('m')), modelAsset({ material: { alpha, color: [0, 0, 1, 0.5] } })).surfaces[0];
    expect(itemOf('opaque')).to.deep.include({ color: [0, 0, 1, 1], transparent: false });
    expect(itemOf('blend')).to.deep.include({ color: [0, 0, 1, 0.5], transparent: true });
  });

  it('leaves out what is hidden or fully clear, with all below it', () => {
    const graph = graphOf(
      group('g', { visible: false }),
      model('a', { visible: true }, 'g'),
      model('b', { opacity: 0 }),
      model('c'),
    );
    expect(nodesOf(listOf(graph))).to.deep.equal(['c']);
  });

  it('shows one child of a switch, and of an lod node by distance', () => {
    const under = (kind, state) => graphOf(create('p', { kind }, state), model('a', {}, 'p'), model('b', {}, 'p'));
    expect(nodesOf(listOf(under('switch', { selected: 1 })))).to.deep.equal(['b']);
    const lod = under('lod', { distances: [10, 20], translate: [0, 0, -1] });
    const from = (z) => nodesOf(listOf(lod, plain, { ...CAMERA, position: [0, 0, z] }));
    expect([8, 10, 30, 8].map(from)).to.deep.equal([['a'], ['b'], [], ['a']]);
  });

  it('fades between levels, one of which is always opaque', () => {
    const lod = graphOf(
      create('p', { kind: 'lod' }, { distances: [10], fade: 4 }),
      model('a', {}, 'p'),
      model('b', {}, 'p'),
    );
    const from = (z) =>
      listOf(lod, plain, { ...CAMERA, position: [0, 0, z] }).surfaces.map(({ node, color }) => node + color[3]);
    expect([8, 9, 10, 11, 12].map(from)).to.deep.equal([['a1'], ['a1', 'b0.5'], ['a1', 'b1'], ['a0.5', 'b1'], ['b1']]);
  });

  it('scales a radius with its node, and keeps light points at a pixel or more', () => {
    const cloud = modelAsset();
    cloud.parts[0].primitive = 'points';
    const graph = graphOf(
      group('g', { scale: 2, radius: 0.5, lightPoints: true }),
      model('m', { pointSize: 0.2 }, 'g'),
    );
    const [spheres, flat] = listOf(graph, cloud).surfaces;
    expect(spheres).to.deep.include({ radius: { max: 1 }, unlit: true, isLight: true });
    expect(flat).to.deep.include({ radius: undefined, size: 1, unlit: true, isLight: true });
  });

  it('turns a billboard to the eye, freely or about its axis', () => {
    const camera = { ...CAMERA, position: [3, 4, 0] };
    const frontOf = (state) => {
      const [{ matrix }] = listOf(
        graphOf(create('p', { kind: 'billboard' }, state), model('m', {}, 'p')),
        plain,
        camera,
      ).surfaces;
      return transformPoint(matrix, [0, 0, 1]);
    };
    expectNear(frontOf({}), [0.6, 0.8, 0]);
    expectNear(frontOf({ axis: [0, 1, 0] }), [1, 0, 0]);
  });

  it('keeps every object that an edit or a move of the camera did not touch', () => {
    const graph = graphOf(model('a'), model('b'));
    const first = listOf(graph);
    expect(listOf(graph, plain, { ...CAMERA, fov: 10 }).surfaces).to.equal(first.surfaces);
    const next = listOf(edited(graph, { op: 'set', id: 'b', state: { opacity: 0.5 } }));
    expect(next.surfaces[0]).to.equal(first.surfaces[0]);
    expect(next.volumes).to.equal(first.volumes);
    expect([first, next].map(({ surfaces }) => surfaces[1].transparent)).to.deep.equal([false, true]);
  });

  it('numbers primitives in scene order, and finds the way back', () => {
    const flat = listOf(graphOf(model('a'), model('b')), modelAsset({ counts: [10, 5] }));
    expect(flat.surfaces.map(({ place }) => place)).to.deep.equal([0, 10, 15, 25]);
    expect([9, 15, 27, 30].map((place) => locatePlace(flat, place))).to.deep.equal([
      { node: 'a', primitive: 9 },
      { node: 'b', primitive: 0 },
      { node: 'b', primitive: 12 },
      undefined,
    ]);
  });

  it('shifts places when 32 bits cannot number all primitives', () => {
    const { placeShift, surfaces } = listOf(graphOf(model('a'), model('b'), model('c')), modelAsset({ counts: [2e9] }));
    expect([placeShift, ...surfaces.map(({ place }) => place)]).to.deep.equal([1, 0, 1e9, 2e9]);
  });

  it('colours by an array in viridis, unless the node has a colour', () => {
    const asset = modelAsset({ scalar: { name: 'p', range: [2, 4] } });
    const [mapped, colored] = listOf(graphOf(model('a'), model('b', { color: [1, 0, 0] })), asset).surfaces;
    const bytes = new Uint8Array(mapped.colorMap.colors.buffer);
    expect([...bytes.subarray(0, 4), ...bytes.subarray(-4)]).to.deep.equal([68, 1, 84, 255, 253, 231, 37, 255]);
    expect([mapped.colorMap.range, colored.colorMap]).to.deep.equal([[2, 4], undefined]);
  });

  it('thins an opaque scan around its segmentation, unless a cut shows the labels', () => {
    const levels = [{ dims: [100, 100, 100] }];
    const scan = { ...volumeAsset([0, 1], Array(256).fill(1)), levels };
    const mask = { ...scan, distribution: { ...scan.distribution, labels: [0, 1], featureSize: 9 } };
    const transfer = [{ value: 0, color: [1, 1, 1], opacity: 1 }];
    const graph = graphOf(
      create('scan', { kind: 'volume', path: '/scan' }, { transfer }),
      create('mask', { kind: 'volume', path: '/mask' }),
    );
    const volumesOf = (one) =>
      buildRenderList(
        one,
        assetsFor(one, (path) => (path === '/scan' ? scan : mask)),
        CAMERA,
        0,
      ).volumes;
    const [thinned, labels] = volumesOf(graph);
    expect(labels).to.include({ interpolation: 'nearest', overlay: 0.6 });
    expect((1 - thinned.transfer[0].opacity) ** (50 / thinned.unitDistance)).to.be.within(0.2, 0.5);
    const clipped = edited(graph, { op: 'settings', settings: { clip: { normal: [0, 0, 1], offset: 50 } } });
    expect(volumesOf(clipped)[0].transfer).to.deep.equal(transfer);
  });

  it('shows a volume of one slice as an opaque picture', () => {
    const slice = { ...volumeAsset([0, 1], Array(256).fill(1)), levels: [{ dims: [9, 9, 1] }] };
    const graph = graphOf(create('v', { kind: 'volume', path: '/slice' }, { shaded: true }));
    const [{ transfer, shaded }] = listOf(graph, slice).volumes;
    expect([shaded, ...new Set(transfer.map(({ opacity }) => opacity))]).to.deep.equal([false, 1]);
  });

  describe('with a sequence', () => {
    const graph = graphOf(create('s', { kind: 'sequence', steps: [['0'], ['1'], ['2'], ['3'], ['4']] }));
    const at = (step, assetOf) => {
      const assets = assetsFor(graph, assetOf, step);
      return buildRenderList(resolveGraph({ graph, assets }), assets, CAMERA, step);
    };

    it('holds one colour range, also when the first step is at rest', () => {
      const assetOf = (path) =>
        modelAsset({ counts: [Number(path) + 1], scalar: { name: 'p', range: [0, Number(path)] } });
      const items = [0, 1, 4, 9].map((step) => at(step, assetOf).surfaces[0]);
      expect(items.map(({ part }) => part.count)).to.deep.equal([1, 2, 5, 5]);
      for (const { colorMap } of items) expect(colorMap.range).to.deep.equal([0, 4]);
    });

    it('holds one transfer function', () => {
      const assetOf = (path) => volumeAsset([0, Number(path) + 1], Array(256).fill(1));
      expect(at(1, assetOf).volumes[0].transfer).to.deep.equal(at(3, assetOf).volumes[0].transfer);
    });
  });
});
