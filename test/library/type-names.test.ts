import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { groupBy } from '../../common/collections.ts';

const ROOT = new URL('../../', import.meta.url);
const NOT_SOURCE = /^(\.|node_modules$|dist$|test$)/;
const DECLARATION = /^export (?:declare |abstract |default |const (?=enum))*(?:interface|type|class|enum) (\w+)/gm;

function listSourceFiles() {
  const folders = readdirSync(ROOT, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders
    .filter(({ name }) => !NOT_SOURCE.test(name))
    .flatMap(({ name }) => readdirSync(new URL(name, ROOT), { recursive: true }).map((file) => `${name}/${file}`))
    .filter((file) => /\.tsx?$/.test(file) && !file.endsWith('.d.ts'));
}

describe('exported types', () => {
  it('each have a name of their own in the whole repository', () => {
    const declarations = listSourceFiles().flatMap((file) =>
      [...readFileSync(new URL(file, ROOT), 'utf8').matchAll(DECLARATION)].map(([, name]) => ({ name, file })),
    );
    expect(declarations.map(({ name }) => name)).to.include.members(['Scene', 'RenderList', 'NodeId']);
    const duplicates = [...groupBy(declarations, ({ name }) => name)].filter(([, all]) => all.length > 1);
    expect(duplicates.map(([name, all]) => `${name}: ${all.map(({ file }) => file).join(', ')}`)).to.deep.equal([]);
  });
});
