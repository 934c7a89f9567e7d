// The product tree of a STEP file. The tessellator keeps only its top two levels, so the rest is read here.
import type { OcctNode } from 'occt-import-js';
import { getOrInsert } from '../../common/collections.ts';

export interface StepProduct {
  name: string;
  /** In the order of the file, once for each use. */
  components: StepProduct[];
}

const ENTITY =
  /#(\d+)\s*=\s*(PRODUCT|PRODUCT_DEFINITION\w*|NEXT_ASSEMBLY_USAGE_OCCURRENCE)\s*\(((?:'[^']*'|[^';]){0,9999});/g;
const STRING = /'((?:[^']|'')*)'/g;
const DEPTH_MAX = 100;

/** A string's escapes: a doubled quote, a byte in hexadecimal, and a run of UTF-16 in hexadecimal. */
const decodeString = (text: string): string =>
  Buffer.from(text.replaceAll('\n', ''), 'latin1')
    .toString()
    .replaceAll("''", "'")
    .replaceAll(/\\X\\([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)))
    .replaceAll(/\\X2\\((?:[\dA-F]{4})+)\\X0\\/g, (_, hex) => Buffer.from(hex, 'hex').swap16().toString('utf16le'));

/** An occurrence links two product definitions, and each of those names its product through a "formation". */
export function readProducts(text: string): StepProduct[] {
  const entities = new Map<string, { type: string; strings: string[]; references: string[] }>();
  for (const [, id, type, parameters] of text.matchAll(ENTITY)) {
    const strings = [...parameters.matchAll(STRING)].map(([, string]) => decodeString(string));
    const references = [...parameters.replaceAll(STRING, '').matchAll(/#(\d+)/g)].map(([, reference]) => reference);
    entities.set(id, { type, strings, references });
  }
  const follow = (id = '') => entities.get(id)?.references[0];
  const products = new Map<string, StepProduct>();
  const findProduct = (definition: string): StepProduct =>
    getOrInsert(products, definition, () => {
      const [id = '', name = ''] = entities.get(follow(follow(definition)) ?? '')?.strings ?? [];
      return { name: name.trim() ? name : id, components: [] };
    });
  for (const { type, references } of entities.values()) {
    if (type === 'NEXT_ASSEMBLY_USAGE_OCCURRENCE')
      findProduct(references[0]).components.push(findProduct(references[1]));
  }
  return [...products.values()];
}

/** Restores the subassemblies inside each node whose meshes can be matched to them beyond doubt. */
export function restoreTree(root: OcctNode, products: StepProduct[], meshNames: string[]): OcctNode {
  const productNames = new Set(products.map(({ name }) => name));
  const assemblies = new Map(products.filter(({ components }) => components.length > 0).map((one) => [one.name, one]));

  /**
   * The meshes come in depth-first order. One that has a product's name is that product's only solid. Of the others, a
   * product takes a run of at most `runMax`.
   */
  function unflatten(assembly: StepProduct, meshes: number[], runMax: number): OcctNode | undefined {
    let next = 0;
    function match({ name, components }: StepProduct, depth: number): OcctNode | undefined {
      const [first, children]: [number, OcctNode[]] = [next, []];
      for (const component of components) {
        const child = depth < DEPTH_MAX ? match(component, depth + 1) : undefined;
        if (!child) return undefined;
        children.push(child);
      }
      if (children.length > 0) return { name, meshes: [], children };
      if (meshNames[meshes[next]] === name) next++;
      else while (next < Math.min(meshes.length, first + runMax) && !productNames.has(meshNames[meshes[next]])) next++;
      return next > first ? { name, meshes: meshes.slice(first, next), children } : undefined;
    }
    const tree = match(assembly, 0);
    return next === meshes.length ? tree : undefined;
  }

  function restore(node: OcctNode): OcctNode {
    const assembly = node.children.length === 0 ? assemblies.get(node.name) : undefined;
    const restored = assembly && (unflatten(assembly, node.meshes, 1) ?? unflatten(assembly, node.meshes, Infinity));
    return restored ?? { ...node, children: node.children.map(restore) };
  }
  return restore(root);
}
