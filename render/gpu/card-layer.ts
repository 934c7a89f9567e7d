// Builds card-layer.c on first use, switches it on for this process, and reads what it saw.
import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, fstatSync, mkdirSync, mkdtempSync, openSync, readFileSync, readSync } from 'node:fs';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { packageFile } from '../../common/package-files.ts';

const SOURCE = fileURLToPath(packageFile('render/gpu/card-layer.c'));
const COMPILERS = ['cc', 'gcc', 'clang'];
const COMPILE_TIMEOUT_MS = 30_000;

/** The loader reads the manifests of implicit layers from this folder below each of XDG_DATA_DIRS. */
const MANIFEST_FOLDER = 'vulkan/implicit_layer.d';
const DEFAULT_DATA_DIRS = '/usr/local/share:/usr/share';
const MANIFEST = JSON.stringify({
  file_format_version: '1.1.0',
  layer: {
    name: 'VK_LAYER_SORTLAST_card',
    type: 'GLOBAL',
    library_path: './card-layer.so',
    api_version: '1.4.0',
    implementation_version: '1',
    description: 'Hides every card but one',
    disable_environment: { SORTLAST_NO_CARD_LAYER: '1' },
  },
});

async function compile(folder: string): Promise<boolean> {
  const args = ['-std=gnu99', '-O1', '-shared', '-fPIC', SOURCE, '-o', join(folder, 'card-layer.so')];
  for (const compiler of COMPILERS) {
    if (await promisify(execFile)(compiler, args, { timeout: COMPILE_TIMEOUT_MS }).catch(() => false)) return true;
  }
  return false;
}

/**
 * The folder of the built layer, in the first of these cache folders that has it or can take it. Returns nothing on a
 * host that has neither a build nor a C compiler.
 */
export async function buildCardLayer(cacheFolders: string[]): Promise<string | undefined> {
  const digest = createHash('sha256').update(readFileSync(SOURCE)).update(MANIFEST).digest('hex');
  const name = `card-layer-${process.arch}-${digest.slice(0, 12)}`;
  for (const cache of cacheFolders) {
    const folder = join(cache, name);
    if (existsSync(folder)) return folder;
    let draft: string | undefined;
    try {
      mkdirSync(cache, { recursive: true, mode: 0o700 });
      draft = mkdtempSync(`${folder}.`);
      mkdirSync(join(draft, MANIFEST_FOLDER), { recursive: true });
      writeFileSync(join(draft, MANIFEST_FOLDER, 'card-layer.json'), MANIFEST);
      if (await compile(join(draft, MANIFEST_FOLDER))) renameSync(draft, folder);
    } catch {
      // The cache is read-only, or another worker finished first.
    } finally {
      if (draft) rmSync(draft, { recursive: true, force: true });
    }
    if (existsSync(folder)) return folder;
  }
  return undefined;
}

/** Call it on the main thread, before the GPU opens. With an empty address the layer hides every card. */
export function enableCardLayer(folder: string, address: string): void {
  const log = join(tmpdir(), `sortlast-cards-${randomUUID()}`);
  process.env.SORTLAST_CARD_LOG = `${openSync(log, 'ax+', 0o600)}`;
  rmSync(log);
  process.env.SORTLAST_CARD = address;
  process.env.XDG_DATA_DIRS = `${folder}:${process.env.XDG_DATA_DIRS || DEFAULT_DATA_DIRS}`;
}

/** What the layer found at a bus address: a card that can draw, one that can only compute, or nothing. */
export function cardSeenByLayer(address: string): 'graphics' | 'compute' | undefined {
  if (!process.env.SORTLAST_CARD_LOG) return undefined;
  const descriptor = Number(process.env.SORTLAST_CARD_LOG);
  const log = Buffer.alloc(fstatSync(descriptor).size);
  readSync(descriptor, log, { position: 0 });
  return (['graphics', 'compute'] as const).find((queue) => log.includes(`${address} ${queue}\n`));
}
