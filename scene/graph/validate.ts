// Turns what the schema finds wrong into one sentence.
import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../../common/errors.ts';

type Path = (string | number)[];

export interface SchemaFault {
  path: Path;
  cause: string;
}

/** Words from other formats that no spelling distance would lead to ours. */
const SYNONYMS: Record<string, string> = {
  alpha: 'opacity',
  eye: 'position',
  file: 'model',
  lookat: 'target',
  mesh: 'model',
  nodes: 'children',
  objects: 'nodes',
  path: 'model',
  position: 'translate',
  rotation: 'rotate',
  translation: 'translate',
};

function suggestion(word: string, choices: readonly string[]): string {
  const lower = word.toLowerCase().slice(0, 100);
  const nearest = choices.includes(SYNONYMS[lower]) ? SYNONYMS[lower] : closest(lower, choices);
  const near = nearest === SYNONYMS[lower] || distance(lower, nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  return near ? `did you mean "${nearest}"?` : `choose from ${choices.join(', ')}`;
}

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return `unknown key "${issue.keys[0]}"; ${suggestion(issue.keys[0], Object.keys(issue.inst.shape))}`;
  }
  if (issue.code === 'invalid_value' && typeof issue.input === 'string' && typeof issue.values[0] === 'string') {
    return `unknown name "${issue.input}"; ${suggestion(issue.input, issue.values.map(String))}`;
  }
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'it is missing';
  return undefined;
}

const isWrongType = ({ code, path }: z.core.$ZodIssue): boolean =>
  path.length === 0 && (code === 'invalid_type' || code === 'invalid_value');

function faultOf(issues: readonly z.core.$ZodIssue[]): SchemaFault {
  // A misspelt key also leaves the right one missing, and is the better thing to report.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys') return { path: [...path, issue.keys[0]], cause: issue.message };
  if (issue.code === 'invalid_union') {
    const meant = issue.errors.find((option) => !option.some(isWrongType));
    const inner = faultOf(meant ?? issue.errors[0]);
    return { path: [...path, ...inner.path], cause: inner.cause };
  }
  return { path, cause: issue.message.replace(/^(Invalid input|Too big|Too small): /, '').replace('tuple', 'array') };
}

export const formatJsonPath = (path: Path): string => z.core.toDotPath(path);

/** The checked value. `placeOf` opens the message of the InputError for a wrong one. */
export function validate<Output>(schema: z.ZodType<Output>, value: unknown, placeOf?: (path: Path) => string): Output {
  const result = schema.safeParse(value, { error: describe });
  if (result.success) return result.data;
  const { path, cause } = faultOf(result.error.issues);
  throw new InputError([placeOf?.(path), formatJsonPath(path), cause].filter(Boolean).join(': '));
}
