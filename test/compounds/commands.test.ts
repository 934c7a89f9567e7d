import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { parseConfig } from '../../compounds/index.ts';
import { runCommand, succeed } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { configText, divided } from './configs.ts';
import { plannerOf } from './rays.ts';

describe('sortlast config and sortlast check', () => {
  it('print a config for hosts, which passes its check and can be drawn', async () => {
    const options = ['--hosts', 'localhost,127.0.0.1', '--workers', '4', '--transparency', 'ranged'];
    const { stdout } = await succeed(['config', ...options, '--compositing', 'binary-swap']);
    expect(parseConfig(stdout, 'printed.eqc').compounds[0].transparency).to.equal('ranged');
    expect(plannerOf(stdout).slots.map(({ host }) => host)).to.deep.equal([
      'localhost',
      'localhost',
      '127.0.0.1',
      '127.0.0.1',
    ]);
    const cwd = folderWith({ 'four.eqc': stdout });
    const checked = await succeed(['check', 'four.eqc', '--diagram', 'four.svg'], { cwd });
    expect(checked.stderr).to.equal('');
    expect(checked.stdout).to.include('"worker1" -> "worker0": frame "worker1>worker0, round 1"');
    expect(readFileSync(join(cwd, 'four.svg'), 'utf8')).to.match(/<svg.*worker3/s);
  });

  it('exit with 2 for a lost part, name every finding, and run no launch command', async () => {
    const node = 'node { host "localhost" attributes { launch_command "touch launched" } pipe {';
    const text = configText(divided(['range [ 0 .4 ] outputframe {}', 'range [ .5 1 ]'])).replace(
      'appNode { pipe {',
      node,
    );
    const cwd = folderWith({ 'gap.eqc': text });
    const { status, stdout, stderr } = await runCommand(['check', 'gap.eqc'], { cwd });
    expect(status).to.equal(2);
    expect(stdout).to.include('"c1"  range [ 0.5 1 ]  draws');
    expect(stderr.trim().split('\n')).to.deep.equal([
      'sortlast: gap.eqc:4:27: warning: output frame "frame.c0" is read by no input',
      'sortlast: gap.eqc:3:1: error: the ranges leave a gap: no compound draws [ 0.4 0.5 ] for channel "c0"',
    ]);
    expect(existsSync(join(cwd, 'launched'))).to.equal(false);
  });
});
