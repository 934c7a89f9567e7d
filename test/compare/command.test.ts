import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseHTML } from 'linkedom';
import { runCommand, succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, torus } from '../support/models.ts';

const QUICK = ['--size', '96x64', '--warmup', '1', '--repeats', '2', '--out', 'out'];

async function compare(files, args) {
  const cwd = folderWith(files);
  const { stdout } = await succeed(['compare', ...args, ...QUICK], { cwd, env: { XDG_CACHE_HOME: cwd } });
  const read = (name) => readFileSync(join(cwd, 'out', name), 'utf8');
  return { stdout, read, plots: readdirSync(join(cwd, 'out', 'plots')), report: JSON.parse(read('report.json')) };
}

describe('sortlast compare', () => {
  it('runs every strategy that suits a scene, and writes a self-contained report', async () => {
    const name = '&lt;b&gt;.json';
    const transfer = [0, 255].map((value) => ({ value, color: [1, 0.5, 0], opacity: value / 600 }));
    const nodes = [
      { model: 'ring.ply' },
      { model: 'ring.ply', opacity: 0.4, rotate: [1, 0, 0, 70] },
      { volume: 'ball.nrrd', transfer, scale: 0.1, translate: [-0.8, -0.8, -0.8] },
    ];
    const files = {
      [name]: { nodes },
      'ring.ply': plyOf(torus()),
      'ball.nrrd': nrrdOf(16, ballSamples(16)),
      'out/plots/timeline-tiled-9-measured.svg': 'of an earlier run',
      'out/plots/mine.svg': '<svg xmlns=""/>',
    };
    const { stdout, read, plots, report } = await compare(files, [name, '--workers', '2']);

    const runs = report.runs.map(({ transparency, workers }) => `${transparency} ${workers}`);
    expect(runs).to.deep.equal(['serial 1', 'serial 2', 'tiled 2', 'ranged 2', 'channels 2']);
    for (const run of report.runs) {
      expect(run.wrongPixels).to.be.at.most(1);
      expect(Math.min(run.frameMs, run.bytesPerFrame)).to.be.greaterThan(0);
      expect(run.sharesDevice).to.equal(run.speedUp === undefined);
    }
    expect(stdout)
      .to.match(/^It is too close to call on 2 workers/)
      .and.include('layered was not run');
    expect(report.runs[0].transparentBytesPerWorker).to.be.above(16 ** 3);
    expect(read('frames.csv').match(/,measured,/g)).to.have.length(10);
    expect(read(`plots/${plots[0]}`)).to.match(/^<svg [^>]*xmlns=/);
    expect(plots).to.include.members(['mine.svg', `timeline-tiled-2-${report.rankedBy}.svg`]);
    expect(plots).not.to.include('timeline-tiled-9-measured.svg');

    const { document } = parseHTML(read('report.html'));
    expect(document.querySelector('h1').textContent).to.equal(name);
    expect(document.querySelectorAll('svg')).to.have.length(plots.length - 1);
    const sources = [...document.querySelectorAll('[src], [href]')].map((part) => part.getAttribute('src'));
    expect(sources)
      .to.have.length.greaterThan(10)
      .and.satisfy((all) => all.every((source) => source.startsWith('data:')));
  });

  it('sweeps a built-in scene when given none', async () => {
    const { report, plots } = await compare({}, ['--workers', '1', '--transparency', 'serial']);
    expect(report.runs.map(({ transparentShare }) => transparentShare)).to.deep.equal([0, 0.1, 0.25, 0.5, 0.75, 1]);
    expect(plots).to.include('sweep-1-measured.svg');
  });

  it('refuses an unknown strategy, and a folder that cannot be made', async () => {
    const cwd = folderWith({ file: 'text' });
    const results = await Promise.all(
      [
        ['--transparency', 'tiles'],
        ['--out', 'file'],
      ].map((args) => runCommand(['compare', ...args], { cwd })),
    );
    expect(results.map(({ status }) => status)).to.deep.equal([2, 2]);
    expect(results[0].stderr).to.include('"tiles" is not a strategy');
  });
});
