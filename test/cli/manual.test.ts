// Runs what the README and the manual show, a page at a time in a folder of sample files.
// - In an `sh` block, lines that start with `sortlast`, `npx sortlast` or `node NAME.js` are run.
// - A `js` block is run as a program.
// - A block whose fence says `file=NAME` is only written to that file, and one that says `norun` is left alone.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { parse } from 'shell-quote';
import { COMMAND, startNode } from '../support/command.ts';
import { folderWith } from '../support/folder.ts';
import { ballSamples, nrrdOf, plyOf, torus } from '../support/models.ts';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const PAGES = ['README.md', 'CONTRIBUTING.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(join(ROOT, page)),
);

function writeSampleFiles() {
  const steps = [0, 1, 2].map((step) => [`step_000${step}.nrrd`, nrrdOf(8, ballSamples(8, 100 + 50 * step))]);
  const folder = folderWith({
    ...Object.fromEntries(steps),
    'model.ply': plyOf(torus()),
    'volume.nrrd': nrrdOf(8, ballSamples(8)),
    'scene.json': { nodes: [{ model: 'model.ply' }, { model: 'model.ply', scale: 1.2, opacity: 0.4 }] },
    'package.json': { type: 'module' },
  });
  cpSync(join(ROOT, 'examples'), join(folder, 'examples'), { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/sortlast'), 'junction');
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'examples/node_modules'), 'junction');
  return folder;
}

function parseCommand(line) {
  const [, program, rest] = /^(?:npx )?(sortlast|node(?= [^\s/]+\.js| examples\/)) (.*)/.exec(line) ?? [];
  if (!program) return [];
  const words = parse(rest).filter((word) => !word.comment);
  const redirected = words.at(-2)?.op === '>';
  const args = [...(program === 'node' ? [] : [COMMAND]), ...words.slice(0, redirected ? -2 : undefined)];
  return [{ shown: line, args, output: redirected ? words.at(-1) : undefined }];
}

function parseSteps(text) {
  return [...text.matchAll(/^```(\w+)(.*)\n([^]*?)^```/gm)].flatMap(([, language, marks, body]) => {
    const file = /file=(\S+)/.exec(marks)?.[1];
    if (marks.includes('norun')) return [];
    if (file) return [{ file, body }];
    if (language === 'js')
      return [
        { file: 'shown.js', body },
        { shown: body, args: ['shown.js'] },
      ];
    return language === 'sh' ? body.replaceAll('\\\n', ' ').split('\n').flatMap(parseCommand) : [];
  });
}

describe('the manual', () => {
  for (const page of PAGES) {
    const text = readFileSync(join(ROOT, page), 'utf8');
    const steps = parseSteps(text);

    it(`links only to files that exist, in ${page}`, () => {
      const targets = [...text.matchAll(/\]\((?!\w+:|#)([^)#]+)/g)].map(([, target]) => target);
      expect(targets.filter((target) => !existsSync(join(ROOT, page, '..', target)))).to.deep.equal([]);
    });

    if (!steps.some(({ args }) => args)) continue;
    it(`shows commands and programs that run, in ${page}`, async () => {
      const cwd = writeSampleFiles();
      for (const { file, body, shown, args, output } of steps) {
        if (file) writeFileSync(join(cwd, file), body);
        if (!args) continue;
        const { status, stdout, stderr } = await startNode(args, { cwd }).ended;
        expect(status, `${shown}\n${stderr}`).to.equal(0);
        if (output) writeFileSync(join(cwd, output), stdout);
      }
    });
  }
});
