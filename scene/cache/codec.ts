// Assets and other results of jobs as bytes, for the cache and for the wire.
import { constants, gunzipSync, gzipSync } from 'node:zlib';
import type { Asset, BlobRef } from '../asset.ts';

const JSON_BYTES_MAX = 500 << 20;

/** JSON has no infinities and no NaN, so they are written as objects. Empty boxes and ranges have them. */
export const wrapNonFinite = (_: string, value: unknown): unknown =>
  typeof value === 'number' && !Number.isFinite(value) ? { $number: String(value) } : value;

const unwrapNonFinite = (_: string, value: { $number?: string } | null): unknown =>
  value?.$number === undefined ? value : Number(value.$number);

/** Gzip makes it a fifth of the size, and adds a checksum. */
export const encodeJson = (value: unknown): Uint8Array =>
  gzipSync(JSON.stringify(value, wrapNonFinite), { level: constants.Z_BEST_SPEED });

/** Throws if the bytes are damaged. */
export function decodeJson(bytes: Uint8Array): unknown {
  const text = gunzipSync(bytes, { maxOutputLength: JSON_BYTES_MAX }).toString();
  // Parsing with a reviver takes several times as long.
  return JSON.parse(text, text.includes('"$number"') ? unwrapNonFinite : undefined);
}

export const encodeAsset = (asset: Asset): Uint8Array => encodeJson(asset);
export const decodeAsset = (bytes: Uint8Array): Asset => decodeJson(bytes) as Asset;

/** Every blob that an asset, or any other plain data, refers to. */
export function listBlobs(value: unknown, found: BlobRef[] = []): BlobRef[] {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return found;
  if ('file' in value && 'checksum' in value) found.push(value as BlobRef);
  else for (const member of Object.values(value)) listBlobs(member, found);
  return found;
}
