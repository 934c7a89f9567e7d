// A step's pieces go from the ranks into the workers' caches once. Every source of that step then reads them there.
import { InputError } from '../../common/errors.ts';
import { listPieces } from '../../formats/index.ts';
import type { Piece } from '../../formats/pieces.ts';
import { isStepPath } from '../../formats/stream/names.ts';
import type { SourceOptions } from '../fields/derivation.ts';
import type { JobRunner } from '../jobs/job.ts';
import type { StreamStep } from './step-queue.ts';

/** The pieces can be listed until `holder` is released. One that is lost with its worker is fetched again. */
export function receivePieces(holder: JobRunner, path: string, { kind, pieces }: StreamStep): Promise<Piece[]> {
  const traits = kind === 'image' ? { isSubvolume: pieces.length > 1 } : { solid: true };
  return holder.share(['stream', path], (runner) =>
    Promise.all(
      pieces.map(async (input) => {
        const select = await runner.run({ kind: 'receive', input, bytes: input.bytes, nearHost: input.host });
        return { files: [], select, ...traits };
      }),
    ),
  );
}

/** The pieces of a file and its siblings, or of a step that has been received. */
export async function listSourcePieces(runner: JobRunner, path: string, options: SourceOptions): Promise<Piece[]> {
  if (!isStepPath(path)) {
    const pieces: Piece[][] = [];
    for (const file of [path, ...(options.siblings ?? [])]) pieces.push(await listPieces(file, runner, options));
    return pieces.flat();
  }
  return runner.share(['stream', path], () => Promise.reject(new InputError(`${path}: this step is no longer held`)));
}
