// Reads and changes a node's `parts` key for the page.
import { resolvePartStyles, type PartStyle, type PartTreeNode } from '../library/replica.ts';

type PartKeys = Record<string, PartStyle>;

interface PartBranch {
  name: string;
  children: PartBranch[];
}

export interface StyledPart {
  /** Its path. */
  key: string;
  name: string;
  /** What the keys give it, its parents' included. */
  style: PartStyle;
  children: StyledPart[];
}

/** The first parts of a tree, in the order in which it is listed. */
export function takeParts(tree: PartTreeNode[], count: number): PartTreeNode[] {
  const take = (parts: PartTreeNode[]): PartTreeNode[] =>
    parts.flatMap((part) => (count-- > 0 ? [{ ...part, children: take(part.children) }] : []));
  return take(tree);
}

export function styleParts(tree: PartBranch[], keys: PartKeys = {}): StyledPart[] {
  const flat: { name: string; parent?: number; part: StyledPart }[] = [];
  const visit = ({ name, children }: PartBranch, parent?: number): StyledPart => {
    const key = parent === undefined ? name : `${flat[parent].part.key}/${name}`;
    const part: StyledPart = { key, name, style: {}, children: [] };
    const index = flat.push({ name, parent, part }) - 1;
    part.children = children.map((child) => visit(child, index));
    return part;
  };
  const roots = tree.map((node) => visit(node));
  for (const [index, style] of resolvePartStyles(flat, keys).styles.entries()) flat[index].part.style = style ?? {};
  return roots;
}

/** Sets values on some keys. Undefined removes a value, and keys that are left empty go. */
export function restyleParts(keys: PartKeys, paths: string[], change: PartStyle): PartKeys {
  const styles = new Map(Object.entries(keys));
  for (const path of paths) {
    const values = Object.entries({ ...styles.get(path), ...change }).filter(([, value]) => value !== undefined);
    if (values.length > 0) styles.set(path, Object.fromEntries(values));
    else styles.delete(path);
  }
  return Object.fromEntries(styles);
}

export const showAllParts = (keys: PartKeys): PartKeys => restyleParts(keys, Object.keys(keys), { visible: undefined });

/** One wildcard hides the rest, however many parts there are. */
export const showPartsAlone = (keys: PartKeys, paths: string[]): PartKeys =>
  restyleParts(restyleParts(showAllParts(keys), ['*'], { visible: false }), paths, { visible: true });
