// Wavefront OBJ.
import { statSync } from 'node:fs';
import { InputError } from '../../common/errors.ts';
import type { AssetSink, ReadOptions } from '../sink.ts';
import { withReader, fileStart } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import { PartBatches } from '../writers/part-batches.ts';
import { ObjElementReader } from './elements.ts';
import { MaterialLibrary } from './materials.ts';
import { ObjVertices } from './vertices.ts';

export async function read(path: string, sink: AssetSink, options: ReadOptions): Promise<void> {
  const materials = new MaterialLibrary(path, sink, options);
  const vertices = new ObjVertices(statSync(path).size);
  try {
    await withReader(new TextReader(fileStart(path)), (reader) => {
      reader.refuseUtf16();
      return vertices.read(reader, materials, sink);
    });
    if (vertices.positions.length === 0) throw new InputError(`${path}: this is not an OBJ model: it has no "v" lines`);
    const pool = sink.pool();
    await vertices.fill(pool, sink);
    await withReader(new TextReader(fileStart(path)), (reader) =>
      new ObjElementReader(reader, vertices, materials, pool, sink, new PartBatches(sink, options)).read(),
    );
  } finally {
    vertices.close();
  }
}
