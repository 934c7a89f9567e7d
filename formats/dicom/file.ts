// Parses one DICOM file. No message here quotes a file's text, since any of it may identify a patient.
import { inflateRawSync } from 'node:zlib';
import dicomParser, { type DataSet, type ParseDicomOptions } from 'dicom-parser';
import { InputError } from '../../common/errors.ts';
import { ByteReader, withReader } from '../io/byte-reader.ts';

export const PIXEL_DATA = 'x7fe00010';
export const IMPLICIT_SYNTAX = '1.2.840.10008.1.2';
const EXPLICIT_SYNTAX = '1.2.840.10008.1.2.1';
const PREAMBLE_BYTES = 128;
/** Most headers fit in this much. */
const HEAD_BYTES = 1 << 16;
const FILE_BYTES_MAX = 2 ** 32 - 1;
const INFLATED_BYTES_MAX = 2 ** 30;

/** Old files have no preamble, and start with an element of group 8. This gives their transfer syntax. */
function detectBareSyntax(start: string): string | undefined {
  if (!start.startsWith('\x08\0') || start[3] !== '\0') return undefined;
  return /^[A-Z]{2}/.test(start.slice(4)) ? EXPLICIT_SYNTAX : IMPLICIT_SYNTAX;
}

function tryParsing(bytes: Buffer, options: ParseDicomOptions): DataSet | undefined {
  // For deflated files. The parser's own inflation has no limit.
  const inflater = (all: Uint8Array, at: number): Buffer =>
    inflateRawSync(all.subarray(at), { maxOutputLength: INFLATED_BYTES_MAX });
  try {
    return dicomParser.parseDicom(bytes, { ...options, inflater });
  } catch {
    return undefined;
  }
}

export interface DicomFile {
  path: string;
  dataSet: DataSet;
  transferSyntax: string;
}

/** Gives undefined for a file that is not DICOM. Without `withPixels`, it stops before them. */
export function readDicomFile(path: string, withPixels: boolean): Promise<DicomFile | undefined> {
  return withReader(new ByteReader({ path, offset: 0, line: 0 }), (reader) => {
    const head = reader.take(Math.min(reader.size, HEAD_BYTES));
    const hasPreamble = head.toString('latin1', PREAMBLE_BYTES, PREAMBLE_BYTES + 4) === 'DICM';
    const bareSyntax = hasPreamble ? undefined : detectBareSyntax(head.toString('latin1', 0, 6));
    if (!hasPreamble && !bareSyntax) return undefined;
    if (reader.size > FILE_BYTES_MAX) throw new InputError(`${path}: a DICOM file may have at most 4 GB`);
    const options = { TransferSyntaxUID: bareSyntax, untilTag: withPixels ? undefined : PIXEL_DATA };
    let dataSet = withPixels ? undefined : tryParsing(head, options);
    if (!dataSet?.elements[PIXEL_DATA]) dataSet = tryParsing(Buffer.concat([head, ...reader.chunks()]), options);
    if (!dataSet) throw new InputError(`${path}: this DICOM file is cut off or damaged`);
    return {
      path,
      dataSet,
      transferSyntax: bareSyntax ?? dicomParser.readPart10Header(head).string('x00020010') ?? '',
    };
  });
}
