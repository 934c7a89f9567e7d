import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect } from 'chai';

const ROOT = new URL('../../', import.meta.url);

/** What each folder may import besides itself and `common`. */
const ALLOWED = {
  common: [],
  compositor: [],
  scene: [],
  compounds: ['compositor'],
  proto: ['compositor', 'scene'],
  worker: ['compositor', 'scene', 'proto'],
  coordinator: ['compositor', 'scene', 'proto'],
  library: ['compositor', 'scene', 'compounds', 'coordinator', 'worker'],
  // Browsers hold replicas of the scene graph, and cannot load the library.
  viewer: ['scene', 'library'],
  // `worker` and `doctor` run a worker's parts themselves.
  cli: ['compositor', 'proto', 'worker', 'coordinator', 'library', 'viewer'],
};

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

  it('reach the library through its public interface only', () => {
    const inner = ['cli', 'viewer'].flatMap(importsOf).filter(({ path }) => /^library\/(?!index\.ts)/.test(path));
    expect(described(inner)).to.deep.equal([]);
  });

  it('keep sockets and GPUs out of the folders that only compute', () => {
    const imports = ['common', 'compositor', 'scene', 'compounds'].flatMap(importsOf);
    expect(described(imports.filter(({ module }) => /^(zeromq|webgpu|node:(net|https?))$/.test(module)))).to.deep.equal(
      [],
    );
  });
});
