// Bundles the page into dist/viewer/page/, with the licences of the packages that end up inside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split('node_modules').at(-1).slice(1)}\n\n${readFileSync(join(folder, file), 'utf8')}`;
}

export function bundlePage(root) {
  const outdir = join(root, 'dist/viewer/page');
  const { metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: ['viewer/page/main.tsx', 'viewer/page/main.css', 'viewer/page/wall.ts', 'viewer/page/wall.css'],
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome110', 'firefox115', 'safari16'],
    legalComments: 'none',
    metafile: true,
  });
  const packages = new Set(
    Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  writeFileSync(
    join(outdir, 'LICENSES.txt'),
    [...packages].map((folder) => licenceOf(join(root, folder))).join('\n\n'),
  );
}
