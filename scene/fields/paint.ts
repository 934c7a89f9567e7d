// What colours a derived surface.
import type { AssetSink } from '../../formats/sink.ts';
import type { DataArray, LabelColors } from '../asset.ts';
import type { Block, BlockValues } from './block.ts';

export interface Paint {
  /** All of the file's arrays. */
  arrays: DataArray[];
  /** The one that colours the surface, if any. */
  array?: string;
  /** Whether its values go through the colour map. Otherwise they are colours, or labels with colours of their own. */
  isMapped: boolean;
  /** Of the whole array, so that every surface of a grid gets the same range. */
  extremes: number[];
  labelColors?: LabelColors;
}

export async function readPaint(block: Block, { array, labelColors }: Paint): Promise<BlockValues | undefined> {
  const values = await block.read(array);
  if (!values || !labelColors) return values;
  const [colors, numbers] = [new Map(labelColors), new Uint8Array(3 * values.numbers.length)];
  for (let at = 0; at < values.numbers.length; at++) {
    const color = colors.get(values.numbers[at]);
    for (let k = 0; color && k < 3; k++) numbers[3 * at + k] = color[k];
  }
  return { numbers, on: values.on, components: 3, holdsColors: true };
}

export function declarePaint(sink: AssetSink, { arrays, array, isMapped, extremes }: Paint): void {
  sink.arrays(arrays, isMapped ? array : undefined);
  if (isMapped) sink.coverValues(extremes);
}
