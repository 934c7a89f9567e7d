// The job that reads the pages of surfaces, and makes pages of lines along their edges.
import { uniteBoxes, type Vec3 } from '../../common/geometry.ts';
import { plainMaterial } from '../../formats/writers/mesh-writer.ts';
import type { Page, Part } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import { storePage } from '../pages/part.ts';
import { rowLayout } from '../pages/soup.ts';
import { PageThreads } from '../pages/threads.ts';
import { unpackPages } from '../pages/unpack.ts';
import { EdgeFinder, type EdgeKind } from './edge-finder.ts';

const BATCH_LINES = 100_000;
const LINE_LAYOUT = rowLayout('lines', { normals: false, colors: false, coords: false });

/** Parts in the same coordinates, which make one surface together. They have only their pages of full detail. */
export interface EdgedSurface {
  origin: Vec3;
  parts: Pick<Part, 'pages' | 'hasColors' | 'coords' | 'polygons'>[];
}

async function findLines({ origin, parts }: EdgedSurface, kind: EdgeKind, threads: PageThreads, context: BuildContext) {
  const [finder, pages] = [new EdgeFinder(kind), [] as Page[]];
  let count = 0;
  const storeLines = async (least: number): Promise<void> => {
    while (finder.found.length >= 6 * least) {
      const rows = new Int32Array(Float32Array.from(finder.found.splice(-6 * BATCH_LINES)).buffer);
      const ids = new Int32Array(rows.length / 6).map(() => count++);
      await threads.start(
        'paginate',
        { layout: LINE_LAYOUT, rows, ids, seamNormals: new Int32Array(0) },
        [],
        (result) => {
          pages.push(...result.pages.map((page) => storePage(context, page)));
        },
      );
    }
  };
  for (const [index, part] of parts.entries()) {
    const layout = rowLayout('triangles', { normals: true, colors: part.hasColors, coords: part.coords !== 'none' });
    const continues = part.polygons && (await context.read(part.polygons));
    const polygonOf = (id: number): number => {
      let first = id;
      while (continues && (continues[first >> 3] >> (first & 7)) & 1) first--;
      return first * parts.length + index;
    };
    for (const page of part.pages) {
      finder.add(unpackPages([{ ...page, bytes: await context.read(page.blob) }], layout), polygonOf);
      await storeLines(BATCH_LINES);
    }
  }
  finder.finish();
  await storeLines(1);
  await threads.finishUntil();
  if (count === 0) return null;
  const bounds = pages.map((page) => page.bounds).reduce(uniteBoxes);
  const look = { material: plainMaterial(), hasColors: false, coords: 'none' } as const;
  return { primitive: 'lines', isEdges: true, ...look, count, origin, bounds, pages, roots: [...pages.keys()] } as Part;
}

/** A part for each surface, or null if it has no such edges. */
export async function buildEdges(input: { surfaces: EdgedSurface[]; kind: EdgeKind }, context: BuildContext) {
  const threads = await PageThreads.create(0, 1);
  const parts: (Part | null)[] = [];
  for (const surface of input.surfaces) {
    context.progress(parts.length / input.surfaces.length);
    parts.push(await findLines(surface, input.kind, threads, context));
  }
  return parts;
}
