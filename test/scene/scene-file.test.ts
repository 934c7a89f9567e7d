import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { InputError } from '../../common/errors.ts';
import { parseSceneFile, readSceneFile } from '../../scene/graph/scene-file.ts';
import { sceneJsonSchema } from '../../scene/graph/schema.ts';
import { folderWith } from '../support/folder.ts';

const CLEAN = `{
  "background": [1, 0, 0],
  "nodes": [
    { "model": "né 1.ply", "color": [1, 1, 1], "rotate": [0, 1, 0, 90] }
  ]
}`;

const read = async (content) => (await readSceneFile(join(folderWith({ 's.json': content }), 's.json'))).scene;
const withNode = (node) => `{ "nodes": [\n  ${node}\n] }`;
const nested = (depth) => `{"nodes":[${'{"children":['.repeat(depth - 1)}{}${']}'.repeat(depth - 1)}]}`;

describe('scene files', () => {
  const variations = {
    'a byte-order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'comments and trailing commas': `// mine\n${CLEAN.replace('90] }', '90], }, /* more */')}`,
    'colours as CSS writes them': CLEAN.replace('[1, 0, 0]', '"red"').replace('[1, 1, 1]', '"#FFF"'),
  };
  for (const [name, text] of Object.entries(variations)) {
    it(`reads ${name} as it reads the clean file`, async () =>
      expect(await read(text)).to.deep.equal(await read(CLEAN)));
  }

  it('names UTF-16 as the cause', async () => {
    expect((await read(Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')).catch((error) => error)).message).to.include('UTF-16');
  });

  const point = (value) => `{ "value": ${value}, "color": "red", "opacity": 1 }`;
  const faults = [
    [
      withNode('{ "model": "a", "opactiy": 1 }'),
      's.json:2:19: nodes[0].opactiy: unknown key "opactiy"; did you mean "opacity"?',
    ],
    [
      withNode('{ "children": [{ "position": [0, 0, 0] }] }'),
      'nodes[0].children[0].position: unknown key "position"; did you mean "translate"?',
    ],
    ['{ "node": [] }', 'did you mean "nodes"?'],
    ['{}', 'nodes: it is missing'],
    [withNode('{ "colormap": "virdis" }'), 'did you mean "viridis"?'],
    [withNode('{ "color": [255, 0, 0] }'), '2:15: nodes[0].color[0]: the numbers of a colour run from 0 to 1'],
    [withNode('{ "color": "reddish" }'), '"reddish" is not a colour'],
    [withNode('{ "opacity": "0.5" }'), 'expected number, received string'],
    [withNode('{ "scale": 0 }'), 'a scale cannot be 0'],
    [withNode('{ "translate": [1e999, 0, 0] }'), 'translate[0]'],
    [withNode('{ "volume": "v", "transfer": [] }'), 'cannot be empty'],
    [withNode(`{ "volume": "v", "transfer": [${point(2)}, ${point(1)}] }`), 'must be sorted'],
    [withNode('{ "model": "a", "volume": "b" }'), 'both "model" and "volume"'],
    [withNode('{ "model": "a", "shaded": true }'), 'no effect on a model node'],
    [withNode('{ "switch": 1, "children": [{}] }'), 'there is no child 1'],
    [withNode('{ "model": "a", "model": "b" }'), '2:19: "model" is given twice'],
    [withNode('{ "model": "C:\\models\\a.ply" }'), 'in a path, write /'],
    [withNode('{} {}'), '2:6: not valid JSON: comma expected'],
    [withNode('{ "__proto__": {} }'), 'unknown key "__proto__"'],
    [withNode('{ "constructor": {} }'), 'unknown key "constructor"'],
    [CLEAN.slice(0, -1), 'the file ends too soon'],
    ['', 'the file ends too soon'],
    [
      '{ "camera": { "position": [0, 2, 0], "target": [0, 0, 0], "up": [0, 1, 0] }, "nodes": [] }',
      'along the line of sight',
    ],
    [nested(100_000), 'at most 100 deep'],
  ];
  for (const [text, words] of faults) {
    it(`refuses a file with: ${words}`, () => expect(() => parseSceneFile(text, 's.json')).to.throw(InputError, words));
  }

  it('takes nodes as deep as its limit', () => {
    expect(parseSceneFile(nested(100), 's.json').scene.nodes).to.have.length(1);
  });

  it('gives a scene or a message with a place, however the text is mangled', () => {
    const holds = (at, cut, put) => {
      try {
        expect(parseSceneFile(CLEAN.slice(0, at) + put + CLEAN.slice(at + cut), 's.json').scene.nodes).to.be.an(
          'array',
        );
      } catch (error) {
        expect(error)
          .to.be.instanceOf(InputError)
          .and.have.property('message')
          .that.matches(/^s\.json:\d+:\d+: /);
      }
    };
    const put = fc.constantFrom('', '"', '{', '}', '[', ']', ',', ':', 'null', '-', '\\', '/*', '1');
    fc.assert(fc.property(fc.nat(CLEAN.length), fc.nat(6), put, holds), { seed: 1, numRuns: 400 });
  });

  it('have a published schema that is in step; `node scripts/write-schema.js` renews it', () => {
    const published = JSON.parse(readFileSync(new URL('../../scene/scene.schema.json', import.meta.url), 'utf8'));
    expect(published).to.deep.equal(JSON.parse(JSON.stringify(sceneJsonSchema())));
  });
});
