// An asset's index as bytes, for the cache and for the wire.
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { emptyBox } from '../../common/geometry.ts';
import type { Asset, BlobRef } from '../asset.ts';

const INDEX_BYTES_MAX = 500 << 20;

/** An asset, and what the user was told while it was built. */
export interface Index {
  asset: Asset;
  warnings: string[];
}

/** Gzip makes it a fifth of the size, and checks it too. */
export const encodeIndex = (index: Index): Uint8Array =>
  gzipSync(JSON.stringify(index), { level: constants.Z_BEST_SPEED });

/** Throws if the bytes are damaged. */
export function decodeIndex(bytes: Uint8Array): Index {
  const index = JSON.parse(gunzipSync(bytes, { maxOutputLength: INDEX_BYTES_MAX }).toString()) as Index;
  // JSON has no infinities, and these bounds are the only place where an index does.
  if (index.asset.kind === 'model' && index.asset.placements.length === 0) index.asset.bounds = emptyBox();
  return index;
}

export const encodeAsset = (asset: Asset): Uint8Array => encodeIndex({ asset, warnings: [] });
export const decodeAsset = (bytes: Uint8Array): Asset => decodeIndex(bytes).asset;

export function listBlobs(asset: Asset): BlobRef[] {
  if (asset.kind === 'volume') return asset.levels.flatMap(({ bricks }) => bricks.map(({ blob }) => blob));
  const pages = asset.parts.flatMap((part) => part.pages.map(({ blob }) => blob));
  return [...pages, ...asset.textures.flatMap(({ levels }) => levels)];
}
