// Checks a value against a zod schema, and turns what is wrong with it into one sentence.
import { closest, distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../../common/errors.ts';

/** The keys and indices that lead to a value in a JSON document. */
export type JsonPath = (string | number)[];

interface SchemaFault {
  path: JsonPath;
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

/** The end of a message about an unknown word: the nearest choice, or all of them. */
export function suggestChoice(word: string, choices: readonly string[]): string {
  const lower = word.toLowerCase().slice(0, 100);
  const nearest = choices.includes(SYNONYMS[lower]) ? SYNONYMS[lower] : closest(lower, choices);
  const near = nearest === SYNONYMS[lower] || distance(lower, nearest.toLowerCase()) <= Math.max(2, word.length / 3);
  return near ? `did you mean "${nearest}"?` : `choose from ${choices.join(', ')}`;
}

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject) {
    return `unknown key "${issue.keys[0]}"; ${suggestChoice(issue.keys[0], Object.keys(issue.inst.shape))}`;
  }
  if (issue.code === 'invalid_value' && typeof issue.input === 'string' && typeof issue.values[0] === 'string') {
    return `unknown name "${issue.input}"; ${suggestChoice(issue.input, issue.values.map(String))}`;
  }
  if (issue.code === 'invalid_type' && issue.input === undefined) return 'it is missing';
  return undefined;
}

const isWrongType = ({ code, path }: z.core.$ZodIssue): boolean =>
  path.length === 0 && (code === 'invalid_type' || code === 'invalid_value');

/** The one issue to report. Of a union's options, it follows the one whose type the value has. */
function selectFault(issues: readonly z.core.$ZodIssue[]): SchemaFault {
  // A misspelt key also leaves the right one missing, and is the better thing to report.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = issue.path as JsonPath;
  if (issue.code === 'unrecognized_keys') return { path: [...path, issue.keys[0]], cause: issue.message };
  if (issue.code === 'invalid_union') {
    const meant = issue.errors.find((option) => !option.some(isWrongType));
    const inner = selectFault(meant ?? issue.errors[0]);
    return { path: [...path, ...inner.path], cause: inner.cause };
  }
  return { path, cause: issue.message.replace(/^(Invalid input|Too big|Too small): /, '').replace('tuple', 'array') };
}

/** Returns the parsed value, or throws an InputError. `locate` gives the file and line that start its message. */
export function validate<Output>(
  schema: z.ZodType<Output>,
  value: unknown,
  locate?: (path: JsonPath) => string,
): Output {
  const result = schema.safeParse(value, { error: describeIssue });
  if (result.success) return result.data;
  const { path, cause } = selectFault(result.error.issues);
  throw new InputError([locate?.(path), z.core.toDotPath(path), cause].filter(Boolean).join(': '));
}
