// The two jobs that build a volume in slabs. `slabs.ts` decides which of them to run.
import { bytesOf } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import type { Vec3 } from '../../common/geometry.ts';
import type { NumberArray } from '../../formats/io/numbers.ts';
import type { AssetSink, VolumeHeader } from '../../formats/sink.ts';
import type { BlobRef, Brick, ImageVolume } from '../asset.ts';
import { buildBricks, type Slab } from '../pages/bricks.ts';
import { withProgressRange, type BuildContext } from '../pages/context.ts';
import type { VolumeDraft } from '../pages/sample-spool.ts';
import { countSlices, findLabels, type SampleCounts } from '../pages/volume-statistics.ts';
import { encodeSamples } from '../pages/volume.ts';
import { ARRAY_TYPES, arrayTypeName, viewAs, type ArrayTypeName } from './typed-arrays.ts';

/** A blob of stored samples holds whole slices, and about this much. */
const RUN_BYTES = 1 << 20;

/** The slices from `first` up to `end`. */
export interface SliceRun {
  first: number;
  end: number;
  blob: BlobRef;
}

/** What the whole volume needs to know of a piece before any brick is made. */
export interface VolumeSurvey {
  header: VolumeHeader;
  type: ArrayTypeName;
  /** As a `ValueRangeFinder` keeps them. */
  extremes: number[];
  /** Its distinct values, if they could be labels. */
  labels?: number[];
  /** Its samples, if they were stored. */
  runs: SliceRun[];
}

export async function surveyVolume(draft: VolumeDraft, storeSamples: boolean, context: BuildContext) {
  const [width, height, depth] = draft.dims;
  const sample = draft.allocate(0);
  const runSlices = Math.ceil(RUN_BYTES / (width * height * sample.BYTES_PER_ELEMENT));
  const runs: SliceRun[] = [];
  for (let first = 0; storeSamples && first < depth; first += runSlices) {
    const end = Math.min(depth, first + runSlices);
    const samples = draft.read(0, first, draft.allocate((end - first) * width * height));
    runs.push({ first, end, blob: context.write(bytesOf(samples)) });
  }
  const labels = await findLabels(draft, context);
  const { header, values } = draft;
  return { header, type: arrayTypeName(sample), extremes: values.extremes, labels, runs } satisfies VolumeSurvey;
}

/** The stored samples of one piece, and where they lie in the whole volume. */
export interface StoredSubvolume extends Pick<VolumeSurvey, 'type' | 'runs'> {
  dims: Vec3;
  offset: Vec3;
}

export interface SubvolumeSlices {
  /** The whole volume's. */
  header: VolumeHeader;
  type: ArrayTypeName;
  slices: [first: number, end: number];
  subvolumes: StoredSubvolume[];
}

/** Gives a sink some slices of the whole volume, put together from the pieces that reach into them. */
export async function fillFromSubvolumes(input: SubvolumeSlices, sink: AssetSink, context: BuildContext) {
  const { header, slices, subvolumes } = input;
  const [width, height] = header.dims;
  const volume = sink.volume({ ...header, dims: [width, height, slices[1] - slices[0]] });
  const slice = new ARRAY_TYPES[input.type](width * height);
  const loaded = new Map<StoredSubvolume, { run: SliceRun; samples: NumberArray }>();
  for (let z = slices[0]; z < slices[1]; z++) {
    slice.fill(NaN);
    for (const piece of subvolumes) {
      const [{ dims, offset }, ownZ] = [piece, z - piece.offset[2]];
      const run = piece.runs.find(({ first, end }) => first <= ownZ && ownZ < end);
      if (loaded.get(piece)?.run !== run) loaded.delete(piece);
      if (!run) continue;
      const samples = loaded.get(piece)?.samples ?? viewAs(piece.type, await context.read(run.blob));
      loaded.set(piece, { run, samples });
      for (let y = 0, from = (ownZ - run.first) * dims[0] * dims[1]; y < dims[1]; y++, from += dims[0]) {
        copyRow(samples.subarray(from, from + dims[0]), slice, (offset[1] + y) * width + offset[0]);
      }
    }
    volume.append(slice);
    sink.progress((z + 1 - slices[0]) / (slices[1] - slices[0]));
  }
}

/** A piece's ghost samples are NaN, and must not replace another's own samples. */
function copyRow(row: NumberArray, slice: NumberArray, to: number): void {
  if (!row.includes(NaN)) return slice.set(row, to);
  for (let x = 0; x < row.length; x++) if (!Number.isNaN(row[x])) slice[to + x] = row[x];
}

/** A slab, with what the surveys found out about the whole volume. */
export interface SlabPlan extends Slab, Pick<VolumeSurvey, 'extremes' | 'labels'> {
  /** The slices that count in its statistics. The others count in its neighbours'. */
  ownSlices: [first: number, end: number];
  totalSamples: number;
}

export interface BuiltSlab extends Pick<ImageVolume, 'samples' | 'encoding' | 'colors'> {
  bricks: Brick[];
  counts: SampleCounts;
}

export async function buildSlab(draft: VolumeDraft | undefined, plan: SlabPlan, context: BuildContext) {
  if (!draft) throw new InputError('the volume changed while it was read');
  // With these, every slab chooses the same range, fill values and encoding.
  draft.values.add(plan.extremes);
  const ownSlices = plan.ownSlices.map((z) => z - plan.firstSlice);
  const counts = await countSlices(draft, ownSlices, plan, withProgressRange(context, 0, 0.2));
  const encoded = await encodeSamples(draft, withProgressRange(context, 0.2, 0.3));
  const { bricks } = await buildBricks(encoded, withProgressRange(context, 0.3, 1), plan);
  const { spool: _spool, ...storage } = encoded;
  return { ...storage, bricks, counts } satisfies BuiltSlab;
}
