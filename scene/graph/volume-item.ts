// How a node shows a volume: its own keys, with defaults for the rest.
import { mat4n } from 'wgpu-matrix';
import { AXES, length, radiusOf, transformBox, type Matrix, type Vec3 } from '../../common/geometry.ts';
import type { VolumeAsset } from '../asset.ts';
import type { ValueDistribution } from '../distribution.ts';
import type { VolumeItem } from '../render-list.ts';
import { drawnVolumeBox, isSlice, volumeBox } from '../volume-layout.ts';
import { chooseScale, completeCategories } from './color-mapping.ts';
import { interpolateInLog } from './log-transfer.ts';
import type { Category, Colormap, NodeState, SceneNode } from './nodes.ts';
import { countSteps } from './sources.ts';
import { generateTransfer, labelCategories, sliceTransfer, UNIT_DISTANCE_SHARE, type VolumeSize } from './transfer.ts';
import type { InheritedStyle } from './walk.ts';

export type TransferFunction = Pick<VolumeItem, 'transfer' | 'unitDistance' | 'shaded'>;

/** How much of a scan's colour the labels of its segmentation replace. The rest lets its structure show through. */
const OVERLAY_SHARE = 0.6;

/** `toWorld` starts from the volume's grid. */
export function measureVolume(asset: VolumeAsset, toWorld: Matrix): VolumeSize {
  const steps = AXES.map((axis) => length(toWorld.slice(4 * axis, 4 * axis + 3) as Vec3));
  const { min, max } = drawnVolumeBox(asset);
  return {
    radius: radiusOf(transformBox(toWorld, volumeBox(asset))) || 1 / UNIT_DISTANCE_SHARE,
    thinnestSide: Math.min(...AXES.map((axis) => (max[axis] - min[axis]) * steps[axis])),
    sampleSpacing: Math.cbrt(steps[0]) * Math.cbrt(steps[1]) * Math.cbrt(steps[2]),
  };
}

const hasOwnScale = ({ range, log, symmetric }: NodeState): boolean => Boolean(range ?? (log || symmetric));

export const showsOwnColors = (state: NodeState, asset: VolumeAsset, style: InheritedStyle): boolean | undefined =>
  asset.colors && !state.transfer && !style.colormap;

/** The labels that a segmentation shows. Undefined for any other volume, or if the node has it shown as a field. */
export function selectVolumeCategories(
  state: NodeState,
  distribution: ValueDistribution,
  colormap?: Colormap,
): Required<Category>[] | undefined {
  if (!distribution.labels || state.transfer || hasOwnScale(state)) return undefined;
  if (Array.isArray(state.categories)) return completeCategories(state.categories, colormap);
  return labelCategories(distribution, colormap);
}

/**
 * The transfer function before the node's opacity: the node's, else the file's, else one made for the distribution.
 * In a film, `asset` and `distribution` must be the same at every step.
 */
export function selectTransferFunction(
  { state, content }: SceneNode,
  asset: VolumeAsset,
  distribution: ValueDistribution,
  { matrix, colormap }: InheritedStyle,
): TransferFunction {
  const size = measureVolume(asset, mat4n.multiply(matrix, asset.matrix));
  const scale = hasOwnScale(state) ? chooseScale(state, distribution) : undefined;
  const categories = selectVolumeCategories(state, distribution, colormap);
  const hasWidth = scale && scale.range[1] > scale.range[0];
  const wishes = { colormap, categories, ...(hasWidth && { ...scale, symmetric: state.symmetric && !scale.log }) };
  const choose = () => {
    const unitDistance = UNIT_DISTANCE_SHARE * size.radius;
    if (state.transfer) return { points: state.transfer, unitDistance };
    if (asset.transfer && !scale && !state.categories && !colormap) {
      const stretch = size.radius / radiusOf(asset.bounds) || 1;
      return { points: asset.transfer.points, unitDistance: asset.transfer.unitDistance * stretch };
    }
    // A film with a `range` is not scanned, and a stream cannot be. So their opacities depend on no step's values.
    const isFilm = countSteps(content) > 1 || 'stream' in content;
    const even = isFilm && state.range && { range: state.range, histogram: distribution.histogram.map(() => 1) };
    return (isSlice(asset) ? sliceTransfer : generateTransfer)(even || distribution, size, wishes);
  };
  const { points, unitDistance } = choose();
  return {
    transfer: points,
    unitDistance: state.unitDistance ?? unitDistance,
    shaded: !isSlice(asset) && !asset.colors && (state.shaded ?? false),
  };
}

export function buildVolumeItem(
  { id, state }: SceneNode,
  asset: VolumeAsset,
  distribution: ValueDistribution,
  { transfer, ...rest }: TransferFunction,
  style: InheritedStyle,
): VolumeItem {
  const isPiecewiseConstant = distribution.labels !== undefined || asset.cellValues;
  const interpolation = state.interpolation ?? (isPiecewiseConstant ? 'nearest' : 'linear');
  return {
    node: id,
    asset,
    matrix: mat4n.multiply(style.matrix, asset.matrix),
    distribution,
    transfer: (state.log ? interpolateInLog(transfer) : transfer).map((point) => ({
      ...point,
      opacity: point.opacity * style.opacity,
    })),
    ...rest,
    interpolation: asset.colors ? 'nearest' : interpolation,
    ownColors: showsOwnColors(state, asset, style),
    overlay: distribution.labels && !state.transfer && !hasOwnScale(state) ? OVERLAY_SHARE * style.opacity : undefined,
  };
}
