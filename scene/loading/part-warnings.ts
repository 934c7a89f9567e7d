import type { LoadedScene } from '../graph/index.ts';
import { resolvePartStyles } from '../graph/part-styles.ts';
import { lookUpAssets, referenceSources } from '../graph/sources.ts';

const NAMES_LISTED_MAX = 20;

function listNames(names: string[]): string {
  if (names.length === 0) return 'it has no named parts';
  const listed = names.slice(0, NAMES_LISTED_MAX).map((name) => JSON.stringify(name));
  return `it has ${listed.join(', ')}${names.length > listed.length ? ', and more that "sortlast info" lists' : ''}`;
}

/** A message for each key of a node's `parts` that matches nothing, such as a misspelt name. */
export function findUnmatchedPartKeys({ graph, assets }: LoadedScene): string[] {
  return [...graph.nodes.values()].flatMap((node) => {
    const { parts, name = node.id } = node.state;
    if (!parts) return [];
    const references = lookUpAssets(referenceSources(node), assets);
    const trees = references.map((asset) => (asset.kind === 'model' && asset.namedParts) || []);
    const matched = trees.map((tree) => resolvePartStyles(tree, parts).matchedKeys);
    const unmatched = Object.keys(parts).filter((key) => !matched.some((keys) => keys.has(key)));
    if (unmatched.length === 0) return [];
    const choices = listNames([...new Set(trees.flat().map((part) => part.name))]);
    return unmatched.map((key) => `${name}: no part matches ${JSON.stringify(key)}; ${choices}`);
  });
}
