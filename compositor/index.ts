// `sortlast/compositor`: the tile operations alone, with no GPU and no sockets.
export { InputError } from '../common/errors.ts';
export type { Rect, Rgba } from '../common/geometry.ts';
export { anaglyph } from './anaglyph.ts';
export { average, blend, toPicture } from './blend.ts';
export { crop } from './crop.ts';
export { flatTile, layeredTile, opaqueTile, toDepths, toPlaces, type ColorImage, type SurfaceImage } from './dense.ts';
export { mergeLayered } from './layers.ts';
export { mergeOpaque } from './merge.ts';
export { depthOnly, emptyTile, pixelCountOf } from './planes.ts';
export { resize, spread } from './resample.ts';
export {
  scheduleOf,
  type Band,
  type Compositing,
  type ScheduleGroup,
  type RankBand,
  type MergedBand,
} from './schedules.ts';
export type { FlatTile, LayeredTile, OpaqueTile, Tile } from './tile.ts';
export { byteCountOf, checkTile, planesOf, tileFromPlanes } from './wire.ts';
