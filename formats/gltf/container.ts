// Gets a glTF file's JSON and buffers. The library is given only bytes, so it never opens a file or an address itself.
import { unescape as unescapeUri } from 'node:querystring';
import { GLB_BUFFER, type GLTF, type JSONDocument } from '@gltf-transform/core';
import { InputError, messageOf } from '../../common/errors.ts';
import { readWholeFile, type SideFiles } from '../io/side-files.ts';
import { withReader, quote } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';

const GLB_JSON_CHUNK = 0x4e4f534a;
const GLB_BINARY_CHUNK = 0x004e4942;
export const KTX2_TYPE = 'image/ktx2';

const isEmbedded = (uri: string): boolean => uri.startsWith('data:');

/** Names should be percent-encoded, but a bare per cent sign is taken as it is. */
export const resolveUri = (sideFiles: SideFiles, uri: string, what: string): string =>
  sideFiles.require(unescapeUri(uri), what);

function readChunks(source: TextReader): Map<number, Uint8Array<ArrayBuffer>> {
  source.refuseUtf16();
  if (source.peek(4) !== 'glTF') return new Map([[GLB_JSON_CHUNK, source.take(source.size)]]);
  const header = source.take(12);
  const [version, size] = [header.readUInt32LE(4), header.readUInt32LE(8)];
  if (version !== 2) throw source.error(`this is glTF version ${version}; export it as glTF 2.0`);
  source.expect(size - source.offset, `a GLB of ${size} bytes`);
  const chunks = new Map<number, Uint8Array<ArrayBuffer>>();
  while (source.offset < size && chunks.size < 2) {
    const chunk = source.take(8);
    chunks.set(chunk.readUInt32LE(4), source.take(chunk.readUInt32LE(0)));
  }
  return chunks;
}

function parseJson(path: string, bytes: Uint8Array | undefined): GLTF.IGLTF {
  let json: Partial<GLTF.IGLTF> | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes).replace(/\0{1,3}$/, '')) as Partial<GLTF.IGLTF> | null;
  } catch (error) {
    throw new InputError(`${path}: its JSON is cut off or broken: ${quote(messageOf(error))}`);
  }
  const version = json?.asset?.version;
  if (version === undefined) throw new InputError(`${path}: this is not a glTF file: it has no "asset" with a version`);
  if (!/^2\b/.test(version))
    throw new InputError(`${path}: this is glTF ${quote(`${version}`)}; export it as glTF 2.0`);
  // Later minor versions must stay readable, but the library takes only this one.
  return { ...json, asset: { version: '2.0' } };
}

/** KTX2 is not decoded. A texture that has a fallback image uses that, and any other is marked, to be left out. */
function useKtx2Fallbacks({ textures = [], images = [] }: GLTF.IGLTF): void {
  for (const { source, extensions = {} } of textures) {
    const ktx2 = extensions.KHR_texture_basisu as { source: number } | undefined;
    if (ktx2 === undefined) continue;
    images[ktx2.source].mimeType = KTX2_TYPE;
    const hasFallback = source !== undefined || extensions.EXT_texture_webp || extensions.EXT_texture_avif;
    if (hasFallback) delete extensions.KHR_texture_basisu;
  }
}

/** Image files are not read yet, and get empty bytes here. Only those that turn out to be a base colour are read later. */
export async function readContainer(path: string, sideFiles: SideFiles): Promise<JSONDocument> {
  const chunks = await withReader(new TextReader({ path, offset: 0, line: 0 }), readChunks);
  const json = parseJson(path, chunks.get(GLB_JSON_CHUNK));
  useKtx2Fallbacks(json);
  const resources: JSONDocument['resources'] = { [GLB_BUFFER]: chunks.get(GLB_BINARY_CHUNK) ?? new Uint8Array() };
  for (const [index, buffer] of (json.buffers ?? []).entries()) {
    const { uri } = buffer;
    if (!uri) continue;
    buffer.uri = `buffer ${index}`;
    resources[buffer.uri] = isEmbedded(uri) ? embeddedBytes(uri) : readWholeFile(resolveUri(sideFiles, uri, 'buffer'));
  }
  for (const [index, image] of (json.images ?? []).entries()) {
    const { uri } = image;
    if (!uri || image.bufferView !== undefined) continue;
    image.uri = `image ${index}`;
    image.extras = isEmbedded(uri) ? {} : { uri };
    resources[image.uri] = isEmbedded(uri) ? embeddedBytes(uri) : new Uint8Array();
  }
  return { json, resources };
}

/** A copy, because the library counts offsets from the start of an array's memory, which small Buffers share. */
const embeddedBytes = (uri: string) => new Uint8Array(Buffer.from(uri.slice(uri.indexOf(',') + 1), 'base64'));
