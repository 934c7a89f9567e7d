// The elements of an XML file. Their text, which may be gigabytes of data, stays in the file; only its offset is kept.
import { decodeXML } from 'entities/decode';
import { Parser } from 'htmlparser2';
import { withReader, quote, errorAt, fileStart, type FilePosition } from './byte-reader.ts';
import { TextReader } from './text-reader.ts';

const NESTING_MAX = 32;
/** A file with no element this near its start is not XML. */
const PROLOGUE_BYTES_MAX = 1 << 16;
/** Small, since the parser is slow and most of a file is data that it need not see. */
const CHUNK_BYTES = 1 << 12;
const LESS_THAN = '<'.charCodeAt(0);
/** Stands for a root element of any name. */
export const ANY_ROOT = '*';

export interface XmlElement {
  name: string;
  attributes: Partial<Record<string, string>>;
  children: XmlElement[];
  position: FilePosition;
  /** Where its first text starts. For `AppendedData`, that is what follows the tag. */
  textOffset?: number;
}

export const childrenNamed = (element: XmlElement | undefined, name: string): XmlElement[] =>
  element?.children.filter((child) => child.name === name) ?? [];

export const childNamed = (element: XmlElement | undefined, name: string): XmlElement | undefined =>
  element?.children.find((child) => child.name === name);

/** The numbers of an attribute, as many as `fallback` has. An absent attribute is refused if `fallback` holds NaN. */
export function numbersAttribute(element: XmlElement, name: string, fallback: number[]): number[] {
  const text = element.attributes[name];
  const numbers = text?.trim().split(/\s+/).map(Number) ?? fallback;
  if (numbers.length === fallback.length && numbers.every(Number.isFinite)) return numbers;
  const wanted = fallback.length > 1 ? `${fallback.length} numbers` : 'a number';
  throw errorAt(
    element.position,
    `${name} of <${element.name}> should be ${wanted}, but is ${text === undefined ? 'absent' : quote(text)}`,
  );
}

export function countAttribute(element: XmlElement, name: string, fallback: number): number {
  const [count] = numbersAttribute(element, name, [fallback]);
  if (Number.isSafeInteger(count) && count >= 0) return count;
  throw errorAt(element.position, `${name} of <${element.name}> is ${count}, which is not a count`);
}

/** The parser is fed one character a byte, so that its indices are offsets in the file. */
const decodeAttributes = (attributes: Record<string, string>): XmlElement['attributes'] =>
  Object.fromEntries(
    Object.entries(attributes).map(([name, text]) => [name, decodeXML(Buffer.from(text, 'latin1').toString())]),
  );

/** Moves to the next tag, or to the end of the file. */
function skipText(reader: TextReader): void {
  while (reader.has(1)) {
    const length = reader.bytes.subarray(reader.at, reader.end).indexOf(LESS_THAN);
    reader.skip(length < 0 ? reader.end - reader.at : length);
    if (length >= 0) return;
  }
}

function parse(reader: TextReader, rootName: string): XmlElement {
  const isRoot = ({ name }: XmlElement) => rootName === ANY_ROOT || name.toLowerCase() === rootName.toLowerCase();
  reader.refuseUtf16();
  const { path } = reader;
  /** What to add to the parser's indices to get offsets. It grows with each stretch of text that is skipped. */
  let start = reader.offset;
  let afterText = -1;
  const document: XmlElement = { name: '', attributes: {}, children: [], position: reader.position };
  const open = [document];
  let afterTag = start;
  let isWhole = false;
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        const position = { path, offset: start + parser.startIndex, line: 0 };
        if (open.length > NESTING_MAX) throw errorAt(position, `elements are nested more than ${NESTING_MAX} deep`);
        const element: XmlElement = { name, attributes: decodeAttributes(attributes), children: [], position };
        open[open.length - 1].children.push(element);
        open.push(element);
        afterTag = start + parser.endIndex + 1;
        if (name !== 'AppendedData') return;
        // What follows need not be XML at all.
        element.textOffset = afterTag;
        isWhole = true;
        parser.pause();
      },
      onclosetag() {
        const closed = open.pop() as XmlElement;
        afterTag = start + parser.endIndex + 1;
        isWhole ||= open.length === 1 && isRoot(closed);
      },
      oncomment: () => (afterTag = start + parser.endIndex + 1),
      ontext(text) {
        const element = open[open.length - 1];
        if (element.textOffset === undefined && /\S/.test(text)) element.textOffset = afterTag;
        if (element.textOffset !== undefined) afterText = start + parser.endIndex + 1;
      },
    },
    { xmlMode: true, decodeEntities: false },
  );
  while (!isWhole && reader.has(1)) {
    const text = reader.peek(CHUNK_BYTES);
    reader.skip(text.length);
    parser.write(text);
    if (document.children.length === 0 && reader.offset > PROLOGUE_BYTES_MAX) break;
    if (afterText !== reader.offset) continue;
    skipText(reader);
    start += reader.offset - afterText;
  }
  reader.line = 0;
  const root = document.children.find(isRoot);
  if (root === undefined)
    throw errorAt(document.position, `this is not the XML that its name calls for: it has no <${rootName}>`);
  if (!isWhole) throw reader.error(`the file is cut off: it has no </${quote(root.name).slice(1, -1)}>`);
  return root;
}

/** The root element, which must have this name. */
export const readTree = (path: string, rootName = 'VTKFile'): Promise<XmlElement> =>
  withReader(new TextReader(fileStart(path)), (reader) => parse(reader, rootName));
