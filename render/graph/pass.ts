// A pass is a compute shader, joined from `.wgsl` files. What it reads and writes is what those files declare.
import { readFileSync } from 'node:fs';
import { makeShaderDataDefinitions, makeStructuredView, type StructuredView } from 'webgpu-utils';
import { packageFile } from '../../common/package-files.ts';
import { LIGHTING_CONSTANTS } from '../lighting/setup.ts';
import { TABLE_WIDTH } from './table.ts';

/** The shaders ship beside `dist`, as they are written. */
const SHADERS = packageFile('render/');

export interface Pass {
  /** Paths in `render/`, without their extension. The last one names the pass. */
  shaders: readonly string[];
  /** Default: `main`. */
  entryPoint?: string;
  /** Integers that TypeScript and the shaders share. Each becomes a `const` of the shader. */
  constants?: Record<string, number>;
}

const readShader = (path: string): string => readFileSync(new URL(`${path}.wgsl`, SHADERS), 'utf8');

function declareConstant([name, value]: [string, number]): string {
  if (value !== value >>> 0 && value !== (value | 0)) {
    throw new RangeError(`The constant ${name} is ${value}, which is no 32-bit integer. Pass it in a uniform.`);
  }
  // A word whose top bit is set is declared unsigned, since WGSL would take it for a signed one that overflows.
  return `const ${name} = ${value >>> 0}${value >>> 31 ? 'u' : ''};`;
}

export function sourceOf({ shaders, constants }: Pass): string {
  const declarations = Object.entries({ TABLE_WIDTH, ...LIGHTING_CONSTANTS, ...constants }).map(declareConstant);
  return [...shaders.map(readShader), ...declarations].join('\n');
}

/** Takes a line of a pass's joined source, counted from 1, to the file and line that it came from. */
export function locateLine({ shaders }: Pass, line: number): string {
  for (const path of shaders) {
    const lineCount = readShader(path).split('\n').length;
    if (line <= lineCount) return `render/${path}.wgsl:${line}`;
    line -= lineCount;
  }
  return 'its constants';
}

/** A shader without its functions. Reflection needs none, and its parsers reject some valid statements. */
export function declarationsOf(code: string): string {
  let [declarations, statement, depth] = ['', '', 0];
  for (const token of code.replace(/\/\/.*/g, '').split(/([{};])/)) {
    statement += token;
    depth += Number(token === '{') - Number(token === '}');
    if (depth > 0 || (token !== '}' && token !== ';')) continue;
    if (!/\bfn\s/.test(statement)) declarations += statement;
    statement = '';
  }
  return declarations;
}

/** The bytes of a uniform. The graph uploads them with the passes that bind them. */
export type Uniform = Uint8Array;

/** Returns a function that lays out values as a struct of a shader does. Fields that are left out are 0. */
export function uniformStruct(shader: string, name: string): (values: Record<string, unknown>) => Uniform {
  let view: StructuredView | undefined;
  return (values) => {
    view ??= makeStructuredView(makeShaderDataDefinitions(declarationsOf(readShader(shader))).structs[name]);
    const bytes = new Uint8Array(view.arrayBuffer).fill(0);
    view.set(values);
    return bytes.slice();
  };
}
