// The named parts of files, as users see them: a tree in which parts with the same path are one.
import { getOrInsert } from '../../common/collections.ts';
import { countInstances, type Asset, type NamedPart, type Primitive } from '../asset.ts';

/** The counts cover its children too. */
export interface PartTreeNode extends Record<Primitive, number> {
  name: string;
  children: PartTreeNode[];
}

/** The names from the top of the tree down to a part, joined by slashes. */
export function partPath(namedParts: readonly NamedPart[], index: number): string {
  const { name, parent } = namedParts[index];
  return parent === undefined ? name : `${partPath(namedParts, parent)}/${name}`;
}

const newTreeNode = (name: string): PartTreeNode => ({ name, triangles: 0, lines: 0, points: 0, children: [] });

/** The children are pruned in place, since there may be a million. */
const withoutEmpty = (nodes: PartTreeNode[]): PartTreeNode[] =>
  nodes.filter((node) => {
    if (node.children.length > 0) node.children = withoutEmpty(node.children);
    return node.triangles + node.lines + node.points > 0;
  });

/** One tree for several files. Parts with nothing to draw, such as cameras and joints, are left out. */
export function buildPartTree(assets: readonly Asset[]): PartTreeNode[] {
  const root = newTreeNode('');
  const childrenByName = new Map<PartTreeNode, Map<string, PartTreeNode>>();
  for (const asset of assets) {
    if (asset.kind !== 'model' || !asset.namedParts) continue;
    const { namedParts, parts, placements } = asset;
    const treeNodes: PartTreeNode[] = [];
    for (const { name, parent } of namedParts) {
      const above = parent === undefined ? root : treeNodes[parent];
      const siblings = getOrInsert(childrenByName, above, () => new Map());
      treeNodes.push(getOrInsert(siblings, name, () => above.children[above.children.push(newTreeNode(name)) - 1]));
    }
    for (const placement of placements) {
      const { primitive, count, isEdges } = parts[placement.part];
      const add = (namedPart: number | undefined, shown: number): void => {
        for (let at = namedPart; at !== undefined; at = namedParts[at].parent) treeNodes[at][primitive] += shown;
      };
      const [{ members }, total] = [placement, count * countInstances(placement)];
      if (!members) add(placement.namedPart, total);
      else if (!isEdges)
        members.firsts.forEach((first, run, all) => add(members.namedParts[run], (all[run + 1] ?? total) - first));
    }
  }
  return withoutEmpty(root.children);
}
