// A file as stored grids. This runs on the coordinator, and the jobs that it starts do the reading.
import { InputError } from '../../common/errors.ts';
import { emptyBox, uniteBoxes, type Box } from '../../common/geometry.ts';
import { holdsGrids, kindOfFile } from '../../formats/index.ts';
import { quote } from '../../formats/io/byte-reader.ts';
import { findArray, listArrays } from '../../formats/writers/arrays.ts';
import { parseComponentName } from '../../formats/writers/components.ts';
import type { Asset, DataArray } from '../asset.ts';
import type { JobRunner } from '../jobs/job.ts';
import { buildSource } from '../pieces/source.ts';
import { listSourcePieces } from '../streams/pieces.ts';
import { ValueRangeFinder } from '../value-range.ts';
import type { CellFilter, Derivation, SourceOptions } from './derivation.ts';
import { gridOfVolume } from './store-lattice.ts';
import type { GridArray, StoredGrid } from './stored-grid.ts';

export const boundsOfGrid = ({ blocks }: StoredGrid): Box =>
  blocks.map(({ bounds }) => bounds).reduce(uniteBoxes, emptyBox());

export class GridFile {
  readonly path: string;
  /** Without empty ones. */
  readonly grids: StoredGrid[];
  /** Of a scan: where its content faces. */
  readonly orientation: Pick<Asset, 'zUpFront' | 'patientSpace'>;
  readonly #arrays: GridArray[];

  constructor(path: string, grids: StoredGrid[], orientation: GridFile['orientation'] = {}) {
    this.path = path;
    this.grids = grids;
    this.orientation = orientation;
    const all = grids.flatMap(({ arrays }) => arrays);
    this.#arrays = ['points', 'cells'].flatMap((on) => all.filter((array) => array.on === on));
  }

  /** Each once, and without the samples of a scan, which have no name. */
  get arrays(): DataArray[] {
    const named = this.#arrays.filter(({ name }) => name !== '');
    return listArrays([...new Map(named.map((array) => [`${array.on} ${array.name}`, array])).values()]);
  }

  get bounds(): Box {
    return this.grids.map(boundsOfGrid).reduce(uniteBoxes, emptyBox());
  }

  /** The named array, or else the one that the file shows by itself. An unknown name is refused. */
  findArray(name: string | undefined): GridArray | undefined {
    findArray(this.path, this.arrays, name);
    if (name !== undefined) return this.#arrays.find((array) => array.name === name);
    const active = this.#arrays.find(({ isActive }) => isActive);
    // An image has nothing to show but an array.
    return active ?? (this.grids.every(({ isImage }) => isImage) ? this.#choices[0] : undefined);
  }

  /** The same, for a key that cannot do without an array. A file's only array needs no name. */
  requireArray(name: string | undefined, key: string): GridArray {
    const names = [...new Set(this.#choices.map((array) => array.name))];
    const array = this.findArray(name ?? (names.length === 1 ? names[0] || undefined : undefined));
    if (array) return array;
    const known = names.map(quote).join(', ') || 'no arrays';
    throw new InputError(`${this.path}: "${key}" needs the name of an array; the file has ${known}`);
  }

  /** The values of an array in all the grids. */
  measure({ name }: GridArray): ValueRangeFinder {
    const finder = new ValueRangeFinder();
    for (const array of this.#arrays) if (array.name === name) finder.add(array.extremes);
    return finder;
  }

  /** `array` is the node's own. */
  resolveFilter({ threshold, displace }: Pick<Derivation, 'threshold' | 'displace'>, array?: string): CellFilter {
    const isVector = ({ on, components }: DataArray) => on === 'points' && (components === 2 || components === 3);
    if (displace && !isVector(this.requireArray(displace.array, 'displace'))) {
      const vectors = this.arrays.filter(isVector).map(({ name }) => quote(name));
      const cause = `"displace" needs vectors on points, and ${quote(displace.array)} has none`;
      throw new InputError(`${this.path}: ${cause}; ${vectors.join(', ') || 'no array'} would do`);
    }
    return {
      threshold: threshold && { ...threshold, array: this.requireArray(threshold.array ?? array, 'threshold').name },
      displace: displace && { array: displace.array, scale: displace.scale ?? 1 },
    };
  }

  get #choices(): GridArray[] {
    return this.#arrays.filter(({ name }) => !name.startsWith('vtkGhost'));
  }
}

/** An empty step of a film is a model with nothing in it, and so has no grids. */
export function gridFileOfVolume(path: string, asset: Asset): GridFile {
  const { zUpFront, patientSpace } = asset;
  return new GridFile(path, asset.kind === 'volume' ? [gridOfVolume(path, asset)] : [], { zUpFront, patientSpace });
}

/**
 * Undefined for a format that holds only surfaces. The sources of a file share one reading for as long as any of them
 * is open, so a new plane, value or array does not touch the file.
 */
export function openGrids(sourceRunner: JobRunner, path: string, given: SourceOptions): Promise<GridFile | undefined> {
  // A component becomes an array only when it is asked for, so it needs a reading of its own.
  const { siblings, ...options } = { ...given, array: parseComponentName(given.array) && given.array };
  return sourceRunner.share(['grids', path, options, siblings], async (runner) => {
    if (holdsGrids(path)) {
      const stored = (await listSourcePieces(runner, path, { ...options, siblings })).map((piece) => {
        const { files, bytes } = piece;
        return runner.run({ kind: 'grid', input: { path, options: { ...options, piece } }, files, bytes });
      });
      return new GridFile(path, (await Promise.all(stored)).flat());
    }
    if ((await kindOfFile(path)) === 'model') return undefined;
    return gridFileOfVolume(path, await buildSource(runner, path, options));
  });
}
