// The pointers that XDMF writers use: `element(/1/2)`, and XPath steps with a position, an attribute or `self::` as a test.
import type { XmlElement } from '../io/xml-tree.ts';

const STEP = /(\/\/?)([\w*]+)((?:\[(?:"[^"]*"|'[^']*'|[^\]"'])*\])*)/gy;
const PREDICATE = /\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/g;

type Filter = (elements: XmlElement[]) => XmlElement[];

function parsePredicate(text: string): Filter | undefined {
  if (/^\d+$/.test(text)) return (elements) => elements.slice(Number(text) - 1, Number(text));
  if (text === 'last()') return (elements) => elements.slice(-1);
  const [, name, , value] = /^@(\w+)\s*=\s*(["'])([^"']*)\2$/.exec(text) ?? [];
  if (name) return (elements) => elements.filter(({ attributes }) => attributes[name.toLowerCase()] === value);
  const names = text.split(/\s+or\s+/i).map((term) => /^self::(\w+)$/i.exec(term)?.[1].toLowerCase());
  return names.includes(undefined)
    ? undefined
    : (elements) => elements.filter((element) => names.includes(element.name));
}

const withDescendants = (element: XmlElement): XmlElement[] => [element, ...element.children.flatMap(withDescendants)];

/** `top` stands for the document, and names in it are in lower case. Undefined if the pointer is not understood. */
export function selectElements(top: XmlElement, pointer: string): XmlElement[] | undefined {
  const numbers = /^element\(((?:\/\d+)+)\)$/i.exec(pointer)?.[1];
  const path = numbers?.replace(/\d+/g, '*[$&]') ?? pointer.replace(/^xpointer\(\s*(.*?)\s*\)$/is, '$1');
  const steps = [...path.matchAll(STEP)];
  if (steps.length === 0 || steps.map(([whole]) => whole).join('') !== path) return undefined;
  let selected = [top];
  for (const [, slashes, name, predicates] of steps) {
    const parsed = Array.from(predicates.matchAll(PREDICATE), ([, text]) => parsePredicate(text.trim()));
    const filters = parsed.filter((filter) => filter !== undefined);
    if (filters.length < parsed.length) return undefined;
    const parents = slashes === '//' ? [...new Set(selected.flatMap(withDescendants))] : selected;
    selected = parents.flatMap(({ children }) => {
      const named = children.filter((child) => name === '*' || child.name === name.toLowerCase());
      return filters.reduce((kept, filter) => filter(kept), named);
    });
  }
  return selected;
}
