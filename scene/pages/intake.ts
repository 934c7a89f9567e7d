import type { Matrix, Vec3 } from '../../common/geometry.ts';
import type { DataArray, Wrap } from '../asset.ts';
import type { PartHeader, Sink, VolumeHeader } from '../readers/sink.ts';
import { PartDraft, PoolDraft } from './drafts.ts';
import { VolumeDraft } from './grid.ts';
import { Spool, type Scratch } from './scratch.ts';
import type { TextureDraft } from './texture.ts';

/** The sink of a build. It only puts things aside, since a reader may give them in any order. */
export class Intake implements Sink {
  readonly placements: { draft: PartDraft; matrix: Matrix }[] = [];
  readonly textures: TextureDraft[] = [];
  volumeDraft: VolumeDraft | undefined;
  allArrays: DataArray[] = [];
  chosenArray: string | undefined;
  zUpFront: Vec3 | undefined;
  readonly dependsOn: Sink['dependsOn'];
  readonly progress: Sink['progress'];
  readonly warn: Sink['warn'];
  readonly #scratch: Scratch;

  constructor(scratch: Scratch, listener: Pick<Sink, 'dependsOn' | 'progress' | 'warn'>) {
    this.#scratch = scratch;
    ({ dependsOn: this.dependsOn, progress: this.progress, warn: this.warn } = listener);
  }

  pool(): PoolDraft {
    return new PoolDraft(this.#scratch);
  }

  part(header: PartHeader): PartDraft {
    const draft = new PartDraft(this.#scratch, header, (matrix) => this.placements.push({ draft, matrix }));
    return draft;
  }

  texture(name: string, encoded: Uint8Array, wrap: [Wrap, Wrap]): number {
    const image = new Spool(this.#scratch);
    image.append(encoded);
    return this.textures.push({ name, image, wrap }) - 1;
  }

  volume(header: VolumeHeader): VolumeDraft {
    return (this.volumeDraft = new VolumeDraft(this.#scratch, header));
  }

  zUp(front: Vec3): void {
    this.zUpFront = front;
  }

  arrays(all: DataArray[], chosen: string | undefined): void {
    [this.allArrays, this.chosenArray] = [all, chosen];
  }
}
