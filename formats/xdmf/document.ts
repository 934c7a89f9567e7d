// The XML of an XDMF file, with its entities, includes and references resolved. Names are matched in any letter case.
import { decodeXML } from 'entities/decode';
import { errorAt, fileStart, quote, withReader } from '../io/byte-reader.ts';
import type { SideFiles } from '../io/side-files.ts';
import { TextReader } from '../io/text-reader.ts';
import { ANY_ROOT, readTree, type XmlElement } from '../io/xml-tree.ts';
import { selectElements } from './xpath.ts';

/** Includes and references that go deeper than this are taken to form a cycle. */
export const DEPTH_MAX = 32;
const TEXT_BYTES_MAX = 1 << 16;

interface ParsedFile {
  /** Its one child is the root element. */
  top: XmlElement;
  entities: Map<string, string>;
}

const expandEntities = (text: string, entities: Map<string, string>): string =>
  text.replace(/&([\w.-]+);/g, (whole, name: string) => entities.get(name) ?? whole);

/** Drops prefixes and letter case from names. */
function normalize(element: XmlElement, entities: Map<string, string>): XmlElement {
  const attributes = Object.entries(element.attributes).map(([name, value = '']) => [
    name.toLowerCase(),
    expandEntities(value, entities).trim(),
  ]);
  return {
    ...element,
    name: element.name.replace(/^.*:/, '').toLowerCase(),
    attributes: Object.fromEntries(attributes) as XmlElement['attributes'],
    children: element.children.map((child) => normalize(child, entities)),
  };
}

async function parseFile(path: string, rootName: string): Promise<ParsedFile> {
  const head = await withReader(new TextReader(fileStart(path)), (reader) => reader.peek(TEXT_BYTES_MAX));
  const declared = Buffer.from(head, 'latin1')
    .toString()
    .matchAll(/<!ENTITY\s+(\S+)\s+(["'])(.*?)\2/gis);
  const entities = new Map(Array.from(declared, ([, name, , value]) => [name, value]));
  const root = normalize(await readTree(path, rootName), entities);
  return { top: { name: '', attributes: {}, children: [root], position: root.position }, entities };
}

/** The first of these attributes that an element has, in lower case. Most have two spellings. */
export const keyword = ({ attributes }: XmlElement, ...names: string[]): string | undefined =>
  names.map((name) => attributes[name]?.toLowerCase()).find(Boolean);

export class XdmfDocument {
  readonly sideFiles: SideFiles;
  readonly #files = new Map<string, ParsedFile>();

  constructor(sideFiles: SideFiles) {
    this.sideFiles = sideFiles;
  }

  async root(path: string): Promise<XmlElement> {
    return (await this.#file(path, 'Xdmf')).top.children[0];
  }

  /** The text of an element that holds a path or an expression. */
  async text({ position, textOffset }: XmlElement): Promise<string> {
    if (textOffset === undefined) return '';
    const { entities } = await this.#file(position.path);
    const raw = await withReader(new TextReader({ ...position, offset: textOffset }), (reader) => {
      const near = reader.peek(1 << 10);
      return (near.includes('<') ? near : reader.peek(TEXT_BYTES_MAX)).split('<')[0];
    });
    return decodeXML(expandEntities(Buffer.from(raw, 'latin1').toString(), entities)).trim();
  }

  /** The children of one name, with each include and reference replaced by what it points to. */
  async children(parent: XmlElement, name: string): Promise<XmlElement[]> {
    const found: XmlElement[][] = [];
    for (const child of parent.children) {
      if (child.name === name || child.name === 'include') found.push(await this.#resolve(child, 0));
    }
    return found.flat().filter((child) => child.name === name);
  }

  async #file(path: string, rootName = ANY_ROOT): Promise<ParsedFile> {
    const file = this.#files.get(path) ?? (await parseFile(path, rootName));
    this.#files.set(path, file);
    return file;
  }

  async #resolve(element: XmlElement, depth: number): Promise<XmlElement[]> {
    const { position, attributes } = element;
    const { href, xpointer, reference } = attributes;
    if (element.name !== 'include' && !reference) return [element];
    if (depth > DEPTH_MAX) throw errorAt(position, 'includes or references form a cycle');
    const { top } = await this.#file(
      href ? this.sideFiles.require(href, 'included file', position.path) : position.path,
    );
    const pointer = /^xml$/i.test(reference ?? '') ? await this.text(element) : (reference ?? xpointer ?? '/*');
    const targets = selectElements(top, pointer);
    if (targets === undefined) throw errorAt(position, `the pointer ${quote(pointer)} uses XPath that is not read`);
    if (targets.length === 0) throw errorAt(position, `the pointer ${quote(pointer)} leads to nothing`);
    const resolved: XmlElement[][] = [];
    for (const target of reference ? targets.slice(0, 1) : targets)
      resolved.push(await this.#resolve(target, depth + 1));
    return resolved.flat();
  }
}
