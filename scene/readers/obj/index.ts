// Wavefront OBJ.
import { InputError } from '../../../common/errors.ts';
import type { Sink } from '../sink.ts';
import { closing, startOf } from '../source.ts';
import { TextSource } from '../text-source.ts';
import { ElementReader } from './elements.ts';
import { MaterialLibrary } from './materials.ts';
import { Vertices } from './vertices.ts';

export async function read(path: string, sink: Sink): Promise<void> {
  const materials = new MaterialLibrary(path, sink);
  const vertices = new Vertices();
  try {
    await closing(new TextSource(startOf(path)), (source) => {
      source.refuseUtf16();
      return vertices.read(source, materials, sink);
    });
    if (vertices.positions.length === 0) throw new InputError(`${path}: this is not an OBJ model: it has no "v" lines`);
    const pool = sink.pool();
    await vertices.fill(pool, sink);
    await closing(new TextSource(startOf(path)), (source) =>
      new ElementReader(source, vertices, materials, pool, sink).read(),
    );
  } finally {
    vertices.close();
  }
}
