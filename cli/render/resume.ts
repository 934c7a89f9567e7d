// Each frame of a film carries digests of the settings that made it, so the frames alone say where to carry on.
import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { deflateSync, inflateSync } from 'node:zlib';
import pMap from 'p-map';
import { InputError, labelOf, type Scene } from '../../library/index.ts';

const READING_MAX = 8;
const LABEL_BYTES_MAX = 2 ** 26;

/** By the name that a user knows each setting by. */
export type SettingDigests = Record<string, string>;

interface Label {
  digests: SettingDigests;
  /** Finding these again would take reading the step. */
  sideFiles: string[];
}

const digestOf = (value: unknown): string =>
  createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('hex')
    .slice(0, 12);

/** `settings` is whatever else shapes the pictures. */
export async function computeDigests(scene: Scene, settings: Record<string, unknown>): Promise<SettingDigests> {
  const all = {
    ...settings,
    'the scene': scene.describe(),
    'sortlast itself or an input file': await scene.fingerprint(),
  };
  return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, digestOf(value)]));
}

function withSideFiles(digests: SettingDigests, paths: readonly string[]): SettingDigests {
  const stats = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return { ...digests, 'a side file of a step': digestOf(stats.map((found) => [found?.size, found?.mtimeMs])) };
}

/** It is compressed, since a step may have thousands of pieces and a JPEG file holds only 64 kB of XMP. */
export function encodeFrameLabel(digests: SettingDigests, sideFiles: string[]): string {
  const label: Label = { digests: withSideFiles(digests, sideFiles), sideFiles };
  return deflateSync(JSON.stringify(label)).toString('base64url');
}

/** What has changed since a label was made. Nothing is known of text that is no label. */
function changesSince(text: string, digests: SettingDigests): string[] | undefined {
  try {
    const json = inflateSync(Buffer.from(text, 'base64url'), { maxOutputLength: LABEL_BYTES_MAX });
    const label: Label = JSON.parse(json.toString());
    const now = withSideFiles(digests, label.sideFiles);
    return Object.keys(now).filter((name) => now[name] !== label.digests[name]);
  } catch {
    return undefined;
  }
}

async function isFinished(path: string, digests: SettingDigests): Promise<boolean> {
  if (!existsSync(path)) return false;
  const changes = changesSince((await labelOf(path)) ?? '', digests);
  if (changes?.length === 0) return true;
  const cause = changes ? `${changes.join(' and ')} changed since it was made` : 'it is not a frame of a film';
  throw new InputError(`Cannot resume from ${path}: ${cause}. Without --resume, all frames are drawn anew.`);
}

/** The frames whose files are all there. It throws if one of them was made with other settings. */
export async function findFinishedFrames(
  count: number,
  pathsOf: (frame: number) => string[],
  digests: SettingDigests,
): Promise<Set<number>> {
  const finished = new Set<number>();
  const check = async (frame: number): Promise<void> => {
    const found = await Promise.all(pathsOf(frame).map((path) => isFinished(path, digests)));
    if (found.every(Boolean)) finished.add(frame);
  };
  await pMap(Array<void>(count).keys(), check, { concurrency: READING_MAX });
  return finished;
}
