// Thins a scan that would hide the labels of the segmentation inside it.
import { sum } from '../../common/collections.ts';
import { intersectBoxes, isEmptyBox, transformBox, type Box } from '../../common/geometry.ts';
import type { TransferPoint } from '../asset.ts';
import { binValue } from '../distribution.ts';
import type { VolumeItem } from '../render-list.ts';
import { drawnVolumeBox, isSlice } from '../volume-layout.ts';
import { measureVolume } from './volume-item.ts';

/** The most optical depth that an average ray may meet on its way to the middle of such a scan. */
const OPTICAL_DEPTH_MAX = 1.2;

const worldBox = ({ matrix, asset }: VolumeItem): Box => transformBox(matrix, drawnVolumeBox(asset));

function opacityAt(points: readonly TransferPoint[], value: number): number {
  const upper = points.findIndex((point) => point.value > value);
  if (upper <= 0) return points.at(upper)!.opacity;
  const [from, to] = [points[upper - 1], points[upper]];
  return from.opacity + (to.opacity - from.opacity) * ((value - from.value) / (to.value - from.value));
}

function thin(scan: VolumeItem): VolumeItem {
  const { transfer, unitDistance, distribution } = scan;
  const { sampleSpacing, thinnestSide } = measureVolume(scan.asset, scan.matrix);
  // The optical depth of one voxel. An opaque voxel counts as 1, since it hides only the rays that meet it.
  const voxelDepth = (opacity: number): number => Math.min(1, (-Math.log(1 - opacity) * sampleSpacing) / unitDistance);
  const { range, histogram } = distribution;
  const depths = histogram.map((count, bin) => count * voxelDepth(opacityAt(transfer, binValue(range, bin))));
  const share = OPTICAL_DEPTH_MAX / ((sum(depths) / sum(histogram)) * (thinnestSide / 2 / sampleSpacing));
  if (!(share < 1)) return scan;
  const points = transfer.map((point) => ({ ...point, opacity: 1 - Math.exp(-share * voxelDepth(point.opacity)) }));
  return { ...scan, transfer: points, unitDistance: sampleSpacing };
}

const revealed = new WeakMap<VolumeItem[], VolumeItem[]>();

/** For a scene that is not clipped: a cut shows labels by itself. The same list always gives the same list. */
export function revealLabels(volumes: VolumeItem[]): VolumeItem[] {
  const overlays = volumes.filter(({ overlay, asset }) => overlay && !isSlice(asset)).map(worldBox);
  if (overlays.length === 0) return volumes;
  const hidesLabels = (item: VolumeItem): boolean =>
    !item.distribution.labels &&
    !item.clip?.length &&
    !isSlice(item.asset) &&
    overlays.some((box) => !isEmptyBox(intersectBoxes(box, worldBox(item))));
  const list = revealed.get(volumes) ?? volumes.map((item) => (hidesLabels(item) ? thin(item) : item));
  revealed.set(volumes, list);
  return list;
}
