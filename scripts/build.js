// Builds dist/. Each step is a command; one with sources and a product is skipped while the product is newer.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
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

function isStale(product, sources) {
  const changedAt = (path) => statSync(join(root, path)).mtimeMs;
  return !existsSync(join(root, product)) || sources.some((source) => changedAt(source) > changedAt(product));
}

for (const name of ['wire', 'rpc']) {
  const [source, product] = [`proto/${name}.proto`, `proto/generated/${name}.js`];
  if (!isStale(`dist/${product}`, [source]) && existsSync(join(root, product))) continue;
  const unused = ['create', 'verify', 'convert', 'delimited', 'service', 'typeurl'].map((part) => `--no-${part}`);
  const output = ['-t', 'static-module', '-w', 'esm', '-r', `sortlast-${name}`, '--dts', '-o', product];
  mkdirSync(join(root, 'proto/generated'), { recursive: true });
  run('protobufjs-cli', 'pbjs', [...output, ...unused, source]);
  cpSync(join(root, 'proto/generated'), join(root, 'dist/proto/generated'), { recursive: true });
}

// The server hands its compiled schema to each client, so the Python package needs no protoc.
if (isStale('dist/proto/generated/rpc.descriptors', ['proto/rpc.proto'])) {
  const { default: protobuf } = await import('protobufjs');
  const { default: descriptor } = await import('protobufjs/ext/descriptor.js');
  const files = protobuf.loadSync(join(root, 'proto/rpc.proto')).toDescriptor('proto3');
  writeFileSync(
    join(root, 'dist/proto/generated/rpc.descriptors'),
    descriptor.FileDescriptorSet.encode(files).finish(),
  );
}

for (const folder of ['compositor/kernels', 'scene/pages/kernel']) {
  const sources = readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
  if (!isStale(`dist/${folder}.wasm`, [...sources, 'scene/page-constants.ts'])) continue;
  const options = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--noAssert', '--use', 'abort='];
  run('assemblyscript', 'asc', [`${folder}/index.ts`, ...options, '--outFile', `dist/${folder}.wasm`]);
}

run('typescript', 'tsc', []);

/** A digest of all the code that an entry of the cache depends on. The package file stands for the dependencies. */
function builderDigest() {
  const sources = ['scene', 'formats', 'common']
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.ts') && !/^scene.graph/.test(path));
  const hash = createHash('sha256');
  for (const path of ['package.json', ...sources.sort((a, b) => (a < b ? -1 : 1))])
    hash.update(readFileSync(join(root, path)));
  return hash.digest('hex');
}

writeFileSync(join(root, 'dist/scene/cache/builder.sha256'), builderDigest());

const pageSources = ['viewer', 'library', 'scene/graph', 'common'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
);
if (isStale('dist/viewer/page/main.js', pageSources)) (await import('./bundle-page.js')).bundlePage(root);
