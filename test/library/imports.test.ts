import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect } from 'chai';

const ROOT = new URL('../../', import.meta.url);

/** What each folder may import besides itself and `common`. */
const ALLOWED = {
  common: [],
  compositor: [],
  formats: [],
  scene: ['formats'],
  image: ['compositor', 'scene'],
  render: ['compositor', 'scene', 'formats'],
  compounds: ['compositor', 'scene'],
  proto: ['compositor', 'scene'],
  worker: ['compositor', 'scene', 'proto', 'render'],
  coordinator: ['compositor', 'scene', 'compounds', 'proto'],
  library: ['compositor', 'formats', 'scene', 'image', 'compounds', 'coordinator', 'render'],
  rpc: ['image', 'proto', 'library', 'viewer'],
};

/** What the package exports, and so all that the commands and the viewer may use of the folders below them. */
const ENTRIES = ['library/index.ts', 'library/replica.ts', 'compositor/index.ts'];

/** `sortlast worker` is a worker and `sortlast setup` prepares for one, so they are no users of the library. */
const isWorkerCommand = ({ file, path }) =>
  /^cli\/(worker|setup)\.ts$/.test(file) && /^(proto|worker|render\/gpu)\//.test(path);

function importsOf(folder) {
  const names = readdirSync(new URL(folder, ROOT), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  return names.flatMap((name) => {
    const file = `${folder}/${name.replaceAll('\\', '/')}`;
    const found = readFileSync(new URL(file, ROOT), 'utf8').matchAll(/\b(?:from|import)\s*\(?'([^']+)'/g);
    return [...found].map(([, path]) => {
      return path.startsWith('.') ? { file, path: posix.join(posix.dirname(file), path) } : { file, module: path };
    });
  });
}

const described = (imports) => imports.map(({ file, path, module }) => `${file} imports ${path ?? module}`);

describe('imports', () => {
  for (const [folder, allowed] of Object.entries(ALLOWED)) {
    it(`of ${folder} run one way`, () => {
      const permitted = ['common', folder, ...allowed];
      const strays = importsOf(folder).filter(({ path }) => path && !permitted.includes(path.split('/')[0]));
      expect(described(strays)).to.deep.equal([]);
    });
  }

  for (const [folder, allowed] of Object.entries({ viewer: [], cli: ['rpc/index.ts', 'viewer/index.ts'] })) {
    it(`of ${folder} use only what the package exports`, () => {
      const isOpen = (path) =>
        ['common', folder].includes(path.split('/')[0]) || [...ENTRIES, ...allowed].includes(path);
      const strays = importsOf(folder).filter((one) => one.path && !isOpen(one.path) && !isWorkerCommand(one));
      expect(described(strays)).to.deep.equal([]);
    });
  }

  it('of the library take nothing from the renderer but the types of custom renderers', () => {
    const paths = importsOf('library').flatMap(({ path }) => (path?.startsWith('render/') ? [path] : []));
    expect(paths).to.deep.equal(['render/custom/contract.ts']);
  });

  it('keep sockets and GPUs out of the folders that only compute', () => {
    const imports = ['common', 'compositor', 'formats', 'scene', 'image', 'compounds'].flatMap(importsOf);
    expect(described(imports.filter(({ module }) => /^(zeromq|webgpu|node:(net|https?))$/.test(module)))).to.deep.equal(
      [],
    );
  });
});
