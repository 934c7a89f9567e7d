export { cacheFolder } from '../../common/cache-folder.ts';
export { listBlobs, decodeAsset, encodeAsset } from './codec.ts';
export { cachedBlobs } from './copies.ts';
export { AssetStore, type BuildOptions, type OpenOptions } from './store.ts';
