// How each kind of entry is found and made.
import { resolve } from 'node:path';
import type { Asset } from '../asset.ts';
import type { Site } from '../pages/site.ts';
import type { Sink } from '../readers/sink.ts';
import { idOf, stampOf, type Sides } from './identity.ts';

/** Gives a sink the content of an asset. It must give the same every time. */
export type Fill = (sink: Sink) => void | Promise<void>;

export interface Recipe {
  /** Stands for all that the content depends on, side files aside. */
  key: string;
  /** For messages. */
  name: string;
  /** Whether the key still holds. */
  isCurrent(): boolean;
  /** Notes the side files in `sides` before it writes the first blob. */
  make(site: Site, sides: Sides): Promise<Asset>;
}

/** The share of a build's time that reading the file takes, roughly. */
const READING_SHARE = 0.25;

/** The builders are loaded only when there is something to build. */
export async function makeFull(key: string, fill: Fill, site: Site, sides: Sides): Promise<Asset> {
  const { buildModel, buildVolume, Intake, stepOf } = await import('../pages/index.ts');
  const dependsOn = (path: string): void => {
    if (!sides.has(resolve(path))) sides.set(resolve(path), stampOf(path));
  };
  const intake = new Intake(site.scratch, { ...stepOf(site, 0, READING_SHARE), dependsOn });
  await fill(intake);
  const [id, rest] = [idOf(key, sides), stepOf(site, READING_SHARE, 1)];
  return intake.volumeDraft
    ? buildVolume(id, intake.volumeDraft, intake.allArrays, rest)
    : buildModel(id, intake, rest);
}
