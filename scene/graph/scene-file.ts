// From a scene file's bytes to a validated description.
import {
  findNodeAtLocation,
  parseTree,
  printParseErrorCode,
  visit,
  type JSONPath,
  type ParseErrorCode,
} from 'jsonc-parser';
import { InputError } from '../../common/errors.ts';
import { readText } from '../../common/files.ts';
import { validate } from './validate.ts';
import { DEPTH_MAX } from './nodes.ts';
import { sceneFileSchema, type ParsedScene } from './schema.ts';

const FILE_BYTES_MAX = 64 * 2 ** 20;
/** Each level of nodes is an object in an array, and a node's own values go a few levels deeper. */
const NESTING_MAX = 2 * DEPTH_MAX + 8;
const SYNTAX = { allowTrailingComma: true };

export interface SceneFile {
  scene: ParsedScene;
  /** Gives the file's name with the line and column of a value in it. */
  locate: (path: JSONPath) => string;
}

function formatPosition(name: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${name}:${lines.length}:${lines[lines.length - 1].length + 1}`;
}

function describeSyntaxError(code: ParseErrorCode, found: string): string {
  if (found === '') return 'not valid JSON: the file ends too soon';
  const words = printParseErrorCode(code).replaceAll(/(?<=[a-z])(?=[A-Z])/g, ' ');
  const hint = /Escape|Unicode/.test(words) ? '; in a path, write / or \\\\ for \\' : '';
  return `not valid JSON: ${words.toLowerCase()} at ${found.slice(0, 40).replaceAll(/\s/g, ' ')}${hint}`;
}

/** JSON, with comments and trailing commas. A key that is given twice is refused, since one value would be lost. */
function parseJson(text: string, name: string): unknown {
  const fail = (offset: number, cause: string): never => {
    throw new InputError(`${formatPosition(name, text, offset)}: ${cause}`);
  };
  const top: unknown[] = [];
  const open: (unknown[] | Map<string, unknown>)[] = [top];
  const keys: string[] = [];
  const put = (value: unknown): void => {
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else parent.set(keys[open.length], value);
  };
  const begin = (offset: number, container: (typeof open)[number]): void => {
    if (open.push(container) > NESTING_MAX) fail(offset, `nested too deep; nodes may be at most ${DEPTH_MAX} deep`);
  };
  const visitor: Parameters<typeof visit>[1] = {
    onObjectBegin: (offset) => begin(offset, new Map()),
    onObjectProperty(key, offset) {
      if ((open[open.length - 1] as Map<string, unknown>).has(key)) fail(offset, `"${key}" is given twice`);
      keys[open.length] = key;
    },
    onObjectEnd: () => put(Object.fromEntries(open.pop() as Map<string, unknown>)),
    onArrayBegin: (offset) => begin(offset, []),
    onArrayEnd: () => put(open.pop()),
    onLiteralValue: put,
    onError: (code, offset, length) => fail(offset, describeSyntaxError(code, text.slice(offset, offset + length))),
  };
  visit(text, visitor, SYNTAX);
  return top[0];
}

export function parseSceneFile(text: string, name: string): SceneFile {
  const locate = (path: JSONPath): string => {
    const tree = parseTree(text, [], SYNTAX);
    // A value that is missing is reported at the nearest one around it.
    const around = [...path, undefined].map((_, cut) => tree && findNodeAtLocation(tree, path.slice(0, cut)));
    const node = around.findLast(Boolean);
    return formatPosition(name, text, (node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0);
  };
  return { scene: validate(sceneFileSchema, parseJson(text, name), locate), locate };
}

export async function readSceneFile(path: string): Promise<SceneFile> {
  return parseSceneFile(await readText(path, FILE_BYTES_MAX), path);
}
