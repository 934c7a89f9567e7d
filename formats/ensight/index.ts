// EnSight Gold: a case file, a geometry file and a file for each variable. Each part is a piece.
import { statSync } from 'node:fs';
import { InputError } from '../../common/errors.ts';
import { gridReader, type SelectedPiece } from '../grid/format.ts';
import { SideFiles } from '../io/side-files.ts';
import type { ReadListener, ReadOptions } from '../sink.ts';
import { CaseFile } from './case-file.ts';
import type { GoldEncoding } from './gold-reader.ts';
import { scanGeometry, scanVariable, type PartLayout } from './layout.ts';
import { openPart } from './part.ts';

interface Selection {
  part: PartLayout;
  encoding: GoldEncoding;
}

async function list(path: string, listener: ReadListener, options: ReadOptions): Promise<SelectedPiece<Selection>[]> {
  const caseFile = await CaseFile.read(path, new SideFiles(path, listener, options));
  for (const what of caseFile.unread) listener.warn(`${path}: its ${what} are not read`);
  const [step, { geometry, connectivityStep }] = [options.step ?? 0, caseFile];
  const findGeometry = (own: number) => caseFile.findFile(geometry, own, 'geometry file');
  const geometryStep = caseFile.findStep(geometry, step);
  const files = [findGeometry(geometryStep)];
  const { parts, encoding } = scanGeometry(files[0]);

  if (connectivityStep !== undefined && connectivityStep !== geometryStep) {
    files.push(findGeometry(connectivityStep));
    const withElements = new Map(scanGeometry(files[1]).parts.map((part) => [part.number, part]));
    for (const part of parts) {
      const first = withElements.get(part.number);
      if (first?.nodes !== part.nodes)
        throw new InputError(`${path}: only its coordinates may change, but part ${part.number} does`);
      part.elements = first.elements;
    }
  }
  for (const variable of caseFile.variables) {
    const { name, on, components } = variable;
    const file = caseFile.findFile(variable, caseFile.findStep(variable, step), 'variable file');
    scanVariable(file, encoding, { name, on, components }, parts);
    files.push(file);
  }
  const paths = [...new Set(files.map((file) => file.path))];
  const bytes = Math.ceil(statSync(paths[0]).size / parts.length);
  return parts.map((part) => ({ files: paths, bytes, select: { part, encoding } }));
}

export async function readTimes(path: string, options: ReadOptions): Promise<number[]> {
  return (await CaseFile.read(path, new SideFiles(path, undefined, options))).times;
}

export const { read, listPieces, openGrid } = gridReader<Selection>({
  list,
  open: async (path, { part, encoding }) => [openPart(path, part, encoding)],
});
