// The keys of a node's `parts`. A key is a part's name or its path, with stars as wildcards.

/** `pattern` is the text between the stars of a key, each of which stands for any characters. */
function matchesWildcard(pattern: string[], text: string): boolean {
  const [first, last] = [pattern[0], pattern[pattern.length - 1]];
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (let index = 1; index < pattern.length - 1; index++) {
    const found = text.indexOf(pattern[index], at);
    if (found < 0) return false;
    at = found + pattern[index].length;
  }
  return text.endsWith(last) && text.length - last.length >= at;
}

/** Returns a function that lists the keys which match a part: the wildcards in their order, its name, and its path. */
export function partKeyMatcher(keys: readonly string[]): (name: string, path: string) => string[] {
  const exact = new Set(keys);
  const wildcards = keys.flatMap((key) => (key.includes('*') ? [{ key, pattern: key.split('*') }] : []));
  return (name, path) => {
    const matches: string[] = [];
    for (const { key, pattern } of wildcards) {
      if (matchesWildcard(pattern, key.includes('/') ? path : name)) matches.push(key);
    }
    if (exact.has(name)) matches.push(name);
    if (exact.has(path)) matches.push(path);
    return matches;
  };
}
