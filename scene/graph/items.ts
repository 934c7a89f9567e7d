// The items that one node adds to the render list.
import { mat4n } from 'wgpu-matrix';
import { transformBox, type Rgba, type Vec3 } from '../../common/geometry.ts';
import type { Asset, ModelAsset, Part, VolumeAsset } from '../asset.ts';
import type { ValueDistribution } from '../distribution.ts';
import type { Plane } from '../fields/derivation.ts';
import type { CustomItem, SurfaceItem, VolumeItem } from '../render-list.ts';
import { planesForSurface, type PlacedPlane } from './clipping.ts';
import { buildColorMap, chooseMapping, type ColorMapping } from './color-mapping.ts';
import type { PartStyle, ResolvedArray, SceneNode } from './nodes.ts';
import { resolvePartStyles } from './part-styles.ts';
import { shownArrayName } from './value-summary.ts';
import { buildVolumeItem, selectTransferFunction } from './volume-item.ts';
import type { InheritedStyle } from './walk.ts';

/** Their `place` is 0 until `flatten` numbers them. */
export interface NodeItems {
  surfaces: SurfaceItem[];
  volumes: VolumeItem[];
  custom: CustomItem[];
}

const DEFAULT_COLOR: Vec3 = [0.82, 0.79, 0.73];
const EDGE_STYLE: Partial<InheritedStyle> = { color: [0.07, 0.07, 0.09], unlit: true, pointSize: 1, radius: undefined };
const LIGHT_POINT_PIXELS = 2;
const DEFAULT_SIZE_PIXELS = { triangles: 1, lines: 1.5, points: 3 };

export const volumesAmong = (assets: readonly Asset[]): VolumeAsset[] =>
  assets.filter((asset) => asset.kind === 'volume');

/** It is missing only for an array that first appears in a step which has not been scanned. */
const findResolvedArray = ({ resolved }: SceneNode, asset: Asset): ResolvedArray | undefined =>
  resolved?.arrays.find(({ name }) => name === shownArrayName(asset));

/** The distribution of a volume's array over all files and steps. */
export const selectDistribution = (node: SceneNode, asset: VolumeAsset): ValueDistribution =>
  findResolvedArray(node, asset)?.distribution ?? asset.distribution;

/** A colour, the node's own or inherited, wins over a file's active array, but not over one that the node names. */
export const showsArrayOnSurfaces = ({ state }: SceneNode, style: InheritedStyle): boolean =>
  !style.color || state.array !== undefined || state.component !== undefined;

/** How a node colours a model by an array, if it does. */
export function selectColorMapping(node: SceneNode, asset: Asset, style: InheritedStyle): ColorMapping | undefined {
  if (asset.kind !== 'model' || !asset.scalar || !showsArrayOnSurfaces(node, style)) return undefined;
  return chooseMapping(node.state, findResolvedArray(node, asset) ?? asset.scalar, style.colormap);
}

export function surfaceColor(part: Part, isMapped: boolean, style: InheritedStyle): Rgba {
  const { color, alpha, texture } = part.material;
  const fallback: Vec3 = part.hasColors || texture !== undefined ? [1, 1, 1] : DEFAULT_COLOR;
  const [red, green, blue] = isMapped ? [1, 1, 1] : (style.color ?? color ?? fallback);
  return [red, green, blue, style.opacity * (alpha === 'opaque' ? 1 : (color?.[3] ?? 1))];
}

/** Spheres stay round in a node that is scaled unevenly, and take the geometric mean of its three scales. */
function radiusInWorld({ primitive, radiusMax }: Part, { radius, matrix }: InheritedStyle): SurfaceItem['radius'] {
  if (radius === undefined || primitive === 'triangles') return undefined;
  const toWorld = Math.cbrt(Math.abs(mat4n.determinant(matrix)));
  if (typeof radius === 'number') return { max: radius * toWorld };
  const factor = (radius.scale ?? 1) * toWorld;
  return radiusMax === undefined ? undefined : { max: radiusMax * factor, factor };
}

/** Spheres are drawn a second time as flat points, which show once the spheres are too small to hide them. */
function asLightPoints(item: SurfaceItem, { pointSize = LIGHT_POINT_PIXELS }: InheritedStyle): SurfaceItem[] {
  const lights = { ...item, unlit: true, isLight: true, size: Math.max(pointSize, 1) };
  return lights.radius ? [lights, { ...lights, radius: undefined }] : [lights];
}

