// VTK's XML formats, and the parallel ones that name a file for each piece.
import { InputError } from '../../common/errors.ts';
import { requireListedFile } from '../io/side-files.ts';
import type { ReadOptions, AssetSink } from '../sink.ts';
import { reportProgress, quote, errorAt } from '../io/byte-reader.ts';
import { writeImage } from '../grid/image.ts';
import { writeMesh } from '../grid/mesh.ts';
import { XmlStorage } from './xml-data.ts';
import { XmlPiece } from './xml-pieces.ts';
import { childNamed, childrenNamed, readTree, type XmlElement } from '../io/xml-tree.ts';

const MESH_KINDS = ['PolyData', 'UnstructuredGrid', 'StructuredGrid', 'RectilinearGrid'];

function datasetOf(root: XmlElement, kinds: string[]): XmlElement {
  const dataset = root.children.find(({ name }) => kinds.includes(name));
  if (dataset !== undefined) return dataset;
  const found = quote(root.attributes.type ?? root.children[0]?.name ?? '');
  throw errorAt(root.position, `the file's name calls for ${kinds[0]} or the like, but it holds ${found}`);
}

function piecesOf(root: XmlElement, kinds: string[]): XmlPiece[] {
  const [dataset, storage] = [datasetOf(root, kinds), new XmlStorage(root)];
  return childrenNamed(dataset, 'Piece').map((piece) => new XmlPiece(piece, dataset, storage));
}

async function allPieces(path: string, kinds: string[], sink: AssetSink): Promise<XmlPiece[]> {
  const root = await readTree(path);
  const kind = kinds.find((name) => childNamed(root, `P${name}`));
  if (kind === undefined) return piecesOf(root, kinds);
  const pieces: XmlPiece[] = [];
  for (const { attributes } of childrenNamed(childNamed(root, `P${kind}`), 'Piece')) {
    if (!attributes.Source) continue;
    pieces.push(...piecesOf(await readTree(requireListedFile(path, attributes.Source, 'piece', sink)), [kind]));
    await reportProgress(sink, 0);
  }
  if (pieces.length === 0) throw new InputError(`${path}: it names no pieces`);
  return pieces;
}

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const isImage = /vti$/i.test(path);
  const pieces = await allPieces(path, isImage ? ['ImageData'] : MESH_KINDS, sink);
  if (isImage) {
    const images = pieces.map((piece) => piece.asImage());
    return writeImage(path, images, sink, options);
  }
  const meshes = pieces.map((piece) => piece.asMesh());
  return writeMesh(path, meshes, sink, options);
}
