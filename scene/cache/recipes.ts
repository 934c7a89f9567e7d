// How each kind of entry is found and made.
import { resolve } from 'node:path';
import { InputError } from '../../common/errors.ts';
import type { Asset, BlobSource } from '../asset.ts';
import type { BuildContext } from '../pages/context.ts';
import type { AssetSink } from '../../formats/sink.ts';
import { idOf, stampFile, type FileStamps } from './identity.ts';

/** Gives a sink the content of an asset. It must give the same every time. */
export type Fill = (sink: AssetSink) => void | Promise<void>;

export interface Recipe {
  /** Stands for all that the content depends on, side files aside. */
  key: string;
  /** For messages. */
  name: string;
  /** Whether the key still holds. */
  isCurrent(): boolean;
  /** Notes the side files in `sides` before it writes the first blob. */
  make(site: BuildContext, sides: FileStamps): Promise<Asset>;
}

/** The share of a build's time that reading the file takes, roughly. */
const READING_SHARE = 0.25;

export async function makeFull(key: string, fill: Fill, site: BuildContext, sides: FileStamps): Promise<Asset> {
  const { buildModel, buildVolume, SpoolingSink, withProgressRange } = await import('../pages/index.ts');
  const dependsOn = (path: string): void => {
    if (!sides.has(resolve(path))) sides.set(resolve(path), stampFile(path));
  };
  const intake = new SpoolingSink(site.scratch, { ...withProgressRange(site, 0, READING_SHARE), dependsOn });
  await fill(intake);
  const [id, rest] = [idOf(key, sides), withProgressRange(site, READING_SHARE, 1)];
  const { spooledVolume: volumeDraft, allArrays, zUpFront } = intake;
  const asset = await (volumeDraft ? buildVolume(id, volumeDraft, allArrays, rest) : buildModel(id, intake, rest));
  return zUpFront ? { ...asset, zUpFront } : asset;
}

/** A model's coarser pages are made of its full ones. A volume's samples are quicker to read again than to unbrick. */
export async function makeDetailed(
  id: string,
  full: Asset,
  fill: Fill,
  blobs: BlobSource,
  site: BuildContext,
): Promise<Asset> {
  const { addCoarserBricks, addCoarserPages, SpoolingSink, withProgressRange } = await import('../pages/index.ts');
  if (full.kind === 'model') return addCoarserPages(id, full, blobs, site);
  const ignore = (): void => undefined;
  const intake = new SpoolingSink(site.scratch, {
    ...withProgressRange(site, 0, READING_SHARE),
    dependsOn: ignore,
    warn: ignore,
  });
  await fill(intake);
  if (intake.spooledVolume?.dims.join() !== full.levels[0].dims.join()) {
    throw new InputError('the volume changed while its levels of detail were built');
  }
  return addCoarserBricks(id, full, intake.spooledVolume, withProgressRange(site, READING_SHARE, 1));
}