const withPartStyle = (style: InheritedStyle, { visible, opacity = 1, ...rest }: PartStyle): InheritedStyle => ({
  ...style,
  ...rest,
  opacity: visible === false ? 0 : style.opacity * opacity,
});

/** One item for each placement that shows. */
export function buildSurfaceItems(node: SceneNode, asset: ModelAsset, nodeStyle: InheritedStyle): SurfaceItem[] {
  const mapping = selectColorMapping(node, asset, nodeStyle);
  const partStyles = node.state.parts && resolvePartStyles(asset.namedParts ?? [], node.state.parts).styles;
  return asset.placements.flatMap(({ part: partIndex, matrix, instances, namedPart }, placement) => {
    const partStyle = namedPart === undefined ? undefined : partStyles?.[namedPart];
    const part = asset.parts[partIndex];
    const ownStyle = partStyle ? withPartStyle(nodeStyle, partStyle) : nodeStyle;
    const style = part.isEdges ? { ...ownStyle, ...EDGE_STYLE } : ownStyle;
    if (style.opacity === 0) return [];
    const { material } = part;
    const isMapped = mapping !== undefined && part.coords === 'scalar' && !partStyle?.color;
    const toWorld = mat4n.multiply(style.matrix, matrix);
    const item: SurfaceItem = {
      node: node.id,
      asset,
      placement,
      part,
      instances,
      texture: material.texture === undefined ? undefined : asset.textures[material.texture],
      matrix: instances ? toWorld : mat4n.translate(toWorld, part.origin, toWorld),
      color: surfaceColor(part, isMapped, style),
      recolored: style.color !== undefined && !isMapped,
      transparent: style.opacity < 1 || material.alpha === 'blend',
      unlit: style.unlit ?? material.unlit,
      size: style.pointSize ?? DEFAULT_SIZE_PIXELS[part.primitive],
      radius: radiusInWorld(part, style),
      colorMap: isMapped ? buildColorMap(mapping, part.valueEncoding) : undefined,
      place: 0,
    };
    return style.lightPoints && part.primitive === 'points' ? asLightPoints(item, style) : item;
  });
}

/** The transfer function goes by the size of a reference step's volume, so that it holds through a film. */
function buildVolume(node: SceneNode, asset: VolumeAsset, references: readonly Asset[], style: InheritedStyle) {
  const [reference = asset] = volumesAmong(references);
  const distribution = selectDistribution(node, asset);
  const transfer = selectTransferFunction(node, reference, distribution, style);
  return buildVolumeItem(node, asset, distribution, transfer, style);
}

function buildCustomItems({ id, content }: SceneNode, { matrix }: InheritedStyle): CustomItem[] {
  if (content.kind !== 'custom') return [];
  const { module, options, bounds, transparent } = content;
  return [{ node: id, module, options, matrix, bounds: transformBox(matrix, bounds), transparent, place: 0 }];
}

/** An asset that a node shows. `section` is set on a slice or a cut, whose plane is in the file's coordinates. */
export interface ShownAsset {
  asset: Asset;
  section?: { kind: 'slice' | 'cut'; plane: Plane };
}

/**
 * `references` are the assets of the node's reference steps. `planes` are all that clip the node, and are given if its
 * items need a list of their own.
 */
export function buildNodeItems(
  node: SceneNode,
  shown: readonly ShownAsset[],
  references: readonly Asset[],
  style: InheritedStyle,
  planes?: PlacedPlane[],
): NodeItems {
  const whole = planes && planesForSurface(planes, style.matrix);
  const withClip = <Item>(items: Item[], clip = whole) => (clip ? items.map((item) => ({ ...item, clip })) : items);
  const surfaces = shown.flatMap(({ asset, section }) => {
    const clip = planes && section && planesForSurface(planes, style.matrix, section.plane);
    // A billboard turns its cut out of the plane that made it.
    if (asset.kind !== 'model' || (section?.kind === 'cut' && clip?.length === planes?.length)) return [];
    return withClip(buildSurfaceItems(node, asset, style), clip);
  });
  const volumes = volumesAmong(shown.map(({ asset }) => asset));
  return {
    surfaces,
    volumes: withClip(volumes.map((asset) => buildVolume(node, asset, references, style))),
    custom: withClip(buildCustomItems(node, style)),
  };
}
