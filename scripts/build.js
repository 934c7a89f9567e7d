// Builds dist/. Each step is a command; one with sources and a product is skipped while the product is newer.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** Runs a command of an installed package with this Node, which needs no shell on any platform. */
function run(packageName, command, args) {
  const folder = join(root, 'node_modules', packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { status } = spawnSync(process.execPath, [join(folder, bin[command]), ...args], {
    cwd: root,
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}

export function isStale(product, sources) {
  const changedAt = (path) => statSync(join(root, path)).mtimeMs;
  return !existsSync(join(root, product)) || sources.some((source) => changedAt(source) > changedAt(product));
}

run('typescript', 'tsc', []);
