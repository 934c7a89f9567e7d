// A small site in network namespaces: a head node with the model, and three hosts with sshd that cannot see it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { shellQuote } from '../../coordinator/launch-command.ts';
import { bandOf, until } from '../coordinator/rig.ts';
import { COMMAND } from '../support/command.ts';

export const HEAD = '192.0.2.100';
export const HOSTS = ['192.0.2.1', '192.0.2.2', '192.0.2.3'];

const ip = (...words) => execFileSync('ip', words, { encoding: 'utf8' });

function writeScene(folder) {
  const triangles = bandOf(1, 4000);
  const vertices = triangles.flat().map((corner) => `v ${corner.join(' ')}`);
  const faces = triangles.map((_, index) => `f ${index * 3 + 1} ${index * 3 + 2} ${index * 3 + 3}`);
  writeFileSync(join(folder, 'band.obj'), [...vertices, ...faces].join('\n'));
  const nodes = [
    { model: 'band.obj', color: [0.9, 0.3, 0.1], scale: 0.7, rotate: [1, 0, 0, -20] },
    { model: 'band.obj', color: [0.2, 0.5, 1], opacity: 0.5 },
  ];
  writeFileSync(join(folder, 'scene.json'), JSON.stringify({ nodes }));
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), 'site-'));
  /** What only the head node sees: the model, its cache and the pictures. */
  home = join(this.folder, 'home');
  #namespaces = new Map([HEAD, ...HOSTS].map((address, index) => [address, `sortlast-${process.pid}-${index}`]));

  async build() {
    for (const folder of ['home', 'bin']) mkdirSync(join(this.folder, folder));
    writeScene(this.home);
    this.install('sortlast', `exec ${shellQuote(process.execPath)} ${shellQuote(COMMAND)} "$@"`);
    this.#wire();
    this.#configureSsh();
    await Promise.all(HOSTS.map((host, index) => this.#boot(host, index)));
  }

  /** Starts a command on a node. `done` resolves to its exit status, and `output` grows meanwhile. */
  start(words, { on = HEAD, env } = {}) {
    const child = spawn('ip', ['netns', 'exec', this.#namespaces.get(on), ...words], {
      cwd: on === HEAD ? this.home : '/',
      env: {
        ...process.env,
        PATH: `${this.folder}/bin:${process.env.PATH}`,
        XDG_CACHE_HOME: `${this.home}/cache`,
        ...env,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const run = { child, output: '', done: once(child, 'close').then(([status]) => status) };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text));
    return run;
  }

  async run(words, options) {
    const run = this.start(words, options);
    if ((await run.done) !== 0) throw new Error(`${words.join(' ')} failed:\n${run.output}`);
    return run.output;
  }

  setLink(host, state) {
    ip('-n', this.#namespaces.get(HEAD), 'link', 'set', `port${HOSTS.indexOf(host)}`, state);
  }

  /** The processes on a node whose command line has some text in it. */
  processesOn(node, text = '') {
    const pids = ip('netns', 'pids', this.#namespaces.get(node)).split('\n').filter(Boolean).map(Number);
    return pids.filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(text);
      } catch {
        return false;
      }
    });
  }

  destroy() {
    const existing = ip('netns', 'list').split(/\s+/);
    for (const [node, name] of this.#namespaces) {
      if (!existing.includes(name)) continue;
      for (const pid of this.processesOn(node))
        execFileSync('sh', ['-c', `kill -KILL ${pid} || true`], { stdio: 'ignore' });
      ip('netns', 'delete', name);
    }
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Puts a shell script on the path of the commands that are started here. */
  install(name, text) {
    writeFileSync(join(this.folder, 'bin', name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }

  /** The switch is in the head node's namespace, so nothing here touches the machine's own network. */
  #wire() {
    const head = this.#namespaces.get(HEAD);
    for (const name of this.#namespaces.values()) ip('netns', 'add', name);
    ip('-n', head, 'link', 'add', 'eth0', 'type', 'bridge');
    for (const [index, host] of HOSTS.entries()) {
      ip(
        '-n',
        head,
        'link',
        'add',
        `port${index}`,
        'type',
        'veth',
        'peer',
        'name',
        'eth0',
        'netns',
        this.#namespaces.get(host),
      );
      ip('-n', head, 'link', 'set', `port${index}`, 'master', 'eth0', 'up');
    }
    for (const [address, name] of this.#namespaces) {
      ip('-n', name, 'address', 'add', `${address}/24`, 'dev', 'eth0');
      for (const device of ['lo', 'eth0']) ip('-n', name, 'link', 'set', device, 'up');
    }
  }

  #configureSsh() {
    const at = (name) => join(this.folder, name);
    for (const key of ['host_key', 'user_key'])
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', at(key)]);
    writeFileSync(at('known_hosts'), `* ${readFileSync(at('host_key.pub'), 'utf8')}`);
    const client = [`IdentityFile ${at('user_key')}`, 'IdentitiesOnly yes', `UserKnownHostsFile ${at('known_hosts')}`];
    const server = [
      `HostKey ${at('host_key')}`,
      `AuthorizedKeysFile ${at('user_key.pub')}`,
      'StrictModes no',
      'PidFile none',
    ];
    writeFileSync(at('ssh_config'), [...client, 'Host alias*', `HostName ${HOSTS[0]}`].join('\n'));
    writeFileSync(at('sshd_config'), [...server, 'SetEnv HOME=/run TMPDIR=/run'].join('\n'));
    this.install('ssh', `exec /usr/bin/ssh -F ${at('ssh_config')} "$@"`);
  }

  /** A host's /run is its own, and serves as its home and temporary folder. */
  async #boot(host, index) {
    const steps = [
      `hostname host${index}`,
      ...[this.home, '/run'].map((folder) => `mount -t tmpfs none ${folder}`),
      'mkdir /run/sshd',
      `exec /usr/sbin/sshd -D -e -f ${this.folder}/sshd_config`,
    ];
    const sshd = this.start(['unshare', '--mount', '--uts', 'sh', '-ec', steps.join('\n')], { on: host });
    await until(() => sshd.output.includes('Server listening') || sshd.child.exitCode !== null, 'sshd listens');
    if (sshd.child.exitCode !== null) throw new Error(`sshd did not start: ${sshd.output}`);
  }
}
