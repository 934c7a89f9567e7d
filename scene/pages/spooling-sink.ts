import { getOrInsert } from '../../common/collections.ts';
import type { Vec3 } from '../../common/geometry.ts';
import type { DataArray, NamedPart, PatientSpace, Texture, Wrap } from '../asset.ts';
import type { PartHeader, AssetSink, VolumeHeader } from '../../formats/sink.ts';
import { ValueRangeFinder } from '../value-range.ts';
import { PlacementSpool } from './placements.ts';
import { SpooledPart, SpooledPool } from './spooled.ts';
import { VolumeDraft } from './sample-spool.ts';
import { Spool, type Scratch } from './scratch.ts';
import type { SpooledTexture } from './texture.ts';

/** The sink of a build. It only spools what it is given, since a reader may give it in any order. */
export class SpoolingSink implements AssetSink {
  readonly placements: PlacementSpool;
  readonly parts: SpooledPart[] = [];
  readonly namedParts: NamedPart[] = [];
  /** Of the chosen array. */
  readonly values = new ValueRangeFinder();
  readonly textures: (SpooledTexture & Pick<Texture, 'filter'>)[] = [];
  solidCellCount = 0;
  spooledVolume: VolumeDraft | undefined;
  allArrays: DataArray[] = [];
  chosenArray: string | undefined;
  zUpFront: Vec3 | undefined;
  space: PatientSpace | undefined;
  readonly dependsOn: AssetSink['dependsOn'];
  readonly progress: AssetSink['progress'];
  readonly warn: AssetSink['warn'];
  readonly #scratch: Scratch;
  readonly #namedPartIndices = new Map<string, number>();

  constructor(scratch: Scratch, listener: Pick<AssetSink, 'dependsOn' | 'progress' | 'warn'>) {
    this.#scratch = scratch;
    this.placements = new PlacementSpool(scratch);
    ({ dependsOn: this.dependsOn, progress: this.progress, warn: this.warn } = listener);
  }

  pool(): SpooledPool {
    return new SpooledPool(this.#scratch);
  }

  part(header: PartHeader): SpooledPart {
    const spooled: SpooledPart = new SpooledPart(this.#scratch, header, (...use) =>
      this.placements.add(spooled, ...use),
    );
    this.parts.push(spooled);
    return spooled;
  }

  texture(name: string, encoded: Uint8Array, wrap: [Wrap, Wrap], filter?: 'nearest'): number {
    const image = new Spool(this.#scratch);
    image.append(encoded);
    return this.textures.push({ name, image, wrap, filter }) - 1;
  }

  volume(header: VolumeHeader): VolumeDraft {
    return (this.spooledVolume = new VolumeDraft(this.#scratch, header));
  }

  coverValues(values: ArrayLike<number>): void {
    this.values.add(values);
  }

  solidCells(count: number): void {
    this.solidCellCount += count;
  }

  /** Siblings with one name cannot be told apart by users, so they are one named part. */
  namedPart(name: string, parent?: number): number {
    return getOrInsert(this.#namedPartIndices, `${parent} ${name}`, () => this.namedParts.push({ name, parent }) - 1);
  }

  patientSpace(space: PatientSpace): void {
    this.space = space;
    this.zUp([0, space === 'LPS' ? -1 : 1, 0]);
  }

  zUp(front: Vec3): void {
    this.zUpFront = front;
  }

  arrays(all: DataArray[], chosen: string | undefined): void {
    [this.allArrays, this.chosenArray] = [all, chosen];
  }
}
