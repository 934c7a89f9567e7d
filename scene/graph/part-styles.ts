// Applies a node's `parts` key to the named parts of a file.
import { partKeyMatcher } from '../../common/part-keys.ts';
import type { NamedPart } from '../asset.ts';
import { applyPatch } from './draft.ts';
import type { PartStyle } from './nodes.ts';

interface PartState {
  path: string;
  style?: PartStyle;
  /** The keys that have matched this part or one above it. */
  appliedKeys: ReadonlySet<string>;
}

export interface PartStyles {
  /** By the index of the named part. Undefined where no key applies. */
  styles: (PartStyle | undefined)[];
  matchedKeys: Set<string>;
}

/**
 * A key is a part's name or its path, with stars as wildcards. It applies at the topmost part that it matches, and
 * holds below that until another key sets the same thing. On one part, a path wins over a name, a name over a
 * wildcard, and a later wildcard over an earlier one.
 */
export function resolvePartStyles(namedParts: readonly NamedPart[], keys: Record<string, PartStyle>): PartStyles {
  const stylesByKey = new Map(Object.entries(keys));
  const match = partKeyMatcher(Object.keys(keys));
  const top: PartState = { path: '', appliedKeys: new Set() };
  const states: PartState[] = [];
  const matchedKeys = new Set<string>();
  for (const { name, parent } of namedParts) {
    const above = parent === undefined ? top : states[parent];
    const path = above === top ? name : `${above.path}/${name}`;
    const matches = match(name, path).filter((key) => !above.appliedKeys.has(key));
    for (const key of matches) matchedKeys.add(key);
    if (matches.length === 0) states.push({ ...above, path });
    else {
      const style: PartStyle = matches.reduce(
        (all, key) => applyPatch(all, stylesByKey.get(key) ?? {}),
        above.style ?? {},
      );
      states.push({ path, style, appliedKeys: new Set([...above.appliedKeys, ...matches]) });
    }
  }
  return { styles: states.map(({ style }) => style), matchedKeys };
}
