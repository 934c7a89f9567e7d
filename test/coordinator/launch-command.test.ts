import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { InputError } from '../../common/errors.ts';
import { isChildProcess, buildRemoteCommand } from '../../coordinator/launch-command.ts';
import { shareOfCores } from '../../coordinator/pin.ts';
import { findSlots } from '../../coordinator/index.ts';

const AWKWARD = ['/opt/my node/bin', "it's", '"q"', '$(echo no)', '`echo no`', 'a;b', '-dash', '*', '\\', '%h'];
const PRINTER = ['printf', '[%s]'];
const printed = (words) => words.map((word) => `[${word}]`).join('');

const wordsFor = (slot, launcher = 'ssh') =>
  buildRemoteCommand({ name: 'n', host: 'far', ...slot }, AWKWARD, { launcher, workerCommand: PRINTER }).words;

/** What sshd does with the words after the host. */
const runRemotely = (words) => execFileSync('sh', ['-c', words.join(' ')], { encoding: 'utf8' });

describe('launch commands', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('carries any words through ssh and its remote shell unchanged', () => {
    expect(runRemotely(wordsFor({}).slice(-1))).to.equal(printed(AWKWARD));
  });

  it('gives ssh a host as a host, whatever it looks like', () => {
    expect(wordsFor({ host: '-oProxyCommand=x y' }).slice(-3, -1)).to.deep.equal(['--', '-oProxyCommand=x y']);
  });

  it("fills in Equalizer's default command, with the host as text in the name of the log", () => {
    const host = "o'dd $HOME";
    const words = wordsFor({ host, launchCommand: 'ssh -n %h %c --eq-logfile %q%d/%h.%n.log%q' });
    expect(words.slice(0, 3)).to.deep.equal(['ssh', '-n', host]);
    const log = `${process.cwd()}/${host}.n.log`;
    expect(runRemotely(words.slice(3))).to.equal(printed([...AWKWARD, '--eq-logfile', log]));
  });

  it("leaves a template's own shell syntax to the remote shell, in either kind of quote", () => {
    const words = wordsFor({ host: '$x"', launchQuote: '"', launchCommand: 'rsh %h printf %q<%h>%q && %c' });
    expect(runRemotely(words.slice(2))).to.equal(`<$x">${printed(AWKWARD)}`);
  });

  it('passes words as they are to a command with no shell, and appends the worker if it is not named', () => {
    expect(wordsFor({ launchCommand: '%c' }).slice(-AWKWARD.length)).to.deep.equal(AWKWARD);
    const words = wordsFor({ host: 'a b', launchCommand: 'jsrun --host=%h' });
    expect([words[1], ...words.slice(-AWKWARD.length)]).to.deep.equal(['--host=a b', ...AWKWARD]);
  });

  it('refuses a host that a launcher would read as something else', () => {
    expect(() => wordsFor({ host: '-x', launchCommand: 'ssh %h %c' })).to.throw(InputError, '"-x"');
    expect(() => wordsFor({ host: '-x' }, 'mpirun')).to.throw(InputError, 'mpirun');
    expect(() => wordsFor({ host: 'a,b' }, 'slurm')).to.throw(InputError, 'srun');
  });

  it('needs no launcher for this host, unless one was asked for', () => {
    expect(isChildProcess({ host: 'localhost' }, {})).to.equal(true);
    expect(isChildProcess({ host: 'localhost' }, { launcher: 'mpirun' })).to.equal(false);
    expect(isChildProcess({ host: 'far', launchCommand: 'x' }, { local: true })).to.equal(true);
  });
});

describe('slots', () => {
  it('spreads a number of workers over the hosts', async () => {
    expect(await findSlots({ hosts: ['a', 'b'], workers: 3 })).to.deep.equal([
      { name: 'a/0', host: 'a' },
      { name: 'b/0', host: 'b' },
      { name: 'a/1', host: 'a' },
    ]);
  });

  it('gives pinned workers equal shares of the allowed cores', () => {
    const cores = [2, 3, 6, 7, 9];
    expect([0, 1].map((turn) => shareOfCores(cores, turn, 2).join())).to.deep.equal(['2,3', '6,7']);
    expect([0, 4, 5].map((turn) => shareOfCores(cores, turn, 6).join())).to.deep.equal(['2', '9', '2']);
  });
});
