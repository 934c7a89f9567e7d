// A grid format only lists its pieces and opens one. Everything that is drawn of a grid is built on those two steps.
import type { FileKind } from '../index.ts';
import { reportProgress } from '../io/byte-reader.ts';
import type { Piece } from '../pieces.ts';
import type { AssetSink, ReadListener, ReadOptions } from '../sink.ts';
import { addComponent } from './component.ts';
import type { GridPiece } from './dataset.ts';
import { writeImage } from './image.ts';
import { latticeDims } from './lattice.ts';
import { writeMesh } from './mesh.ts';

export interface SelectedPiece<Selection> extends Piece {
  select: Selection;
}

export interface GridFormat<Selection> {
  /** Whether the file is one image, which is shown as a volume. By default none is. */
  detectKind?: (path: string, options: ReadOptions) => Promise<FileKind>;
  /** The pieces of the step `options.step`. */
  list(path: string, listener: ReadListener, options: ReadOptions): Promise<SelectedPiece<Selection>[]>;
  open(path: string, selection: Selection, listener: ReadListener, options: ReadOptions): Promise<GridPiece[]>;
}

/** The functions that `formats/index.ts` calls on a format's module. */
export function gridReader<Selection>(format: GridFormat<Selection>) {
  const isVolume = async (path: string, options: ReadOptions) =>
    (await format.detectKind?.(path, options)) === 'volume';

  async function openGrid(path: string, sink: Pick<AssetSink, keyof ReadListener | 'progress'>, options: ReadOptions) {
    const { piece } = options;
    const listed = piece?.select === undefined ? await format.list(path, sink, options) : [piece];
    const opened: GridPiece[][] = [];
    for (const { select } of listed) {
      opened.push(await format.open(path, select as Selection, sink, options));
      await reportProgress(sink, 0);
    }
    return addComponent(path, opened.flat(), options.array);
  }

  async function listPieces(path: string, listener: ReadListener, options: ReadOptions): Promise<Piece[]> {
    const pieces = await format.list(path, listener, options);
    if (!(await isVolume(path, options))) return pieces;
    return pieces.map((piece) => ({ ...piece, solid: false, isSubvolume: pieces.length > 1 }));
  }

  async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
    const pieces = await openGrid(path, sink, options);
    const images = pieces.filter((piece) => 'extent' in piece).filter((image) => !latticeDims(image)?.includes(0));
    if (images.length > 0 && (await isVolume(path, options))) await writeImage(path, images, sink, options);
    else await writeMesh(path, pieces, sink, options);
  }

  return { openGrid, listPieces, read };
}
