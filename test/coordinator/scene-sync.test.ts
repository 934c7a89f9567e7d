import { expect } from 'chai';
import { ScenePublisher } from '../../coordinator/scene-publisher.ts';
import { SceneReplica } from '../../worker/scene-replica.ts';
import { assetsFor, CAMERA, edited, graphOf, model, modelAsset } from '../scene/assets.ts';

describe('scene sync', () => {
  const asset = modelAsset();
  const loaded = (graph) => ({ graph, assets: assetsFor(graph, () => asset) });
  const first = graphOf(model('a'), model('b'));
  const second = edited(first, { op: 'set', id: 'b', state: { opacity: 0.5 } });
  const third = edited(second, { op: 'delete', id: 'a' }, { op: 'settings', settings: { haze: { start: 1, end: 2 } } });

  function connect() {
    const replica = new SceneReplica();
    const worker = {
      messageCount: 0,
      frameCount: 0,
      send: ({ scene }, [bytes]) => {
        worker.messageCount++;
        replica.update({ key: '', ...scene, bytes });
      },
      listAt: (sceneVersion) =>
        replica.renderListFor({ stamp: { sceneVersion, frame: ++worker.frameCount }, camera: CAMERA, step: 0 }),
      nodesAt: (version) => worker.listAt(version).surfaces.map(({ node, color }) => `${node} ${color[3]}`),
    };
    return worker;
  }

  it('gives each frame its own scene, in whatever order they come, also on a worker that joins late', () => {
    const [early, late] = [connect(), connect()];
    const publisher = new ScenePublisher(early.send, () => 1);
    const versions = [first, third, second].map((graph) => publisher.publish(loaded(graph)));
    publisher.catchUp(late.send);
    for (const worker of [early, late]) {
      expect(versions.map(worker.nodesAt)).to.deep.equal([['a 1', 'b 1'], ['b 0.5'], ['a 1', 'b 0.5']]);
      expect(versions.map((version) => worker.listAt(version).haze?.end)).to.deep.equal([undefined, 2, undefined]);
    }
  });

  it('sends nothing for a scene that stands still, and keeps the items that an edit did not touch', () => {
    const worker = connect();
    const publisher = new ScenePublisher(worker.send, () => undefined);
    const draw = (graph) => worker.listAt(publisher.publish(loaded(graph))).surfaces;
    const before = draw(first);
    expect(draw(first)).to.equal(before);
    expect(worker.messageCount).to.equal(2);
    expect(draw(second)[0]).to.equal(before[0]);
    expect(worker.messageCount).to.equal(3);
    expect(() => worker.listAt(1)).to.throw('not held');
  });
});
