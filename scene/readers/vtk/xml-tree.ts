// The elements of a VTK XML file. Their text, which is the data, stays in the file, and only its place is noted.
import { decodeXML } from 'entities/decode';
import { Parser } from 'htmlparser2';
import { closing, quote, refusalAt, startOf, type Place } from '../source.ts';
import { TextSource } from '../text-source.ts';

const NESTING_MAX = 32;
/** Small, since a file with appended data has only a short head of XML. */
const CHUNK_BYTES = 1 << 16;

export interface Element {
  name: string;
  attributes: Partial<Record<string, string>>;
  children: Element[];
  place: Place;
  /** Where its first text starts. For `AppendedData`, that is what follows the tag. */
  textOffset?: number;
}

export const childrenNamed = (element: Element | undefined, name: string): Element[] =>
  element?.children.filter((child) => child.name === name) ?? [];

export const childNamed = (element: Element | undefined, name: string): Element | undefined =>
  element?.children.find((child) => child.name === name);

/** The numbers of an attribute, as many as `fallback` has. An absent attribute is refused if `fallback` holds NaN. */
export function numbersOf(element: Element, name: string, fallback: number[]): number[] {
  const text = element.attributes[name];
  const numbers = text?.trim().split(/\s+/).map(Number) ?? fallback;
  if (numbers.length === fallback.length && numbers.every(Number.isFinite)) return numbers;
  const wanted = fallback.length > 1 ? `${fallback.length} numbers` : 'a number';
  throw refusalAt(
    element.place,
    `${name} of <${element.name}> should be ${wanted}, but is ${text === undefined ? 'absent' : quote(text)}`,
  );
}

export function countOf(element: Element, name: string, fallback: number): number {
  const [count] = numbersOf(element, name, [fallback]);
  if (Number.isSafeInteger(count) && count >= 0) return count;
  throw refusalAt(element.place, `${name} of <${element.name}> is ${count}, which counts nothing`);
}

/** The parser is fed one character a byte, so that its indices are offsets in the file. */
const decoded = (attributes: Record<string, string>): Element['attributes'] =>
  Object.fromEntries(
    Object.entries(attributes).map(([name, text]) => [name, decodeXML(Buffer.from(text, 'latin1').toString())]),
  );

function parse(source: TextSource): Element {
  source.refuseUtf16();
  const { path, offset: start } = source;
  const document: Element = { name: '', attributes: {}, children: [], place: source.place };
  const open = [document];
  let afterTag = start;
  let isWhole = false;
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        const place = { path, offset: start + parser.startIndex, line: 0 };
        if (open.length > NESTING_MAX) throw refusalAt(place, `elements are nested more than ${NESTING_MAX} deep`);
        const element: Element = { name, attributes: decoded(attributes), children: [], place };
        open[open.length - 1].children.push(element);
        open.push(element);
        afterTag = start + parser.endIndex + 1;
        if (name !== 'AppendedData') return;
        // What follows need not be XML at all.
        element.textOffset = afterTag;
        isWhole = true;
        parser.pause();
      },
      onclosetag(name) {
        open.pop();
        afterTag = start + parser.endIndex + 1;
        isWhole ||= name === 'VTKFile';
      },
      oncomment: () => (afterTag = start + parser.endIndex + 1),
      ontext(text) {
        const element = open[open.length - 1];
        if (element.textOffset === undefined && /\S/.test(text)) element.textOffset = afterTag;
      },
    },
    { xmlMode: true, decodeEntities: false },
  );
  while (!isWhole && source.has(1)) {
    const text = source.peek(CHUNK_BYTES);
    source.skip(text.length);
    parser.write(text);
    if (document.children.length === 0) break;
  }
  source.line = 0;
  const root = childNamed(document, 'VTKFile');
  if (root === undefined) throw refusalAt(document.place, 'this is not a VTK XML file: it has no <VTKFile>');
  if (!isWhole) throw source.refusal('the file is cut off: it has no </VTKFile>');
  return root;
}

/** The `VTKFile` element. */
export const readTree = (path: string): Promise<Element> => closing(new TextSource(startOf(path)), parse);
