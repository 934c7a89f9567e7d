// What one node puts on the stage.
import { mat4n } from 'wgpu-matrix';
import { transformBox, type Matrix, type Rgba, type Vec3 } from '../../common/geometry.ts';
import type { Asset, ModelAsset, Part, VolumeAsset } from '../asset.ts';
import { uniteDistributions } from '../distribution.ts';
import type { CustomItem, SurfaceItem, VolumeItem } from '../render-list.ts';
import { uniteRanges } from '../value-range.ts';
import { colorTable, DEFAULT_COLORMAP } from './colormaps.ts';
import type { NodeId, NodeState, SceneNode } from './nodes.ts';
import { buildVolumeItem, selectTransferFunction } from './volume-item.ts';

/** The state that a node takes from those above it, with its own already in it. */
export interface InheritedStyle extends Pick<NodeState, 'color' | 'unlit' | 'pointSize' | 'colormap'> {
  matrix: Matrix;
  opacity: number;
}

/** Their places are still to be given. */
export interface NodeItems {
  surfaces: SurfaceItem[];
  volumes: VolumeItem[];
  custom: CustomItem[];
}

export interface ColorMapping {
  name: string;
  range: [number, number];
  colormap: string;
}

const DEFAULT_COLOR: Vec3 = [0.82, 0.79, 0.73];
const DEFAULT_SIZE = { triangles: 1, lines: 1.5, points: 3 };

/** The array that a node's surfaces are coloured by. A colour given to the node wins, unless an array was asked for. */
export function selectColorMapping(
  state: NodeState,
  references: readonly Asset[],
  look: InheritedStyle,
): ColorMapping | undefined {
  const scalars = references.flatMap((asset) => (asset.kind === 'model' && asset.scalar ? [asset.scalar] : []));
  if (scalars.length === 0 || (look.color && state.array === undefined)) return undefined;
  return {
    name: scalars[0].name,
    range: state.range ?? uniteRanges(scalars.map(({ range }) => range)),
    colormap: look.colormap ?? DEFAULT_COLORMAP,
  };
}

export function surfaceColor(part: Part, mapped: boolean, look: InheritedStyle): Rgba {
  const { color, alpha, texture } = part.material;
  const plain: Vec3 = part.hasColors || texture !== undefined ? [1, 1, 1] : DEFAULT_COLOR;
  const [red, green, blue] = mapped ? [1, 1, 1] : (look.color ?? color ?? plain);
  return [red, green, blue, look.opacity * (alpha === 'opaque' ? 1 : (color?.[3] ?? 1))];
}

function surfacesOf(id: NodeId, asset: ModelAsset, look: InheritedStyle, scalar?: ColorMapping): SurfaceItem[] {
  const colorMap = scalar && { colors: colorTable(scalar.colormap), range: scalar.range };
  return asset.placements.map((placement) => {
    const part = asset.parts[placement.part];
    const { material } = part;
    const mapped = colorMap !== undefined && part.coords === 'scalar';
    return {
      node: id,
      part,
      texture: material.texture === undefined ? undefined : asset.textures[material.texture],
      matrix: mat4n.translate(mat4n.multiply(look.matrix, placement.matrix), part.origin),
      color: surfaceColor(part, mapped, look),
      recolored: look.color !== undefined && !mapped,
      transparent: look.opacity < 1 || material.alpha === 'blend',
      unlit: look.unlit ?? material.unlit,
      size: look.pointSize ?? DEFAULT_SIZE[part.primitive],
      colorMap: mapped ? colorMap : undefined,
      place: 0,
    };
  });
}

export const volumesAmong = (assets: readonly Asset[]): VolumeAsset[] =>
  assets.filter((asset) => asset.kind === 'volume');

function volumeOf(node: SceneNode, asset: VolumeAsset, references: VolumeAsset[], look: InheritedStyle): VolumeItem {
  const [first = asset, ...others] = references;
  const distribution = uniteDistributions([first, ...others].map((volume) => volume.distribution));
  return buildVolumeItem(
    node,
    asset,
    distribution,
    selectTransferFunction(node.state, first, distribution, look),
    look,
  );
}

function customOf({ id, content }: SceneNode, { matrix }: InheritedStyle): CustomItem[] {
  if (content.kind !== 'custom') return [];
  const { module, options, bounds, transparent } = content;
  return [{ node: id, module, options, matrix, bounds: transformBox(matrix, bounds), transparent, place: 0 }];
}

export function buildNodeItems(
  node: SceneNode,
  assets: readonly Asset[],
  references: readonly Asset[],
  look: InheritedStyle,
): NodeItems {
  const scalar = selectColorMapping(node.state, references, look);
  return {
    surfaces: assets.flatMap((asset) => (asset.kind === 'model' ? surfacesOf(node.id, asset, look, scalar) : [])),
    volumes: volumesAmong(assets).map((asset) => volumeOf(node, asset, volumesAmong(references), look)),
    custom: customOf(node, look),
  };
}
