// For volume formats that store their samples uncompressed, so that any slices can be read without the others.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { sum } from '../../common/collections.ts';
import type { Vec3 } from '../../common/geometry.ts';
import { SideFiles } from '../io/side-files.ts';
import type { Piece } from '../pieces.ts';
import type { ReadOptions } from '../sink.ts';

/** The slices that `options` asks for: the index of the first, and the size of the volume that they make. */
export function selectSlices([width, height, depth]: Vec3, { slices: [first, end] = [0, depth] }: ReadOptions) {
  return { firstSlice: first, dims: [width, height, end - first] as Vec3 };
}

/** Lists a volume as one piece. `inspect` reads its header, and gives nothing if the reader cannot seek in it. */
export async function listRawVolume(
  path: string,
  options: ReadOptions,
  inspect: (sideFiles: SideFiles) => Promise<{ dims: Vec3; stepCount: number } | undefined>,
): Promise<Piece[]> {
  const files = new Set([path]);
  const found = await inspect(new SideFiles(path, { dependsOn: (side) => files.add(resolve(side)) }, options));
  if (!found) return [{ files: [path] }];
  const bytes = sum([...files].map((file) => statSync(file, { throwIfNoEntry: false })?.size ?? 0));
  return [{ files: [...files], dims: found.dims, bytes: Math.round(bytes / found.stepCount) }];
}
