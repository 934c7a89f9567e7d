// A bare Debian system in a folder, with a copy of this checkout. Commands run in it without root and without a network.
import { execFile } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { shellQuote } from '../../coordinator/launch-command.ts';
import { folderWith } from '../support/folder.ts';

const CHECKOUT = fileURLToPath(new URL('../../', import.meta.url));
const NOBODY = '65534:65534';

async function shell(script, cwd) {
  const { stdout } = await promisify(execFile)('sh', ['-ec', script], { cwd, maxBuffer: 2 ** 26 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout.slice(-2000)}`);
  });
  return stdout.trim();
}

/** Node's own build, which runs on glibc 2.28. The one that runs these tests may be a distribution's, and need more. */
export async function fetchPortableNode() {
  const folder = folderWith();
  await shell(`tar -xzf "$(npm pack --silent node-linux-${process.arch}@20.19.0)" package/bin/node`, folder);
  return join(folder, 'package/bin/node');
}

export class Chroot {
  root = folderWith();
  /** The user's home folder, as it is seen from outside. */
  home = join(this.root, 'home/user');

  /** Installs from the mirror that this machine's apt uses. */
  async install(suite, packages, node) {
    const mirror = await shell(`apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -1`);
    const include = packages.length > 0 ? `--include=${packages.join()}` : '';
    await shell(`debootstrap --variant=minbase ${include} ${suite} . ${mirror}; chmod 755 .`, this.root);
    const npm = dirname(dirname(realpathSync(await shell('command -v npm'))));
    mkdirSync(join(this.home, 'sortlast/node_modules'), { recursive: true });
    const steps = [
      `cp ${shellQuote(await node)} usr/local/bin; cp -r ${shellQuote(npm)} usr/local/lib/npm`,
      'for name in npm npx; do ln -s ../lib/npm/bin/$name-cli.js usr/local/bin/$name; done',
      `tar -C ${shellQuote(CHECKOUT)} --exclude=./node_modules --exclude=./.git -c . | tar -x -C home/user/sortlast`,
      `chown -R ${NOBODY} home/user`,
    ];
    await shell(steps.join('\n'), this.root);
  }

  /** Runs a script in the checkout, and resolves to all that it printed. */
  run(script, mounts = {}) {
    const readOnly = { 'home/user/sortlast/node_modules': join(CHECKOUT, 'node_modules'), ...mounts };
    const inside = ['env', '-i', 'HOME=/home/user', 'PATH=/usr/local/bin:/usr/bin:/bin', 'sh', '-ec'];
    const steps = [
      ...Object.entries(readOnly).map(([to, from]) => `mkdir -p ${to}; mount --bind -o ro ${shellQuote(from)} ${to}`),
      'mount -t proc none proc; mount --rbind /dev dev',
      `exec chroot --userspec=${NOBODY} . ${inside.join(' ')} ${shellQuote(`cd ~/sortlast\n${script}`)} 2>&1`,
    ];
    return shell(`unshare --mount --net sh -ec ${shellQuote(steps.join('\n'))}`, this.root);
  }
}
