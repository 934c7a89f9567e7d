// Builds the asset of a volume whose samples lie on a regular grid.
import { InputError } from '../../common/errors.ts';
import { transformBox } from '../../common/geometry.ts';
import type { DataArray, ImageVolume } from '../asset.ts';
import { SAMPLE_ARRAYS, type SampleType } from '../brick-format.ts';
import { chooseEncoding, encodeFloats, PLAIN_ENCODING } from '../sample-encoding.ts';
import { describeFillValues } from '../value-range.ts';
import { volumeBox } from '../volume-layout.ts';
import { buildBricks, type EncodedSamples } from './bricks.ts';
import { withProgressRange, type BuildContext } from './context.ts';
import { SampleSpool, type VolumeDraft } from './sample-spool.ts';
import { measureDistribution } from './volume-statistics.ts';

/** Integers of 8 and 16 bits stay as they are. The rest become floats, in which a fill value is NaN. */
export async function encodeSamples(draft: VolumeDraft, context: BuildContext): Promise<EncodedSamples> {
  const { range = [0, 0], coreRange = range, fillValues } = draft.values;
  const types = Object.keys(SAMPLE_ARRAYS) as SampleType[];
  const samples = types.find((type) => draft.allocate(0) instanceof SAMPLE_ARRAYS[type]);
  const { colors } = draft.header;
  if (colors || (samples && samples !== 'float32' && fillValues.length === 0)) {
    return { spool: draft, samples: samples ?? 'float32', encoding: PLAIN_ENCODING, colors };
  }
  const encoding = chooseEncoding(range, coreRange);
  if (samples && fillValues.length === 0 && encoding.offset === 0 && encoding.scale === 1) {
    return { spool: draft, samples, encoding };
  }
  const spool = new SampleSpool(context.scratch, draft.dims);
  for await (const batch of draft.batches(context)) spool.append(encodeFloats(batch, range, encoding));
  return { spool, samples: 'float32', encoding };
}

export function warnOfFillValues(fillValues: number[], context: Pick<BuildContext, 'warn'>): void {
  if (fillValues.length > 0) context.warn(describeFillValues(fillValues));
}

export async function buildVolume(
  id: string,
  draft: VolumeDraft,
  arrays: DataArray[],
  context: BuildContext,
): Promise<ImageVolume> {
  const { dims, matrix, transfer, cellCentred, cellValues } = draft.header;
  if (draft.count === 0 || draft.count !== dims[0] * dims[1] * dims[2]) {
    throw new InputError(`a volume of ${dims.join('x')} samples was given ${draft.count}`);
  }
  const { range = [0, 0], fillValues } = draft.values;
  warnOfFillValues(fillValues, context);
  const distribution = await measureDistribution(draft, withProgressRange(context, 0, 0.2));
  const encoded = await encodeSamples(draft, withProgressRange(context, 0.2, 0.3));
  const levels = [await buildBricks(encoded, withProgressRange(context, 0.3, 1))];
  const bounds = transformBox(matrix, volumeBox({ levels, cellCentred }));
  const { spool: _spool, ...storage } = encoded;
  const layout = { matrix, cellCentred, cellValues, levels };
  return { kind: 'volume', id, bounds, arrays, ...storage, ...layout, range, distribution, transfer };
}
